#include "tests/core/plain_fit.h"

/* Whether `value`, which was `at_start` before the shift, counts as not above zero. */
static bool is_excused(const fit_question *question, double value, double at_start) {
    return value <= (question->is_strict && at_start > question->skin ? 0 : question->skin);
}

static bool is_clear_of(const fit_question *question, aabb_box at, aabb_box other) {
    const aabb_box start = question->box;
    for (int axis = 0; axis < 3; axis++) {
        const double low = other.min.axis[axis];
        const double high = other.max.axis[axis];
        if (is_excused(question, at.max.axis[axis] - low, start.max.axis[axis] - low) ||
            is_excused(question, high - at.min.axis[axis], high - start.min.axis[axis])) {
            return true;
        }
    }
    return false;
}

/* The face of the box that lies furthest along `toward`. */
static aabb_box face_toward(aabb_box box, aabb_vec toward) {
    for (int axis = 0; axis < 3; axis++) {
        if (toward.axis[axis] > 0) {
            box.min.axis[axis] = box.max.axis[axis];
        } else if (toward.axis[axis] < 0) {
            box.max.axis[axis] = box.min.axis[axis];
        }
    }
    return box;
}

static aabb_vec foot_of(const fit_question *question, aabb_box box) {
    return aabb_box_closest_point(face_toward(box, question->down), aabb_box_center(box));
}

static aabb_box top_of(const fit_question *question, aabb_box box) {
    return face_toward(box, aabb_vec_of(-question->down.x, -question->down.y, -question->down.z));
}

static bool stands_on(const fit_question *question, aabb_box at, aabb_box other) {
    const aabb_vec foot = foot_of(question, at);
    const aabb_vec start = foot_of(question, question->box);
    const aabb_box top = top_of(question, other);
    for (int axis = 0; axis < 3; axis++) {
        const double low = top.min.axis[axis];
        const double high = top.max.axis[axis];
        if (!is_excused(question, low - foot.axis[axis], low - start.axis[axis]) ||
            !is_excused(question, foot.axis[axis] - high, start.axis[axis] - high)) {
            return false;
        }
    }
    return true;
}

bool plain_fit_needs_support(const fit_question *question) {
    return question->down.x != 0 || question->down.y != 0 || question->down.z != 0;
}

bool plain_fit_suits(const fit_question *question, aabb_box at) {
    bool stands = !plain_fit_needs_support(question);
    for (size_t i = 0; i < question->count; i++) {
        if (!is_clear_of(question, at, question->others[i])) {
            return false;
        }
        stands = stands || stands_on(question, at, question->others[i]);
    }
    return stands;
}

typedef struct shift_list {
    size_t count;
    double shift[1 + 4 * PLAIN_FIT_MAX_BOXES];
} shift_list;

/* Keeps them unique, and the greatest first. */
static void add_shift(shift_list *list, double shift) {
    size_t at = 0;
    while (at < list->count && list->shift[at] > shift) {
        at++;
    }
    if (at == list->count || list->shift[at] != shift) {
        memmove(&list->shift[at + 1], &list->shift[at], (list->count++ - at) * sizeof shift);
        list->shift[at] = shift;
    }
}

static shift_list shifts_on(const fit_question *question, int axis) {
    const double foot = foot_of(question, question->box).axis[axis];
    shift_list list = {.count = 1};
    for (size_t i = 0; i < question->count; i++) {
        const aabb_box other = question->others[i];
        add_shift(&list, other.max.axis[axis] - question->box.min.axis[axis]);
        add_shift(&list, other.min.axis[axis] - question->box.max.axis[axis]);
        if (plain_fit_needs_support(question)) {
            add_shift(&list, top_of(question, other).min.axis[axis] - foot);
            add_shift(&list, top_of(question, other).max.axis[axis] - foot);
        }
    }
    return list;
}

static void try_shift(const fit_question *question, aabb_vec shift, aabb_fit *best) {
    const double distance = sqrt(shift.x * shift.x + shift.y * shift.y + shift.z * shift.z);
    if (best->found ? distance < best->distance : distance <= question->max_distance) {
        const aabb_box at = aabb_box_translate(question->box, shift);
        if (plain_fit_suits(question, at)) {
            *best = (aabb_fit){true, at, distance};
        }
    }
}

aabb_fit plain_fit(const fit_question *question) {
    const shift_list xs = shifts_on(question, 0);
    const shift_list ys = shifts_on(question, 1);
    const shift_list zs = shifts_on(question, 2);
    aabb_fit best = {0};
    for (size_t y = 0; y < ys.count; y++) {
        for (size_t z = 0; z < zs.count; z++) {
            for (size_t x = 0; x < xs.count; x++) {
                try_shift(question, aabb_vec_of(xs.shift[x], ys.shift[y], zs.shift[z]), &best);
            }
        }
    }
    return best;
}
