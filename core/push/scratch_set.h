/* Copies of some boxes, in a set of their own, so that queries meet no others. One thread at a
 * time. */
#ifndef CORE_PUSH_SCRATCH_SET_H
#define CORE_PUSH_SCRATCH_SET_H

#include <aabb/draft.h>
#include <aabb/query.h>

/* Zero it first. */
typedef struct aabb_scratch_set {
    aabb_set *set;
    aabb_draft *draft;
    const aabb_version *version;
    aabb_work *work;
} aabb_scratch_set;

/* Call it once. It copies the entries' boxes and nothing else, so they may be of several sets. */
aabb_status aabb_scratch_set_fill(aabb_scratch_set *scratch, const aabb_entry *const *entries,
                                  size_t count, aabb_work *work);
/* Also after a failure, or if it was never filled. */
void aabb_scratch_set_free(aabb_scratch_set *scratch);

/* Whether it has a copy of that very entry. */
bool aabb_scratch_set_has(const aabb_scratch_set *scratch, const aabb_entry *original);

/* Of all the copies. It borrows `scratch`. */
static inline aabb_scope aabb_scratch_set_scope(const aabb_scratch_set *scratch) {
    return (aabb_scope){.versions = &scratch->version, .version_count = 1, .work = scratch->work};
}

#endif
