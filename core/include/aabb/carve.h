/* Taking a space out of the boxes of a set.
 *
 * A box is cut if it and the space pass aabb_box_overlaps, which a flat box or a point may too. It
 * leaves at most six pieces, each with its layers, data and deadline: what lies below and then
 * above the space on x, and of the rest on y, and then on z. A box within the space leaves none.
 *
 * The first piece keeps the id. Each other gets one that the draft did not have: the id, less an
 * ending of `~` and 16 hex digits, cut to 239 bytes at a boundary of UTF-8, and then such an
 * ending. The result, ids included, depends on content alone. */
#ifndef AABB_CARVE_H
#define AABB_CARVE_H

#include <aabb/draft.h>
#include <aabb/query.h>

AABB_BEGIN_DECLS

/* What a carve did. Zero it once and reuse it, as aabb_hits. */
typedef struct aabb_carved {
    size_t cut_count;
    const aabb_entry **piece; /* what is left of those, by id; the entries are the draft's */
    size_t piece_count;
    size_t capacity;
} aabb_carved;

/* Frees the memory and leaves it zeroed. */
void aabb_carved_free(aabb_carved *carved);

/* Cuts the boxes that `choice` lets through, or all if that is NULL. It must name no versions,
 * since the draft's takes their place. Threads are as in draft.h.
 *
 * AABB_INVALID, which changes nothing, if the space is flat or fails aabb_box_is_valid, or if
 * `choice` has versions or an interpolation. After AABB_INTERRUPTED the carve may be half done, so
 * revert or drop the draft. After AABB_NO_MEMORY drop it. */
aabb_status aabb_draft_carve(aabb_draft *draft, const aabb_scope *choice, aabb_box space,
                             aabb_carved *carved);

AABB_END_DECLS

#endif
