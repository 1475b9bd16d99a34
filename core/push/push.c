/* A push collects the pushable boxes that it reaches, plans a slide for each, and then makes the
 * slides. Pushed boxes never block each other, so the order in which it takes them decides nothing.
 */
#include "core/block/entry.h"
#include "core/memory/memory.h"
#include "core/movement/path.h"
#include "core/push/collector.h"
#include "core/push/scratch_set.h"

#include <aabb/push.h>
#include <stdlib.h>

enum {
    /* More boxes than this slide among copies of their blockers. */
    FEW_BOXES = 64,
    STEPS_TO_SORT = 8,
};

/* What the pushers ask of one box. */
typedef struct plan {
    bool is_moved;
    bool is_forced[KERNEL_AXES]; /* to be stopped short on that axis is to be crushed */
    aabb_vec by;
    aabb_box goal; /* where it ends if nothing stops it */
} plan;

typedef struct pushing {
    const aabb_scope *scope;
    const aabb_push *push;
    int up_axis; /* or KERNEL_NO_AXIS */
    aabb_scratch_set pushers;
    aabb_scope pushable;
    aabb_collector reached; /* the carried boxes, and then the others in the pushers' way */
    size_t carried_count;
    plan *plans; /* one for each that is reached */
    aabb_scope blockers;
    aabb_scratch_set blocker_copies;
} pushing;

/* Geometry */

static double overlap_on(const aabb_box *a, const aabb_box *b, int axis) {
    return kernel_min(a->max.axis[axis] - b->min.axis[axis], b->max.axis[axis] - a->min.axis[axis]);
}

static double depth_in(const aabb_box *a, const aabb_box *b) {
    return kernel_min(kernel_min(overlap_on(a, b, 0), overlap_on(a, b, 1)), overlap_on(a, b, 2));
}

static double clamp_coordinate(double value) {
    return kernel_clamp(value, -AABB_COORDINATE_MAX, AABB_COORDINATE_MAX);
}

static aabb_vec opposite(aabb_vec vec) {
    return aabb_vec_of(-vec.x, -vec.y, -vec.z);
}

/* All that a box can touch as it sweeps or slides, with room for the rounding of its stops. */
static aabb_box reach_of(aabb_box box, aabb_vec by) {
    aabb_box reach = aabb_box_include(box, aabb_box_translate(box, by));
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        const double padding = 0x1p-48 * (fabs(reach.min.axis[axis]) + fabs(reach.max.axis[axis]));
        reach.min.axis[axis] -= padding;
        reach.max.axis[axis] += padding;
    }
    return reach;
}

/* Collecting */

static bool is_pushable(const void *context, const aabb_entry *entry) {
    const pushing *job = context;
    return aabb_mover_is_valid(&(aabb_mover){.box = entry->box, .skin = job->push->skin}) &&
           !aabb_scratch_set_has(&job->pushers, entry);
}

typedef struct carrier {
    const pushing *job;
    const aabb_box *box;
} carrier;

static bool stands_on(const void *context, const aabb_entry *entry) {
    const carrier *floor = context;
    const aabb_push *push = floor->job->push;
    const int axis = floor->job->up_axis;
    const bool top_is_max = push->up.axis[axis] > 0;
    const double gap =
        face_of(&entry->box, axis, !top_is_max) - face_of(floor->box, axis, top_is_max);
    return fabs(gap) <= push->skin &&
           overlap_on(&entry->box, floor->box, (axis + 1) % KERNEL_AXES) > push->skin &&
           overlap_on(&entry->box, floor->box, (axis + 2) % KERNEL_AXES) > push->skin;
}

/* Searches two skins from the top, since a gap of a little over one may round to one. */
static aabb_status collect_riders(pushing *job, const aabb_entry *floor) {
    const int axis = job->up_axis;
    const double top = face_of(&floor->box, axis, job->push->up.axis[axis] > 0);
    aabb_box surface = floor->box;
    surface.min.axis[axis] = top - 2 * job->push->skin;
    surface.max.axis[axis] = top + 2 * job->push->skin;
    return aabb_collector_add(&job->reached, &surface, stands_on, &(carrier){job, &floor->box});
}

