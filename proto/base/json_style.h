/* How a reply spells the values that some clients cannot read in their usual form. All false is the
 * usual style. */
#ifndef PROTO_BASE_JSON_STYLE_H
#define PROTO_BASE_JSON_STYLE_H

#include "proto/base/buffer.h"

typedef struct json_style {
    bool vectors_are_objects;
    bool revisions_are_strings;
} json_style;

static inline void json_write_revision(buffer *out, uint64_t revision, json_style style) {
    if (style.revisions_are_strings) {
        buffer_append_char(out, '"');
        buffer_append_uint(out, revision);
        buffer_append_char(out, '"');
    } else {
        buffer_append_uint(out, revision);
    }
}

#endif
