/* How a query's answer differs between two versions of one set, both pinned or the later a draft.
 *
 * The rules of query.h and pairs.h hold. Zero an answer once and reuse it. */
#ifndef AABB_CHANGES_H
#define AABB_CHANGES_H

#include <aabb/pairs.h>
#include <aabb/query.h>

AABB_BEGIN_DECLS

/* Each list is by id. The entries that exited are the earlier version's. */
typedef struct aabb_changes {
    aabb_hits entered, exited;
    aabb_hits changed; /* in both answers, but rewritten, even if with equal values */
} aabb_changes;

/* Frees the memory and leaves the lists zeroed. */
void aabb_changes_free(aabb_changes *changes);

/* The scope has two versions, the earlier first. `was` is the region in that one and `is` in the
 * other; NULL matches nothing. It costs a query of each or, if the regions are equal and this is
 * less, a test of each box that changed. */
aabb_status aabb_query_changes(const aabb_scope *scope, const aabb_region *was,
                               const aabb_region *is, aabb_changes *changes);

/* Each list is by a's id, then b's. */
typedef struct aabb_pair_changes {
    aabb_pairs entered, exited;
    bool truncated; /* there were more than the limit, and the lists mean nothing */
} aabb_pair_changes;

void aabb_pair_changes_free(aabb_pair_changes *changes);

/* `limit` is for both lists together. It costs two region queries for each box that changed.
 * The pairing's `other` is the same on both sides. */
aabb_status aabb_query_pair_changes(const aabb_version *before, const aabb_version *after,
                                    const aabb_pairing *pairing, size_t limit, aabb_work *work,
                                    aabb_pair_changes *changes);

AABB_END_DECLS

#endif
