/* The slides of movement.h and rows.h: which of the moves in this directory their options ask for.
 */
#include "core/movement/character.h"

bool aabb_step_is_valid(aabb_vec step) {
    return aabb_vec_is_valid(step) && (step.x != 0) + (step.y != 0) + (step.z != 0) <= 1;
}

bool aabb_slide_options_are_valid(const aabb_slide_options *options) {
    const aabb_vec *step = &options->step;
    const aabb_vec *snap = &options->snap;
    if (!aabb_step_is_valid(*step) || !aabb_step_is_valid(*snap) ||
        !(options->tread >= 0 && options->tread <= AABB_COORDINATE_MAX)) {
        return false;
    }
    int up = axis_of(step);
    int down = axis_of(snap);
    if (up == KERNEL_NO_AXIS || down == KERNEL_NO_AXIS) {
        return !options->stop || up == down;
    }
    return !options->stop && up == down && (step->axis[up] > 0) != (snap->axis[down] > 0);
}

/* Valid options, as lengths along the axis that is up. */
typedef struct slide_plan {
    int axis; /* KERNEL_NO_AXIS with neither a step nor a snap */
    double up, step, tread, snap;
    bool stop;
} slide_plan;

static slide_plan plan_of(const aabb_slide_options *options) {
    const aabb_vec *step = &options->step;
    const aabb_vec *snap = &options->snap;
    const aabb_vec upward = {{step->x - snap->x, step->y - snap->y, step->z - snap->z}};
    slide_plan plan = {.axis = axis_of(&upward), .tread = options->tread, .stop = options->stop};
    if (plan.axis != KERNEL_NO_AXIS) {
        plan.up = copysign(1, upward.axis[plan.axis]);
        plan.step = fabs(step->axis[plan.axis]);
        plan.snap = fabs(snap->axis[plan.axis]);
    }
    return plan;
}

/* Climbs and snaps, for a mover that is not rising. `way` is its plain slide. */
static aabb_status follow_ground(const character *self, const slide_plan *plan, path *way) {
    double feet = level_of_feet(self, &self->mover->box);
    bool met_ledge = plan->step > 0 && !isinf(aabb_character_next_ledge(self, way, feet));
    if (!met_ledge && plan->snap == 0) {
        return AABB_OK;
    }
    bool grounded;
    aabb_status status = aabb_character_is_grounded(self, way, &grounded);
    if (!grounded) {
        return status;
    }
    if (met_ledge) {
        status = plan->tread > 0 ? aabb_character_climb(self, plan->tread, way)
                                 : aabb_character_step(self, way);
    }
    if (status == AABB_OK && plan->snap > 0) {
        status = aabb_character_snap(self, plan->snap + self->mover->skin, way);
    }
    return status;
}

static aabb_status slide_among(const surroundings *around, const aabb_mover *mover,
                               const slide_plan *plan, aabb_slide *slide) {
    path way;
    path_start(&way, &mover->box);
    aabb_status status = plan->stop ? aabb_path_until_blocked(&way, around, mover)
                                    : aabb_path_extend(&way, around, *mover);
    if (status == AABB_OK && plan->axis != KERNEL_NO_AXIS &&
        plan->up * mover->by.axis[plan->axis] <= 0) {
        const character self = {around, mover, plan->axis, plan->up, plan->step + mover->skin};
        status = follow_ground(&self, plan, &way);
    }
    *slide = way.slide;
    return status;
}

static bool can_slide(const aabb_scope *scope, const aabb_mover *mover) {
    return !scope->interpolation && aabb_mover_is_valid(mover);
}

static aabb_status slide_alone(const aabb_scope *scope, const aabb_mover *mover,
                               const aabb_slide_options *options, aabb_slide *slide) {
    if (!can_slide(scope, mover)) {
        return AABB_INVALID;
    }
    const slide_plan plan = plan_of(options);
    surroundings around;
    around.scope = scope;
    around.gathered = false;
    return slide_among(&around, mover, &plan, slide);
}

aabb_status aabb_query_slide(const aabb_scope *scope, const aabb_mover *mover, aabb_vec step,
                             aabb_slide *slide) {
    return aabb_step_is_valid(step)
               ? slide_alone(scope, mover, &(aabb_slide_options){.step = step}, slide)
               : AABB_INVALID;
}

aabb_status aabb_query_slide_with(const aabb_scope *scope, const aabb_mover *mover,
                                  const aabb_slide_options *options, aabb_slide *slide) {
    return aabb_slide_options_are_valid(options) ? slide_alone(scope, mover, options, slide)
                                                 : AABB_INVALID;
}

static aabb_status slide_some(const aabb_rows *rows, const aabb_mover *movers,
                              const aabb_slide_options *options, aabb_slide *slides) {
    for (size_t row = 0; row < rows->count; row++) {
        if (!can_slide(rows_scope(rows, row), &movers[row])) {
            return AABB_INVALID;
        }
    }
    const slide_plan plan = plan_of(options);
    surroundings around[SURROUNDINGS_MAX_ROWS];
    aabb_status status = aabb_surroundings_gather(rows, movers, around);
    for (size_t row = 0; status == AABB_OK && row < rows->count; row++) {
        status = slide_among(&around[row], &movers[row], &plan, &slides[row]);
    }
    return status;
}

aabb_status aabb_query_slide_rows(const aabb_rows *rows, const aabb_mover *movers,
                                  const aabb_slide_options *options, aabb_slide *slides) {
    aabb_status status = aabb_slide_options_are_valid(options) ? AABB_OK : AABB_INVALID;
    for (size_t first = 0; status == AABB_OK && first < rows->count;
         first += SURROUNDINGS_MAX_ROWS) {
        aabb_rows some = rows_from(rows, first, SURROUNDINGS_MAX_ROWS);
        status = slide_some(&some, movers + first, options, slides + first);
    }
    return status;
}
