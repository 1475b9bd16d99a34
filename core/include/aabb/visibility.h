/* Whether boxes can be seen from a point.
 *
 * Nine points of a box are tried: its center, and each corner moved an eighth of the way to the
 * center. The box is seen if a segment with `skip_touching` from the eye to one of them meets no
 * blocker. Statuses and zeroed members are as in query.h. */
#ifndef AABB_VISIBILITY_H
#define AABB_VISIBILITY_H

#include <aabb/query.h>

AABB_BEGIN_DECLS

enum {
    AABB_SIGHT_RECENT = 4
};

/* One view of some blockers, for any number of boxes. It belongs to one thread at a time. Make a
 * new one whenever the blockers change. */
typedef struct aabb_sight {
    const aabb_scope *blockers;
    aabb_vec eye;
    const aabb_entry *self; /* optional: the viewer's own entry, which never blocks */

    /* Private, and zero at first: the last blockers that were found, which are tried first. */
    struct {
        const aabb_entry *entry;
        aabb_box box;
    } recent[AABB_SIGHT_RECENT];
    size_t found_count;
} aabb_sight;

/* `entry` is optional: that of the box, which does not block itself. Allocates nothing, and may be
 * called from another query's filter. */
aabb_status aabb_query_visible(aabb_sight *sight, aabb_box box, const aabb_entry *entry,
                               bool *is_visible);

AABB_END_DECLS

#endif