/* The list grows as it is read, so it goes up each stack. */
static aabb_status collect_carried(pushing *job) {
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < job->push->pusher_count && status == AABB_OK; i++) {
        status = collect_riders(job, job->push->pushers[i]);
    }
    for (size_t i = 0; i < job->reached.count && status == AABB_OK; i++) {
        status = collect_riders(job, job->reached.entry[i]);
    }
    job->carried_count = job->reached.count;
    return status;
}

static aabb_status collect_reached(pushing *job) {
    const aabb_push *push = job->push;
    job->pushable = (aabb_scope){
        .versions = &job->scope->versions[push->source],
        .version_count = 1,
        .masked = true,
        .mask = push->pushes,
        .work = job->scope->work,
        .filter = is_pushable,
        .filter_context = job,
    };
    job->reached.scope = &job->pushable;
    aabb_status status = job->up_axis != KERNEL_NO_AXIS ? collect_carried(job) : AABB_OK;
    for (size_t i = 0; i < push->pusher_count && status == AABB_OK; i++) {
        const aabb_box reach = reach_of(push->pushers[i]->box, push->by);
        status = aabb_collector_add(&job->reached, &reach, NULL, NULL);
    }
    return status;
}

/* Planning */

static plan plan_carry(const aabb_push *push, aabb_box box) {
    plan carry = {.is_moved = true, .by = push->by, .goal = aabb_box_translate(box, push->by)};
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        const double up = push->up.axis[axis];
        carry.is_forced[axis] = up != 0 && copysign(1, up) * push->by.axis[axis] > 0;
    }
    return carry;
}

/* A box that starts within the pusher's skin is shoved that much further than `by`, which may be
 * longer than a valid move. What is then cut off is too short to block. */
static void add_shove(plan *shove, const aabb_box *pusher, int axis, double by) {
    const bool rises = by > 0;
    const double face = face_of(pusher, axis, rises) + by;
    const double length = face - face_of(&shove->goal, axis, !rises);
    shove->is_moved = true;
    shove->is_forced[axis] = true;
    shove->by.axis[axis] = clamp_coordinate(length);
    place_face(&shove->goal, &shove->goal, axis, !rises, face);
}

/* Whether a face or an edge of the box would block a sweep of the pusher. `context` is the box as a
 * mover that goes the opposite way. A pusher that starts deep in it is blocked by neither. */
static bool may_shove(const void *context, const aabb_entry *pusher) {
    const aabb_mover *seen = context;
    return depth_in(&seen->box, &pusher->box) <= seen->skin &&
           aabb_mover_contact(seen, pusher->box, NULL);
}

/* Seen from the pushers, they stand still and the box slides the opposite way. The rules of contact
 * are symmetric, so each stop of that slide is a face that shoves it. This also holds for pushers
 * that are too thin to be movers themselves. */
static aabb_status plan_shove(const pushing *job, aabb_box box, plan *shove) {
    const aabb_push *push = job->push;
    const aabb_mover seen = {.box = box, .by = opposite(push->by), .skin = push->skin};
    aabb_scope pushers = aabb_scratch_set_scope(&job->pushers);
    pushers.filter = may_shove;
    pushers.filter_context = &seen;
    aabb_slide slide;
    const aabb_status status = aabb_query_slide(&pushers, &seen, aabb_vec_of(0, 0, 0), &slide);
    *shove = (plan){.goal = box};
    for (size_t i = 0; status == AABB_OK && i < slide.stop_count; i++) {
        const int axis = axis_of(&slide.stop[i].normal);
        add_shove(shove, &slide.stop[i].entry->box, axis, push->by.axis[axis]);
    }
    return status;
}

