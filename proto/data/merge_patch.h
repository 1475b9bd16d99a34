/* RFC 7396, on data as scanner.h describes it. Safe on any thread. */
#ifndef PROTO_DATA_MERGE_PATCH_H
#define PROTO_DATA_MERGE_PATCH_H

#include "proto/base/arena.h"
#include "proto/base/buffer.h"

/* Appends the result, which is no longer than the two together. `target` may be empty, for none.
 * Members keep their order, and new ones go last. Of those with one name the last counts, and if
 * the patch names them, one is left, in the place of the first.
 *
 * It takes `memory` for the members of both. A lack of memory shows in `out`. */
void merge_patch_apply(aabb_text target, aabb_text patch, arena *memory, buffer *out);

#endif
