/* Writes a version as JSON Lines, by id, a piece at a time. One thread at a time. */
#ifndef PROTO_BULK_BULK_WRITER_H
#define PROTO_BULK_BULK_WRITER_H

#include "proto/base/json_style.h"

#include <aabb/version.h>

/* Set `version`, which the caller keeps pinned, and `style`, and zero the rest. */
typedef struct bulk_writer {
    const aabb_version *version;
    json_style style;
    aabb_text next_id; /* borrowed from the version */
} bulk_writer;

/* Appends whole lines, about `bytes` of them and never none. Returns whether more remain. */
bool bulk_writer_next(bulk_writer *writer, buffer *out, size_t bytes);

#endif
