/* What a request's Content-Type and Accept headers say about packed bodies. Either may come on
 * several lines, each a list. Whatever is malformed or unknown means JSON. Safe on any thread. */
#ifndef PROTO_HTTP_MEDIA_TYPES_H
#define PROTO_HTTP_MEDIA_TYPES_H

#include "proto/base/body_form.h"

#include <aabb/base.h>

/* What the lines so far have said. Zero it first. */
typedef struct media_types {
    body_form content;
    unsigned packed_weight, json_weight; /* q-values, in thousandths */
    unsigned json_precedence;            /* of the range that gave JSON its weight; 0 for none */
} media_types;

void media_types_add_content_type(media_types *self, aabb_text value);
void media_types_add_accept(media_types *self, aabb_text value);

/* A reply is packed if the client names that type, and does not prefer JSON. */
static inline body_form media_types_reply_form(const media_types *self) {
    return self->packed_weight > 0 && self->packed_weight >= self->json_weight ? BODY_PACKED
                                                                               : BODY_JSON;
}

#endif
