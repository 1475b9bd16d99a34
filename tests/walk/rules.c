#include "tests/walk/rules.h"

#include "tests/walk/route.h"

static const double skin = 1e-4;

static aabb_box lowered(aabb_box box, double by) {
    return aabb_box_translate(box, aabb_vec_of(0, -by, 0));
}

bool rules_stands_on(aabb_box box, aabb_box floor) {
    aabb_box sunk = lowered(box, 3 * skin);
    return fabs(box.min.y - floor.max.y) <= skin && solids_overlap(&sunk, &floor, skin);
}

bool rules_is_clear(const solids *world, aabb_box box, aabb_vec by) {
    return !solids_block(world, aabb_box_include(box, aabb_box_translate(box, by)), skin);
}

const char *rules_judge_spawn(const solids *world, aabb_box box) {
    if (solids_block(world, box, skin)) {
        return "was spawned in a wall";
    }
    return route_has_floor(world, box, skin) ? NULL : "was spawned in the air";
}

static route route_between(aabb_box start, aabb_box end, bool rises) {
    return (route){.start = start,
                   .end = end,
                   .skin = skin,
                   .rises = rises,
                   .lowest = fmin(start.min.y, end.min.y),
                   .highest = fmax(start.min.y, end.min.y)};
}

/* A walker may dip by its fall, and climb one step and then one more for each tread that it goes
 * across. */
static route route_of(const judged_slide *slide, bool walks) {
    route way = route_between(slide->start, slide->end, slide->by.y > 0);
    if (walks) {
        double across = fabs(slide->end.min.x - slide->start.min.x) +
                        fabs(slide->end.min.z - slide->start.min.z);
        way.step = slide->step;
        way.lowest += slide->by.y;
        way.highest += slide->step * (1 + across / slide->tread) + skin;
    }
    return way;
}

/* Whether it ended short of its move on that axis, with nothing just ahead of anywhere that it may
 * have been. */
static bool is_held_by_nothing(const solids *world, const judged_slide *slide, const route *way,
                               int axis) {
    double by = slide->by.axis[axis];
    double moved = slide->end.min.axis[axis] - slide->start.min.axis[axis];
    if (fabs(by - moved) <= skin) {
        return false;
    }
    aabb_box ahead = aabb_box_include(slide->start, slide->end);
    ahead.max.y = way->highest + aabb_box_height(slide->start);
    ahead.min.axis[axis] = slide->end.min.axis[axis] + copysign(3 * skin, by);
    ahead.max.axis[axis] = slide->end.max.axis[axis] + copysign(3 * skin, by);
    return !solids_block(world, ahead, skin);
}

static const char *judge_footing(const solids *world, const judged_slide *slide, bool walks) {
    if (!walks || route_has_floor(world, slide->end, skin)) {
        return NULL;
    }
    if (slide->grounded) {
        return "reported a floor that is not there";
    }
    aabb_box below = aabb_box_include(slide->end, lowered(slide->end, slide->snap));
    return solids_block(world, below, 2 * skin) ? "was not snapped to a floor" : NULL;
}

static bool is_underfoot(void *box, aabb_box solid) {
    return rules_stands_on(*(aabb_box *)box, solid);
}

const char *rules_judge_slide(const solids *world, const judged_slide *slide) {
    if (solids_block(world, slide->end, skin)) {
        return "slid into a wall";
    }
    aabb_box start = slide->start;
    bool walks = slide->by.y <= 0 &&
                 solids_search(world, lowered(start, 3 * skin), skin, is_underfoot, &start);
    route way = route_of(slide, walks);
    if (!route_exists(world, &way)) {
        return "slid through a floor or a wall";
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!(walks && axis == 1) && is_held_by_nothing(world, slide, &way, axis)) {
            return "was held back by nothing";
        }
    }
    return judge_footing(world, slide, walks);
}

const char *rules_judge_push(const solids *world, const judged_push *push) {
    bool moved = !aabb_box_equals(push->start, push->end);
    if (solids_overlap(&push->end, &push->pusher_end, skin) ||
        (moved && solids_block(world, push->end, skin))) {
        return "was pushed into a wall";
    }
    route way = route_between(push->start, push->end, push->end.min.y > push->start.min.y);
    if (moved && !route_exists(world, &way)) {
        return "was pushed through a floor or a wall";
    }
    if (!rules_stands_on(push->start, push->pusher_start)) {
        aabb_box swept = aabb_box_include(push->pusher_start, push->pusher_end);
        return solids_overlap(&push->end, &swept, skin) ? "was passed through by a pusher" : NULL;
    }
    bool is_lift = push->pusher_start.min.y != push->pusher_end.min.y;
    bool stands =
        rules_stands_on(push->end, push->pusher_end) || route_has_floor(world, push->end, skin);
    return is_lift && !stands ? "was dropped by a lift" : NULL;
}
