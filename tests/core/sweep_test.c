/* Sweeps against two plain versions: the rules played out in small steps of time, and the index's
 * answer worked out from every box. */
#include "tests/core/narrow.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/suite.h"

#include <aabb/movement.h>

#include <stdlib.h>

/* The rules. Coordinates are eighths and speeds are 1, 2 or 4, so nothing is rounded, and whatever
 * happens does so at a whole number of instants. */

enum {
    INSTANTS = 32,
    NO_AXIS = -1,
};

typedef struct verdict {
    int axis;
    double moment;
    bool by_edge;
} verdict;

/* How far the mover is past the box's min face, or else short of its max face. */
static double depth_by(const aabb_mover *mover, aabb_box box, int axis, bool min_face, double t) {
    double travel = mover->by.axis[axis] * t;
    return min_face ? mover->box.max.axis[axis] + travel - box.min.axis[axis]
                    : box.max.axis[axis] - (mover->box.min.axis[axis] + travel);
}

static double overlap(const aabb_mover *mover, aabb_box box, int axis, double t) {
    return fmin(depth_by(mover, box, axis % 3, true, t), depth_by(mover, box, axis % 3, false, t));
}

static double depth(const aabb_mover *mover, aabb_box box, double t) {
    return fmin(fmin(overlap(mover, box, 0, t), overlap(mover, box, 1, t)),
                overlap(mover, box, 2, t));
}

static verdict played_from_within(const aabb_mover *mover, aabb_box box) {
    verdict result = {.axis = NO_AXIS};
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        bool min_face = face % 2;
        if (depth_by(mover, box, axis, min_face, 0) != depth(mover, box, 0)) {
            continue;
        }
        if ((min_face ? 1 : -1) * mover->by.axis[axis] <= 0) {
            return (verdict){.axis = NO_AXIS};
        }
        result.axis = result.axis == NO_AXIS ? axis : result.axis;
    }
    return result;
}

static bool heads_through_face(const aabb_mover *mover, aabb_box box, int axis, double t) {
    double past = depth_by(mover, box, axis, mover->by.axis[axis] > 0, t);
    return mover->by.axis[axis] != 0 && past >= 0 && past <= (t == 0 ? mover->skin : 0) &&
           overlap(mover, box, axis + 1, t) > mover->skin &&
           overlap(mover, box, axis + 2, t) > mover->skin;
}

static verdict played(const aabb_mover *mover, aabb_box box) {
    if (depth(mover, box, 0) > mover->skin) {
        return played_from_within(mover, box);
    }
    for (int instant = 0; instant < INSTANTS; instant++) {
        double t = (double)instant / INSTANTS;
        for (int axis = 0; axis < 3; axis++) {
            if (heads_through_face(mover, box, axis, t)) {
                return (verdict){axis, t, false};
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            if (overlap(mover, box, axis, t) <= mover->skin &&
                depth(mover, box, t + 0.5 / INSTANTS) > mover->skin) {
                return (verdict){axis, t, true};
            }
        }
    }
    return (verdict){.axis = NO_AXIS};
}

static aabb_box box_of_eighths(rng *random, uint32_t least_size) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = rng_below(random, 10) / 8.0;
        box.max.axis[axis] = box.min.axis[axis] + (least_size + rng_below(random, 6)) / 8.0;
    }
    return box;
}

static int axis_of(aabb_vec normal) {
    return normal.x != 0 ? 0 : normal.y != 0 ? 1 : 2;
}

START_TEST(a_contact_is_what_the_rules_play_out_to) {
    static const double speeds[] = {-4, -2, -1, 0, 0, 1, 2, 4};
    rng random = {1};
    int faces = 0;
    int edges = 0;
    for (int trial = 0; trial < 50000; trial++) {
        aabb_mover mover = {.box = box_of_eighths(&random, 3), .skin = _i / 8.0};
        for (int axis = 0; axis < 3; axis++) {
            mover.by.axis[axis] = speeds[rng_below(&random, 8)];
        }
        aabb_box box = box_of_eighths(&random, 0);
        verdict right = played(&mover, box);
        aabb_contact found = {0};
        int axis = aabb_mover_contact(&mover, box, &found) ? axis_of(found.normal) : NO_AXIS;
        if (axis != right.axis || found.moment != right.moment || found.by_edge != right.by_edge) {
            ck_abort_msg("trial %d: axis %d at %g, not %d at %g", trial, axis, found.moment,
                         right.axis, right.moment);
        }
        faces += found.t > 0 && !found.by_edge;
        edges += found.by_edge;
    }
    ck_assert_int_gt(faces, 500);
    ck_assert_int_gt(edges, 200);
}
END_TEST

