#include "tests/core/plain_slide.h"

#include <math.h>

typedef struct rules {
    const plain_level *level;
    double skin, step, tread;
} rules;

typedef struct blocker {
    size_t index;
    aabb_contact how;
    int axis;
    double top; /* the highest, of it and the boxes that tie with it */
} blocker;

static aabb_vec along(int axis, double length) {
    aabb_vec vec = {{0, 0, 0}};
    vec.axis[axis] = length;
    return vec;
}

static aabb_vec upward(const rules *by, double length) {
    return along(by->level->up_axis, by->level->up * length);
}

static double top_of(const rules *by, aabb_box box) {
    int axis = by->level->up_axis;
    return by->level->up > 0 ? box.max.axis[axis] : -box.min.axis[axis];
}

static double bottom_of(const rules *by, aabb_box box) {
    return top_of(by, box) - aabb_box_size(box).axis[by->level->up_axis];
}

static bool comes_before(const blocker *a, const blocker *b) {
    const double of_a[] = {a->how.moment, a->how.by_edge, a->axis, a->how.gap};
    const double of_b[] = {b->how.moment, b->how.by_edge, b->axis, b->how.gap};
    int i = 0;
    while (i < 3 && of_a[i] == of_b[i]) {
        i++;
    }
    return of_a[i] < of_b[i];
}

static bool find_blocker(const rules *by, aabb_box box, aabb_vec move, blocker *first) {
    const aabb_mover mover = {.box = box, .by = move, .skin = by->skin};
    bool found = false;
    for (size_t i = 0; i < by->level->count; i++) {
        blocker each = {.index = i, .top = top_of(by, by->level->boxes[i])};
        if (aabb_mover_contact(&mover, by->level->boxes[i], &each.how)) {
            each.axis = (each.how.normal.y != 0) + 2 * (each.how.normal.z != 0);
            if (!found || comes_before(&each, first)) {
                *first = each;
            } else if (!comes_before(first, &each)) {
                first->top = fmax(first->top, each.top);
            }
            found = true;
        }
    }
    return found;
}

/* Dividing last keeps it exact. */
static void move_up_to(const blocker *met, aabb_box *box, aabb_vec *move) {
    const double speed = fabs(move->axis[met->axis]);
    for (int axis = 0; axis < 3; axis++) {
        double travel = move->axis[axis] * fmax(met->how.gap, 0) / speed;
        *box = aabb_box_translate(*box, along(axis, travel));
        move->axis[axis] -= travel;
    }
}

static void add_stop(plain_slide *slide, const blocker *met) {
    slide->stop[slide->stop_count++] = (struct plain_stop){met->index, met->how.normal, met->top};
}

static void slide_on(const rules *by, plain_slide *slide, aabb_vec move, bool stop) {
    blocker met;
    while (find_blocker(by, slide->box, move, &met)) {
        add_stop(slide, &met);
        move_up_to(&met, &slide->box, &move);
        move.axis[met.axis] = 0;
        if (stop) {
            return;
        }
    }
    slide->box = aabb_box_translate(slide->box, move);
}

static aabb_box slid(const rules *by, aabb_box box, aabb_vec move) {
    plain_slide slide = {.box = box};
    slide_on(by, &slide, move, false);
    return slide.box;
}

static aabb_box with_feet_at(const rules *by, aabb_box box, double height) {
    return slid(by, box, upward(by, height - bottom_of(by, box)));
}

static bool find_floor(const rules *by, aabb_box box, double depth, blocker *floor) {
    return find_blocker(by, box, upward(by, -1024), floor) && floor->how.gap <= depth + by->skin;
}

static bool is_in_reach(const rules *by, aabb_box box, double top) {
    return top > bottom_of(by, box) && top <= bottom_of(by, box) + by->step + by->skin;
}

