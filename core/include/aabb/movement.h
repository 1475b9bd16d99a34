/* Moving a box among others, so that it neither sticks nor tunnels.
 *
 * Touching does not block, or nothing could rest on a floor, and neither does an overlap of up to
 * the mover's skin, which absorbs rounding. The overlap of two boxes on an axis is
 * min(a.max - b.min, b.max - a.min). A box, even a flat one, blocks in one of three ways:
 *
 * - By a face that the mover heads through from at most a skin past it, while overlapping the box
 *   by more than a skin on the other two axes. However short the move is, that face blocks.
 * - Failing that, by an edge: the overlap would pass a skin on all three axes during the move. The
 *   last axis to do so is blocked.
 * - From within, if the mover starts deeper than a skin. It may move out of or along any face of
 *   least depth; otherwise that face blocks at once.
 *
 * Ties between axes go to x, then y. Threads, statuses and zeroed members are as in query.h, and a
 * mover that fails aabb_mover_is_valid is AABB_INVALID. */
#ifndef AABB_MOVEMENT_H
#define AABB_MOVEMENT_H

#include <aabb/query.h>

AABB_BEGIN_DECLS

/* Suits coordinates up to about 1e9. */
#define AABB_DEFAULT_SKIN 1e-4

typedef struct aabb_mover {
    aabb_box box;
    aabb_vec by;
    /* Zero means no skin at all. For the usual one, write `.skin = AABB_DEFAULT_SKIN`. */
    double skin;
    const aabb_entry *self; /* optional: the mover's own entry in the scope, which it ignores */
} aabb_mover;

/* A valid box and move, a skin of 0 or more, and a box thicker than twice that on every axis. */
bool aabb_mover_is_valid(const aabb_mover *mover);

/* How a box blocks a mover. Times run from 0 to 1 over the move, and are never -0. */
typedef struct aabb_contact {
    double t;        /* when the blocked faces meet; 0 if they already have */
    double moment;   /* when it blocks: `t`, or for an edge when the overlap passes the skin */
    double gap;      /* between the blocked faces at the start; negative if the mover is past */
    aabb_vec normal; /* of the blocking face, outward */
    bool by_edge;
} aabb_contact;

/* The exact test that sweeps and slides apply to each box. If the box blocks the mover, which must
 * be valid, fills `result` unless that is NULL. */
bool aabb_mover_contact(const aabb_mover *mover, aabb_box box, aabb_contact *result);

/* The first `limit` boxes that block the move: by moment, which is the hit's key, then edges last,
 * then by axis, the nearer face and id. aabb_mover_contact gives the rest of a hit's contact. */
aabb_status aabb_query_sweep(const aabb_scope *scope, const aabb_mover *mover, size_t limit,
                             aabb_hits *hits);
aabb_status aabb_visit_sweep(const aabb_scope *scope, const aabb_mover *mover,
                             aabb_hit_visitor *visit, void *context);

/* A box that stopped a slide on one axis. */
typedef struct aabb_stop {
    const aabb_entry *entry;
    uint32_t source; /* an index into the scope's versions */
    aabb_vec normal;
} aabb_stop;

typedef struct aabb_slide {
    aabb_box box;      /* where the mover ends, which may be past AABB_COORDINATE_MAX */
    aabb_stop stop[3]; /* one for each blocked axis, in order */
    size_t stop_count;
} aabb_slide;

/* Valid, and zero on at least two axes. */
bool aabb_step_is_valid(aabb_vec step);

/* Moves to the first box that blocks, drops the blocked axis and goes on. The mover stops with its
 * face exactly on the blocker's, is never pushed back, and on an axis that nothing blocks moves by
 * exactly `by`. Changes no set and allocates nothing.
 *
 * `step` points up and is as long as the highest ledge to climb; zero climbs none. A mover that
 * starts within a skin of a floor, is not rising and is blocked sideways tries each ledge in its
 * way up to `step` plus a skin: up, across, down. The lowest that gets furthest across wins. */
aabb_status aabb_query_slide(const aabb_scope *scope, const aabb_mover *mover, aabb_vec step,
                             aabb_slide *slide);

/* Each is off when it is zero. A mover is grounded if it starts within a skin of a floor and is not
 * rising, and only such a one climbs or snaps. */
typedef struct aabb_slide_options {
    aabb_vec step; /* as for aabb_query_slide */

    /* With a step, the mover climbs every ledge that its move reaches. At each it first comes back
     * down by what it has risen. It goes up only if a slide with the step alone, by `tread`
     * straight at the ledge, would come within a skin of the whole way. If it climbs, its stops
     * are those of the way across, and then what it came down on. */
    double tread;

    /* Points down. At the end, the mover is put on the first floor within this and a skin below it.
     * That is then its last stop, and its only one on a floor. With none, it has no such stop. */
    aabb_vec snap;

    bool stop; /* the move ends at the `t` of the first box that blocks */
} aabb_slide_options;

/* `step` and `snap` each pass aabb_step_is_valid, point opposite ways if both are on, and are off
 * if `stop` is on. `tread` is from 0 to AABB_COORDINATE_MAX. */
bool aabb_slide_options_are_valid(const aabb_slide_options *options);

/* aabb_query_slide with more options. With a tread, its work grows with the ledges that it meets.
 */
aabb_status aabb_query_slide_with(const aabb_scope *scope, const aabb_mover *mover,
                                  const aabb_slide_options *options, aabb_slide *slide);

AABB_END_DECLS

#endif
