/* Lays compact JSON out for people to read and for diffs to show: whatever fits in 100 columns
 * stays on one line. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_LAYOUT_H
#define PROTO_OPENAPI_LAYOUT_H

#include "proto/base/buffer.h"

/* `compact` is one sound object, with no space outside its strings. */
void layout_json(buffer *out, aabb_text compact);

#endif