/* Tries its own height, and from a floor the top of each box in its way, and so on from there. */
static bool passes_tread(const rules *by, aabb_box base, int axis, double sign) {
    const aabb_vec move = along(axis, sign * by->tread);
    blocker met;
    const bool may_step = find_floor(by, base, 0, &met);
    aabb_box from = base;
    while (find_blocker(by, from, move, &met) && fmax(met.how.gap, 0) < by->tread - by->skin) {
        aabb_box higher = with_feet_at(by, base, met.top);
        if (!may_step || !is_in_reach(by, base, met.top) ||
            bottom_of(by, higher) <= bottom_of(by, from)) {
            return false;
        }
        from = higher;
    }
    return true;
}

/* From `*box`, finds a height at which the move goes on. Otherwise names what it must give up. */
static bool find_way_on(const rules *by, aabb_box *box, aabb_vec move, blocker *met) {
    aabb_box from = *box;
    while (find_blocker(by, from, move, met) && met->how.gap <= 0) {
        aabb_box higher = with_feet_at(by, from, met->top);
        if (!is_in_reach(by, *box, met->top) || bottom_of(by, higher) <= bottom_of(by, from) ||
            !passes_tread(by, *box, met->axis, -met->how.normal.axis[met->axis])) {
            return false;
        }
        from = higher;
    }
    *box = from;
    return true;
}

static plain_slide climb(const rules *by, const aabb_mover *mover) {
    const int up_axis = by->level->up_axis;
    const double start = bottom_of(by, mover->box);
    plain_slide slide = {.box = mover->box};
    aabb_vec move = mover->by;
    move.axis[up_axis] = 0;
    for (;;) {
        blocker met;
        slide.box = with_feet_at(by, slide.box, start);
        double feet = bottom_of(by, slide.box);
        if (!find_way_on(by, &slide.box, move, &met)) {
            add_stop(&slide, &met);
            move.axis[met.axis] = 0;
            continue;
        }
        slide.ledges += bottom_of(by, slide.box) > feet;
        if (!find_blocker(by, slide.box, move, &met)) {
            break;
        }
        move_up_to(&met, &slide.box, &move);
    }
    slide.box = aabb_box_translate(slide.box, move);
    double fall = by->level->up * mover->by.axis[up_axis];
    slide_on(by, &slide, upward(by, start - bottom_of(by, slide.box) + fall), false);
    return slide;
}

static plain_slide snapped(const rules *by, const plain_slide *slide, double depth) {
    plain_slide end = {.box = slide->box, .ledges = slide->ledges};
    for (size_t i = 0; i < slide->stop_count; i++) {
        if (slide->stop[i].normal.axis[by->level->up_axis] != by->level->up) {
            end.stop[end.stop_count++] = slide->stop[i];
        }
    }
    blocker floor;
    if (find_floor(by, end.box, depth, &floor)) {
        end.box = aabb_box_translate(end.box, upward(by, -fmax(floor.how.gap, 0)));
        add_stop(&end, &floor);
    }
    return end;
}

plain_slide plain_slide_of(const plain_level *level, const aabb_mover *mover,
                           const aabb_slide_options *options) {
    const rules by = {level, mover->skin, fabs(options->step.axis[level->up_axis]), options->tread};
    plain_slide slide = {.box = mover->box};
    slide_on(&by, &slide, mover->by, options->stop);
    blocker floor;
    if (level->up * mover->by.axis[level->up_axis] > 0 || !find_floor(&by, mover->box, 0, &floor)) {
        return slide;
    }
    bool meets_ledge = false;
    for (size_t i = 0; i < slide.stop_count; i++) {
        meets_ledge |= slide.stop[i].normal.axis[level->up_axis] == 0 &&
                       is_in_reach(&by, mover->box, slide.stop[i].top);
    }
    if (by.step > 0 && meets_ledge) {
        plain_slide over = climb(&by, mover);
        slide = over.ledges > 0 ? over : slide;
    }
    double depth = fabs(options->snap.axis[level->up_axis]);
    return depth > 0 ? snapped(&by, &slide, depth) : slide;
}