/* The index */

enum {
    BOXES_A_SET = 400,
    SETS = 3,
    KEYS = 4,
};

typedef struct blocker {
    aabb_hit hit;
    double keys[KEYS]; /* the order of a sweep, up to ids */
} blocker;

typedef struct blocker_list {
    const aabb_scope *scope;
    const aabb_mover *mover;
    uint32_t source;
    blocker found[SETS * BOXES_A_SET];
    size_t count;
} blocker_list;

static bool consider(void *context, const aabb_entry *entry) {
    blocker_list *all = context;
    const aabb_scope *scope = all->scope;
    aabb_item item = aabb_entry_item(entry);
    aabb_contact how;
    if (entry == all->mover->self || (scope->masked && !(item.layers & scope->mask)) ||
        (scope->exclude_count > 0 && aabb_text_equals(item.id, *scope->exclude)) ||
        !aabb_mover_contact(all->mover, item.box, &how)) {
        return true;
    }
    int axis = axis_of(how.normal);
    double face = how.normal.axis[axis] < 0 ? item.box.min.axis[axis] : -item.box.max.axis[axis];
    all->found[all->count++] =
        (blocker){{entry, how.moment, all->source}, {how.moment, how.by_edge, axis, face}};
    return true;
}

static int compare_blockers(const void *first, const void *second) {
    const blocker *a = first;
    const blocker *b = second;
    for (int i = 0; i < KEYS; i++) {
        if (a->keys[i] != b->keys[i]) {
            return a->keys[i] < b->keys[i] ? -1 : 1;
        }
    }
    int order = aabb_text_compare(aabb_entry_id(a->hit.entry), aabb_entry_id(b->hit.entry));
    return order != 0 ? order : (int)a->hit.source - (int)b->hit.source;
}

static bool count_hit(void *count, const aabb_hit *hit) {
    *(size_t *)count += hit->entry != NULL;
    return true;
}

/* Returns the number of blockers. */
static size_t check_sweep(const aabb_scope *scope, const aabb_mover *mover, aabb_hits *hits) {
    static const size_t limits[] = {0, 1, 2, 7, SIZE_MAX};
    blocker_list all = {.scope = scope, .mover = mover};
    for (; all.source < scope->version_count; all.source++) {
        aabb_version_scan(scope->versions[all.source], (aabb_text){0}, consider, &all);
    }
    qsort(all.found, all.count, sizeof *all.found, compare_blockers);
    size_t visited = 0;
    ck_assert(aabb_visit_sweep(scope, mover, count_hit, &visited) == AABB_OK &&
              visited == all.count);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        bool same = aabb_query_sweep(scope, mover, limits[i], hits) == AABB_OK &&
                    hits->count == (all.count < limits[i] ? all.count : limits[i]);
        for (size_t rank = 0; same && rank < hits->count; rank++) {
            const aabb_hit *got = &hits->hit[rank];
            const aabb_hit *right = &all.found[rank].hit;
            same = got->entry == right->entry && got->key == right->key &&
                   got->source == right->source;
        }
        if (!same) {
            ck_abort_msg("the first %zu of %zu blockers differ", limits[i], all.count);
        }
    }
    return all.count;
}

/* Not always valid. */
static aabb_mover any_mover(const scene *place, rng *random, const aabb_entry *self) {
    aabb_mover mover = {.self = self, .skin = rng_below(random, 3) * place->max_size / 64};
    mover.box = self ? aabb_entry_box(self) : scene_box(place, random, 1);
    aabb_vec to = scene_point(place, random);
    for (int axis = 0; axis < 3; axis++) {
        mover.by.axis[axis] = rng_below(random, 4) ? to.axis[axis] - mover.box.min.axis[axis] : 0;
    }
    return mover;
}

