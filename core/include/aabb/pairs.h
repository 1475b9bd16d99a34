/* Which boxes of one version, or of two, touch, overlap or lie near each other.
 *
 * As in query.h: answers depend on content alone, any thread may ask, and zero is the default of
 * every optional member. The status is AABB_INVALID for a pairing that breaks a rule below. `work`
 * may be NULL; after AABB_INTERRUPTED or AABB_NO_MEMORY the output means nothing. */
#ifndef AABB_PAIRS_H
#define AABB_PAIRS_H

#include <aabb/version.h>

AABB_BEGIN_DECLS

/* What makes two boxes, a and b, a pair. Within one version, a box never pairs with itself. */
typedef struct aabb_pairing {
    bool masked; /* a's layers share a bit with `mask` */
    uint32_t mask;
    /* b's layers share a bit with `other_mask`, so two boxes that both suit both masks pair both
     * ways round. If false, b is held to `mask` too and a has the lesser id. */
    bool other_masked;
    uint32_t other_mask;
    /* At 0 they must meet. Above it, sqrt(dx*dx + dy*dy + dz*dz) of the gaps between them must be
     * no greater. Never negative or NaN. */
    double max_distance;
    bool skip_touching; /* they must overlap as for AABB_OVERLAPPING; `max_distance` must be 0 */
    /* Optional: b comes from this version, and not from the one that a call names. Ids then play no
     * part in what is a pair. */
    const aabb_version *other;
} aabb_pairing;

typedef struct aabb_pair {
    const aabb_entry *a, *b;
} aabb_pair;

/* Zero it once and reuse it, like aabb_hits. */
typedef struct aabb_pairs {
    aabb_pair *pair;
    size_t count;
    bool truncated; /* whether the limit cut the list */
    size_t capacity;
} aabb_pairs;

/* Frees the memory and leaves the list zeroed. */
void aabb_pairs_free(aabb_pairs *pairs);

/* For unordered, allocation-free walks. Returns false to end the walk, which is still AABB_OK. */
typedef bool aabb_pair_visitor(void *context, const aabb_pair *pair);

/* The exact test that the calls below apply. The entries may be of different versions. */
bool aabb_pairing_matches(const aabb_pairing *pairing, const aabb_entry *a, const aabb_entry *b);

/* The first `limit` pairs by a's id, then b's. The cost follows the limit and the number of boxes,
 * however many pairs there are. */
aabb_status aabb_query_pairs(const aabb_version *version, const aabb_pairing *pairing, size_t limit,
                             aabb_work *work, aabb_pairs *pairs);
aabb_status aabb_visit_pairs(const aabb_version *version, const aabb_pairing *pairing,
                             aabb_work *work, aabb_pair_visitor *visit, void *context);
/* The pairs in which `entry` is a or b, for the cost of one region query. If it is of another
 * version, it stands in for its namesake in this one. With `other`, it is only ever a. */
aabb_status aabb_visit_pairs_of(const aabb_version *version, const aabb_pairing *pairing,
                                const aabb_entry *entry, aabb_work *work, aabb_pair_visitor *visit,
                                void *context);

AABB_END_DECLS

#endif
