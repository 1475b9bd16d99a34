/* A set as it was drawn between two of its versions, such as two ticks of a game.
 *
 * Each coordinate of a box that is in both is a + fraction * (b - a), and max is raised to min if
 * rounding left it lower. A box that is only in the earlier version is as it was, and one that is
 * only in the later is absent. Hits are the earlier version's entries.
 *
 * To search it, put the earlier version in a scope, with no other version of that set, and set the
 * scope's `interpolation`. Threads and statuses are as in query.h. */
#ifndef AABB_INTERPOLATION_H
#define AABB_INTERPOLATION_H

#include <aabb/query.h>

AABB_BEGIN_DECLS

/* The last revisions of the times that a set's clock has shown on either side of a time. They are
 * equal if it has shown that very time. */
typedef struct aabb_ticks {
    uint64_t earlier, later;
} aabb_ticks;

/* Searches `latest`, which may be a draft, and the history before it, as far back as the last
 * aabb_draft_restore. Pins nothing. AABB_NOT_FOUND for an earlier time than those have;
 * AABB_INVALID for a later time than that of `latest`, for NaN, or if it has no clock. */
aabb_status aabb_version_find_ticks(const aabb_version *latest, double time_ms, aabb_ticks *ticks);

/* An index of the boxes that moved between two versions. */
typedef struct aabb_motion aabb_motion;

/* Of one set: `earlier` is pinned, and stays so until the motion is unpinned. `later` is pinned or
 * a draft, and is not needed after the call. The cost follows the changes, not the set's size.
 * Unless `later` is a draft, `earlier` keeps the result, if memory allows, so asking again costs
 * nothing. `work` may be NULL. */
aabb_status aabb_motion_pin(const aabb_version *earlier, const aabb_version *later, aabb_work *work,
                            const aabb_motion **motion);
/* Accepts NULL. */
void aabb_motion_unpin(const aabb_motion *motion);

struct aabb_interpolation {
    const aabb_motion *motion;
    double fraction;   /* from 0 to 1 */
    bool limits_jumps; /* a box whose center went further than `max_jump` is as it was */
    double max_jump;
};

/* The box of an entry of any version in the scope. `interpolation` may be NULL. */
aabb_box aabb_interpolated_box(const aabb_interpolation *interpolation, const aabb_entry *entry);

AABB_END_DECLS

#endif