START_TEST(a_sweep_equals_brute_force) {
    const scene *place = &SCENES[_i];
    rng random = {(uint64_t)_i};
    aabb_set *sets[] = {scene_set(place, &random, BOXES_A_SET),
                        scene_set(place, &random, BOXES_A_SET)};
    /* One twice, so that only the source breaks some ties. */
    const aabb_version *versions[SETS] = {aabb_set_pin(sets[0]), aabb_set_pin(sets[1])};
    versions[2] = versions[1];
    aabb_hits hits = {0};
    size_t blockers = 0;
    for (int trial = 0; trial < 400; trial++) {
        numbered_id storage;
        aabb_text id = numbered_id_of(&storage, rng_below(&random, 2 * BOXES_A_SET));
        aabb_mover mover = any_mover(place, &random, aabb_version_find(versions[0], id));
        aabb_scope scope = {.versions = versions, .version_count = 1 + rng_below(&random, SETS)};
        scope.masked = rng_below(&random, 3) == 0;
        scope.mask = rng_below(&random, 8);
        if (!aabb_mover_is_valid(&mover) || check_sweep(&scope, &mover, &hits) == 0) {
            continue;
        }
        aabb_text first = aabb_entry_id(hits.hit[0].entry);
        scope.exclude = &first;
        scope.exclude_count = 1;
        blockers += check_sweep(&scope, &mover, &hits);
    }
    ck_assert_uint_gt(blockers, 200);
    aabb_hits_free(&hits);
    for (int i = 0; i < 2; i++) {
        aabb_version_unpin(versions[i]);
        aabb_set_free(sets[i]);
    }
}
END_TEST

/* Cost */

enum {
    SIDE = 32,
    CELLS = SIDE * SIDE * SIDE,
};

/* Small cubes, one at each whole coordinate. */
static small_set lattice(void) {
    static aabb_box cubes[CELLS];
    for (int i = 0; i < CELLS; i++) {
        div_t row = div(i, SIDE);
        div_t layer = div(row.quot, SIDE);
        cubes[i] = aabb_box_from_size(aabb_vec_of(row.rem, layer.rem, layer.quot),
                                      aabb_vec_of(0.25, 0.25, 0.25));
    }
    return small_set_of(cubes, CELLS, false);
}

static bool never(void *context) {
    (void)context;
    return false;
}

START_TEST(a_long_move_visits_only_what_is_near_its_path) {
    small_set cubes = lattice();
    aabb_work work = {0};
    aabb_scope scope = {.versions = &cubes.version, .version_count = 1, .work = &work};
    /* Corner to corner between the cubes, so every one is in its hull and none blocks. */
    aabb_mover mover = {.box = SPAN(-1.125, -0.875, -0.625, -0.375, -1.125, -0.875),
                        .by = {{SIDE + 1, SIDE + 1, SIDE + 1}}};
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide(&scope, &mover, aabb_vec_of(0, 0, 0), &slide), AABB_OK);
    ck_assert_uint_eq(slide.stop_count, 0);
    ck_assert_uint_gt(work.steps, 0);
    ck_assert_uint_lt(work.steps, CELLS / 100);

    /* A mover as wide as the lattice stops looking at the first layer. */
    mover = (aabb_mover){.box = SPAN(-2, -1, -1, SIDE, -1, SIDE), .by = {{1000, 0, 0}}};
    work.steps = 0;
    ck_assert_int_eq(aabb_query_slide(&scope, &mover, aabb_vec_of(0, 0, 0), &slide), AABB_OK);
    ck_assert_double_eq(slide.box.max.x, -0.125);
    ck_assert_uint_lt(work.steps, CELLS / 8);

    work = (aabb_work){.keep_going = never};
    ck_assert_int_eq(aabb_query_slide(&scope, &mover, aabb_vec_of(0, 0, 0), &slide),
                     AABB_INTERRUPTED);
    small_set_free(&cubes);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("sweep", &tests);
    tcase_add_loop_test(tests, a_contact_is_what_the_rules_play_out_to, 0, 2);
    tcase_add_loop_test(tests, a_sweep_equals_brute_force, 0, SCENE_COUNT);
    tcase_add_test(tests, a_long_move_visits_only_what_is_near_its_path);
    tests = suite_add_narrow_case(suite);
    tcase_add_loop_test(tests, a_sweep_equals_brute_force, 0, SCENE_COUNT);
    return suite;
}