static aabb_status plan_all(pushing *job) {
    job->plans = aabb_alloc(job->reached.count * sizeof *job->plans);
    aabb_status status = job->plans ? AABB_OK : AABB_NO_MEMORY;
    for (size_t i = 0; i < job->reached.count && status == AABB_OK; i++) {
        const aabb_box box = job->reached.entry[i]->box;
        if (i < job->carried_count) {
            job->plans[i] = plan_carry(job->push, box);
        } else {
            status = plan_shove(job, box, &job->plans[i]);
        }
    }
    return status;
}

/* Blockers */

static bool is_in_pushers_set(const pushing *job, const aabb_entry *entry) {
    const aabb_scope *scope = job->scope;
    return scope->version_count == 1 ||
           aabb_version_find(scope->versions[job->push->source], aabb_id_of(entry)) == entry;
}

static bool may_block(const void *context, const aabb_entry *entry) {
    const pushing *job = context;
    const aabb_scope *scope = job->scope;
    return !(entry->layers & job->push->pushes && is_in_pushers_set(job, entry)) &&
           !aabb_scratch_set_has(&job->pushers, entry) &&
           (!scope->filter || scope->filter(scope->filter_context, entry));
}

/* A slide in the set itself asks the filter about every pushable box that it passes through, so the
 * cost of a crowd would grow as the square of its count. Among copies it meets only blockers. */
static aabb_status copy_blockers(pushing *job) {
    aabb_collector near = {.scope = &job->blockers};
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < job->reached.count && status == AABB_OK; i++) {
        if (job->plans[i].is_moved) {
            const aabb_box reach = reach_of(job->reached.entry[i]->box, job->plans[i].by);
            status = aabb_collector_add(&near, &reach, NULL, NULL);
        }
    }
    if (status == AABB_OK) {
        status =
            aabb_scratch_set_fill(&job->blocker_copies, near.entry, near.count, job->scope->work);
    }
    aabb_collector_free(&near);
    job->blockers = aabb_scratch_set_scope(&job->blocker_copies);
    return status;
}

static aabb_status choose_blockers(pushing *job) {
    job->blockers = *job->scope;
    job->blockers.filter = may_block;
    job->blockers.filter_context = job;
    return job->reached.count > FEW_BOXES ? copy_blockers(job) : AABB_OK;
}

/* Sliding */

/* On an axis that nothing stops the box keeps its goal, which the slide may miss by rounding. */
static aabb_status follow_plan(const pushing *job, const plan *asked, aabb_pushed_box *pushed) {
    const aabb_mover mover = {.box = pushed->entry->box, .by = asked->by, .skin = job->push->skin};
    aabb_slide slide;
    const aabb_status status =
        aabb_query_slide(&job->blockers, &mover, aabb_vec_of(0, 0, 0), &slide);
    for (size_t i = 0; status == AABB_OK && i < slide.stop_count; i++) {
        const int axis = axis_of(&slide.stop[i].normal);
        const bool rises = asked->by.axis[axis] > 0;
        const double shortfall =
            fabs(face_of(&asked->goal, axis, !rises) - face_of(&slide.box, axis, !rises));
        pushed->is_crushed |= asked->is_forced[axis] && shortfall > mover.skin;
        /* Turns -0 into 0, or the sign would depend on which of two blockers won a tie. */
        pushed->box.min.axis[axis] = slide.box.min.axis[axis] + 0.0;
        pushed->box.max.axis[axis] = slide.box.max.axis[axis] + 0.0;
    }
    return status;
}

typedef struct crush_test {
    const aabb_push *push;
    aabb_pushed_box *pushed;
} crush_test;

static bool note_if_crushed(void *context, const aabb_hit *pusher) {
    const crush_test *test = context;
    const aabb_box end = aabb_box_translate(pusher->entry->box, test->push->by);
    test->pushed->is_crushed |= depth_in(&test->pushed->box, &end) > test->push->skin;
    return !test->pushed->is_crushed;
}

