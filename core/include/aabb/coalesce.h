/* Covering exactly the same space with fewer boxes.
 *
 * Two boxes join if they have one cross-section and abut or overlap along the third axis, or if one
 * lies inside the other. Only boxes of equal layers and data, with no expiry, do. A joined box
 * takes the least id of its parts. It goes on until no two can join, so a second call changes
 * nothing.
 *
 * The result depends on content alone. It is not always the fewest boxes possible. */
#ifndef AABB_COALESCE_H
#define AABB_COALESCE_H

#include <aabb/draft.h>
#include <aabb/query.h>

AABB_BEGIN_DECLS

/* Told of each part of each box that has two or more, by the survivor's id and then the part's, so
 * the survivor comes as its own first part. The entries are lent for the call, and the draft is
 * still unchanged. Returning false gives up, with AABB_INTERRUPTED. */
typedef bool aabb_part_visitor(void *context, const aabb_entry *survivor, const aabb_entry *part);

/* Which boxes may join. Zero is the default of every member: all of them. */
typedef struct aabb_coalescing {
    bool masked; /* only those whose layers share a bit with `mask` */
    uint32_t mask;
    bool listed; /* only those in `ids`, which ascend strictly by aabb_text_compare */
    const aabb_text *ids;
    size_t id_count;
    aabb_part_visitor *visit; /* optional */
    void *context;
    aabb_entry_filter *filter; /* optional: only those that it lets through */
    const void *filter_context;
    /* Two boxes join only if, on each axis, no multiple of its size lies strictly inside their
     * hull. A multiple is `k * size` as doubles give it, for any whole k. A size of 0 has none. */
    aabb_vec grid;
} aabb_coalescing;

/* Threads and failure are as in draft.h, and an entry whose box stays the same is not rewritten.
 * `work` may be NULL. AABB_INVALID for ids out of order or a size that is negative or not finite,
 * AABB_NOT_FOUND for a missing id, AABB_INTERRUPTED, AABB_NO_MEMORY. */
aabb_status aabb_draft_coalesce(aabb_draft *draft, const aabb_coalescing *coalescing,
                                aabb_work *work);

AABB_END_DECLS

#endif