/* The copies of the pushers are where they start, so the search is moved back instead. Rounding
 * keeps order, so it misses none that ends in the box. */
static aabb_status crush_if_in_pusher(const pushing *job, aabb_pushed_box *pushed) {
    const aabb_scope pushers = aabb_scratch_set_scope(&job->pushers);
    aabb_region start = {.box = aabb_box_translate(pushed->box, opposite(job->push->by))};
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        start.box.min.axis[axis] = clamp_coordinate(start.box.min.axis[axis]);
        start.box.max.axis[axis] = clamp_coordinate(start.box.max.axis[axis]);
    }
    return aabb_visit_region(&pushers, &start, note_if_crushed, &(crush_test){job->push, pushed});
}

static aabb_status push_one(const pushing *job, size_t index, aabb_pushed_box *pushed) {
    const plan *asked = &job->plans[index];
    *pushed = (aabb_pushed_box){job->reached.entry[index], asked->goal, asked->is_moved, false};
    const aabb_status status = follow_plan(job, asked, pushed);
    return status == AABB_OK && !pushed->is_crushed ? crush_if_in_pusher(job, pushed) : status;
}

static int compare_ids(const void *a, const void *b) {
    return aabb_text_compare(aabb_id_of(((const aabb_pushed_box *)a)->entry),
                             aabb_id_of(((const aabb_pushed_box *)b)->entry));
}

static aabb_status push_all(const pushing *job, aabb_pushed *pushed) {
    const size_t count = job->reached.count;
    if (pushed->capacity < count) {
        aabb_pushed_free(pushed);
        pushed->box = aabb_alloc(count * sizeof *pushed->box);
        if (!pushed->box) {
            return AABB_NO_MEMORY;
        }
        pushed->capacity = count;
    }
    for (size_t i = 0; i < count; i++) {
        aabb_pushed_box *next = &pushed->box[pushed->count];
        const aabb_status status = aabb_work_spend(job->scope->work, STEPS_TO_SORT)
                                       ? push_one(job, i, next)
                                       : AABB_INTERRUPTED;
        if (status != AABB_OK) {
            return status;
        }
        pushed->count += next->is_moved || next->is_crushed;
    }
    qsort(pushed->box, pushed->count, sizeof *pushed->box, compare_ids);
    return AABB_OK;
}

static aabb_status run(pushing *job, aabb_pushed *pushed) {
    const aabb_push *push = job->push;
    aabb_status status =
        aabb_scratch_set_fill(&job->pushers, push->pushers, push->pusher_count, job->scope->work);
    status = status == AABB_OK ? collect_reached(job) : status;
    if (status != AABB_OK || job->reached.count == 0) {
        return status;
    }
    status = plan_all(job);
    status = status == AABB_OK ? choose_blockers(job) : status;
    return status == AABB_OK ? push_all(job, pushed) : status;
}

aabb_status aabb_query_push(const aabb_scope *scope, const aabb_push *push, aabb_pushed *pushed) {
    pushed->count = 0;
    if (scope->interpolation || push->source >= scope->version_count ||
        !aabb_vec_is_valid(push->by) || !aabb_step_is_valid(push->up) || !(push->skin >= 0)) {
        return AABB_INVALID;
    }
    pushing job = {.scope = scope, .push = push, .up_axis = axis_of(&push->up)};
    const aabb_status status = run(&job, pushed);
    aabb_scratch_set_free(&job.blocker_copies);
    aabb_free(job.plans, job.reached.count * sizeof *job.plans);
    aabb_collector_free(&job.reached);
    aabb_scratch_set_free(&job.pushers);
    return status;
}

void aabb_pushed_free(aabb_pushed *pushed) {
    aabb_free(pushed->box, pushed->capacity * sizeof *pushed->box);
    *pushed = (aabb_pushed){0};
}
