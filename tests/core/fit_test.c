#include "core/memory/memory.h"
#include "tests/core/plain_fit.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/interpolation.h>

#include <float.h>
#include <stdlib.h>

#define SKIN AABB_DEFAULT_SKIN
#define FAR AABB_COORDINATE_MAX
#define PLAYER SPAN(0, 1, 0, 2, 0, 1)
#define Y_DOWN .down = {{0, -1, 0}}
#define OTHERS(...)                                                                                \
    .count = sizeof((aabb_box[]){__VA_ARGS__}) / sizeof(aabb_box), .others = {__VA_ARGS__}

static aabb_status fit_among(const small_set *boxes, const fit_question *question, aabb_work *work,
                             aabb_fit *fit) {
    const aabb_scope scope = {.versions = &boxes->version, .version_count = 1, .work = work};
    const aabb_mover mover = {.box = question->box, .skin = question->skin};
    return aabb_query_fit(&scope, &mover, question->max_distance, question->down, fit);
}

static aabb_fit answer_of(const fit_question *question, bool reversed) {
    small_set boxes = small_set_of(question->others, question->count, reversed);
    aabb_fit fit;
    ck_assert_int_eq(fit_among(&boxes, question, NULL, &fit), AABB_OK);
    small_set_free(&boxes);
    return fit;
}

static bool are_same(aabb_fit a, aabb_fit b) {
    return a.found == b.found &&
           (!a.found || (a.distance == b.distance && aabb_box_contains(a.box, b.box) &&
                         aabb_box_contains(b.box, a.box)));
}

static void check_same(aabb_fit got, aabb_fit wanted, int number) {
    ck_assert_msg(are_same(got, wanted),
                  "case %d: %d at %.17g %.17g %.17g by %.17g, not %d at %.17g %.17g %.17g by %.17g",
                  number, got.found, got.box.min.x, got.box.min.y, got.box.min.z, got.distance,
                  wanted.found, wanted.box.min.x, wanted.box.min.y, wanted.box.min.z,
                  wanted.distance);
}

/* Cases by hand */

#define CORNER OTHERS(SPAN(0.625, FAR, -FAR, FAR, -FAR, FAR), SPAN(-FAR, FAR, -FAR, 0.5, -FAR, FAR))
#define DECK OTHERS(SPAN(0.875, 9, -1.5, -0.5, 0, 1))
#define SLAB(x0, x1) SPAN(x0, x1, -99, 99, -99, 99)
#define TINY 0x1p-14 /* between half a skin and a whole one */

static const struct {
    fit_question question;
    aabb_fit answer;
} cases[] = {
    {{PLAYER, SKIN, 9, CORNER}, {true, SPAN(-0.375, 0.625, 0.5, 2.5, 0, 1), 0.625}},
    {{PLAYER, SKIN, 0.625, CORNER}, {true, SPAN(-0.375, 0.625, 0.5, 2.5, 0, 1), 0.625}},
    {{PLAYER, SKIN, 0.6, CORNER}, {false}},
    {{PLAYER, SKIN, 9, Y_DOWN, DECK}, {true, SPAN(0.375, 1.375, -0.5, 1.5, 0, 1), 0.625}},
    {{PLAYER, SKIN, 0, DECK}, {true, PLAYER, 0}},
    /* Within a skin it stays, and from any deeper it comes all the way out. */
    {{PLAYER, SKIN, 9, OTHERS(SLAB(1 - TINY, 9))}, {true, PLAYER, 0}},
    {{PLAYER, SKIN, 9, OTHERS(SLAB(1 - 2 * TINY, 9))},
     {true, SPAN(-2 * TINY, 1 - 2 * TINY, 0, 2, 0, 1), 2 * TINY}},
    {{PLAYER, SKIN, 9, Y_DOWN, OTHERS(SPAN(0.5 + TINY, 9, -1, -TINY, 0, 1))}, {true, PLAYER, 0}},
    /* Of two faces that nearly line up, it ends on the outer. */
    {{PLAYER, SKIN, 9, OTHERS(SLAB(-9, 0.5), SLAB(-9, 0.5 + TINY))},
     {true, SPAN(0.5 + TINY, 1.5 + TINY, 0, 2, 0, 1), 0.5 + TINY}},
    /* A gap may be too narrow by a skin, and no more. */
    {{PLAYER, SKIN, 9, OTHERS(SLAB(-20, 3), SLAB(4 - TINY, 20))},
     {true, SPAN(3, 4, 0, 2, 0, 1), 3}},
    {{PLAYER, SKIN, 9, OTHERS(SLAB(-20, 3), SLAB(4 - 2 * TINY, 20))}, {false}},
    {{PLAYER, 0, 9, OTHERS(SLAB(-20, 3), SLAB(4, 20))}, {true, SPAN(3, 4, 0, 2, 0, 1), 3}},
    /* Flat boxes and points block, and support. Ties go to y, then z, then x. */
    {{PLAYER, SKIN, 9, OTHERS(SLAB(0.5, 0.5))}, {true, SPAN(0.5, 1.5, 0, 2, 0, 1), 0.5}},
    {{PLAYER, SKIN, 9, OTHERS(SPAN(0.5, 0.5, 1, 1, 0.5, 0.5))},
     {true, SPAN(0, 1, 0, 2, 0.5, 1.5), 0.5}},
    {{PLAYER, SKIN, 9, OTHERS(PLAYER), Y_DOWN}, {true, SPAN(0, 1, 2, 4, 0, 1), 2}},
    {{PLAYER, 0, 9, Y_DOWN, OTHERS(SPAN(3.5, 3.5, 4, 4, 0.5, 0.5))},
     {true, SPAN(3, 4, 4, 6, 0, 1), 5}},
    /* No place lies past the range of coordinates. */
    {{SPAN(FAR - 2, FAR, 0, 2, 0, 1), SKIN, 9, OTHERS(SLAB(FAR - 4, FAR - 1))},
     {true, SPAN(FAR - 6, FAR - 4, 0, 2, 0, 1), 4}},
    {{PLAYER, SKIN, INFINITY, OTHERS(SPAN(-FAR, FAR, -FAR, FAR, -FAR, FAR))}, {false}},
    {{PLAYER, SKIN, INFINITY, Y_DOWN, OTHERS(SPAN(0, 1, FAR - 1, FAR, 0, 1))}, {false}},
    {{PLAYER, SKIN, INFINITY, Y_DOWN}, {false}},
};

START_TEST(known_answers) {
    check_same(answer_of(&cases[_i].question, false), cases[_i].answer, _i);
}
END_TEST

START_TEST(bad_arguments_are_invalid) {
    const fit_question bad[] = {
        {PLAYER, SKIN, .max_distance = -1},
        {PLAYER, SKIN, .max_distance = NAN},
        {PLAYER, .skin = -1},
        {PLAYER, .skin = 0.5},
        {PLAYER, .down = {{0, -1, 1}}},
        {PLAYER, .down.x = NAN},
        {.box = SPAN(0, INFINITY, 0, 1, 0, 1)},
    };
    small_set none = small_set_of(NULL, 0, false);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ck_assert_int_eq(fit_among(&none, &bad[i], NULL, &(aabb_fit){0}), AABB_INVALID);
    }
    const aabb_scope between = {.interpolation = &(aabb_interpolation){0}};
    ck_assert_int_eq(aabb_query_fit(&between, &(aabb_mover){.box = PLAYER}, 1, aabb_vec_of(0, 0, 0),
                                    &(aabb_fit){0}),
                     AABB_INVALID);
    small_set_free(&none);
}
END_TEST

START_TEST(a_mover_neither_blocks_nor_supports_itself) {
    small_set boxes = small_set_of((aabb_box[]){PLAYER}, 1, false);
    const aabb_scope scope = {.versions = &boxes.version, .version_count = 1};
    aabb_hits hits = {0};
    ck_assert_int_eq(aabb_query_nearest(&scope, aabb_vec_of(0, 0, 0), 1, 1, &hits), AABB_OK);
    const aabb_mover mover = {.box = PLAYER, .self = hits.hit[0].entry};
    aabb_fit fit;
    ck_assert_int_eq(aabb_query_fit(&scope, &mover, 9, aabb_vec_of(0, 0, 0), &fit), AABB_OK);
    check_same(fit, (aabb_fit){true, PLAYER, 0}, 0);
    ck_assert_int_eq(aabb_query_fit(&scope, &mover, 9, aabb_vec_of(0, -1, 0), &fit), AABB_OK);
    ck_assert(!fit.found);
    aabb_hits_free(&hits);
    small_set_free(&boxes);
}
END_TEST

/* Seeded scenes */

typedef struct grid {
    double origin, pitch;
    double jitter; /* each coordinate is off by up to two of these, either way */
} grid;

static double coordinate_on(const grid *lines, int line, rng *random) {
    return lines->origin + line * lines->pitch + ((int)rng_below(random, 5) - 2) * lines->jitter;
}

static aabb_box box_on(const grid *lines, int least_size, int most_size, rng *random) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int size =
            least_size + (int)rng_below(random, (uint32_t)(most_size - least_size + 1));
        const int low = (int)rng_below(random, 9) - 4 - size / 2;
        box.min.axis[axis] = coordinate_on(lines, low, random);
        box.max.axis[axis] = fmax(coordinate_on(lines, low + size, random), box.min.axis[axis]);
    }
    return box;
}

static fit_question question_on(const grid *lines, double skin, rng *random) {
    fit_question question = {
        .box = box_on(lines, 1, 4, random),
        .skin = skin,
        .max_distance = rng_below(random, 4) > 0 ? INFINITY : rng_below(random, 6) * lines->pitch,
        .count = 1 + rng_below(random, PLAIN_FIT_MAX_BOXES),
    };
    if (rng_below(random, 2) > 0) {
        const uint32_t way = rng_below(random, 6);
        question.down.axis[way / 2] = way % 2 > 0 ? 3 : -0.5;
    }
    for (size_t i = 0; i < question.count; i++) {
        question.others[i] = box_on(lines, 0, 10, random);
    }
    return question;
}

enum {
    SCENES_PER_TEST = 1000
};

/* Sums of these are exact. */
static const struct {
    grid lines;
    double skin;
} exact_grids[] = {
    {{0, 0.25, 0}, SKIN},    {{0, 1, 0}, 0},          {{0x1p30, 0.5, 0}, SKIN},
    {{0, 1, 0x1p-14}, SKIN}, {{0, 1, 0.0625}, 0.125},
};

START_TEST(it_answers_as_brute_force_does) {
    rng random = {(uint64_t)_i};
    const grid *lines = &exact_grids[_i].lines;
    int shifted = 0;
    for (int i = 0; i < SCENES_PER_TEST; i++) {
        fit_question question = question_on(lines, exact_grids[_i].skin, &random);
        question.is_strict = lines->jitter > 0;
        const aabb_fit fit = answer_of(&question, i % 2 > 0);
        check_same(fit, plain_fit(&question), i);
        shifted += fit.found && fit.distance > 0;
    }
    ck_assert_int_gt(shifted, SCENES_PER_TEST / 2);
}
END_TEST

/* These round, some by more than the skin. */
static const struct {
    grid lines;
    double skin;
} rounded_grids[] = {
    {{0, 0.1, 0}, SKIN},
    {{0.7, 0.1, 0}, 0},
    {{1e9, 0.3, 1e-5}, SKIN},
    {{1e13, 0.7, 0}, SKIN},
};

static bool has_face_at(const fit_question *question, aabb_box box, int axis) {
    bool touches = false;
    for (size_t i = 0; i < question->count; i++) {
        const aabb_box other = question->others[i];
        touches |= aabb_box_intersects(box, other) && (box.min.axis[axis] == other.max.axis[axis] ||
                                                       box.max.axis[axis] == other.min.axis[axis]);
    }
    return touches;
}

static void check_contact(const fit_question *question, aabb_box box) {
    for (int axis = 0; axis < 3; axis++) {
        const bool may_be_on_edge =
            plain_fit_needs_support(question) && question->down.axis[axis] == 0;
        ck_assert(may_be_on_edge || box.min.axis[axis] == question->box.min.axis[axis] ||
                  has_face_at(question, box, axis));
    }
}

START_TEST(rounding_leaves_it_in_contact_and_free) {
    rng random = {(uint64_t)_i};
    for (int i = 0; i < SCENES_PER_TEST; i++) {
        fit_question question =
            question_on(&rounded_grids[_i].lines, rounded_grids[_i].skin, &random);
        const aabb_fit fit = answer_of(&question, false);
        if (fit.found) {
            ck_assert(plain_fit_suits(&question, fit.box));
            check_contact(&question, fit.box);
            question.max_distance = fit.distance;
            check_same(answer_of(&question, true), fit, i);
            question.box = fit.box;
            check_same(answer_of(&question, false), (aabb_fit){true, fit.box, 0}, i);
        }
    }
}
END_TEST

START_TEST(a_skin_absorbs_the_rounding_of_decimals) {
    for (uint64_t seed = 0; seed < SCENES_PER_TEST; seed++) {
        fit_question whole = question_on(&(grid){0, 1, 0}, SKIN, &(rng){seed});
        fit_question tenths = question_on(&(grid){0.3, 0.1, 0}, SKIN, &(rng){seed});
        whole.max_distance = tenths.max_distance = INFINITY;
        ck_assert_double_eq_tol(answer_of(&tenths, false).distance * 10,
                                answer_of(&whole, false).distance, 1e-12);
    }
}
END_TEST

/* Halves of these round, and every distance underflows to zero. */
START_TEST(the_least_doubles_get_a_place_that_suits) {
    rng random = {0};
    for (int i = 0; i < SCENES_PER_TEST / 10; i++) {
        const fit_question question = question_on(&(grid){0, DBL_TRUE_MIN, 0}, 0, &random);
        const aabb_fit fit = answer_of(&question, false);
        ck_assert(fit.found ? plain_fit_suits(&question, fit.box)
                            : plain_fit_needs_support(&question));
    }
}
END_TEST

/* Dense scenes */

enum {
    SIDE = 24,
    VOXELS = SIDE * SIDE * SIDE,
};

/* Cubes at whole coordinates times `pitch`, around the origin. */
static small_set cubes_of(double pitch, double size) {
    aabb_box *cubes = malloc(VOXELS * sizeof *cubes);
    ck_assert_ptr_nonnull(cubes);
    for (int i = 0; i < VOXELS; i++) {
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= SIDE) {
            cubes[i].min.axis[axis] = (rest % SIDE - SIDE / 2.0) * pitch;
            cubes[i].max.axis[axis] = cubes[i].min.axis[axis] + size;
        }
    }
    small_set boxes = small_set_of(cubes, VOXELS, false);
    free(cubes);
    return boxes;
}

static const struct {
    double pitch, size;
    fit_question question;
    double distance;
} dense_cases[] = {
    {1, 1, {.box = PLAYER}, 12},
    {1, 1, {PLAYER, Y_DOWN}, 12},
    {1, 1, {PLAYER, .down.y = 1}, 14},
    {1, 1, {.box = SPAN(0.25, 0.5, 0.25, 0.5, 0.25, 0.5)}, 11.75},
    {1, 1, {.box = SPAN(-4, 4, -4, 4, -4, 4)}, 16},
    {1, 1, {SPAN(0, 1, -99, -98, 0, 1), Y_DOWN}, 111},
    /* A lattice whose gaps are too narrow, and boxes that all coincide. */
    {1, 0.25, {.box = PLAYER}, 11.25},
    {1, 0.25, {SPAN(-0.5, 0.5, 0, 2, -0.5, 0.5), Y_DOWN}, 11.25},
    {0, 1, {.box = PLAYER}, 1},
    {0, 1, {PLAYER, Y_DOWN}, 1},
};

START_TEST(a_dense_scene_takes_work_in_proportion_to_its_boxes) {
    small_set boxes = cubes_of(dense_cases[_i].pitch, dense_cases[_i].size);
    fit_question question = dense_cases[_i].question;
    question.skin = SKIN;
    question.max_distance = INFINITY;
    aabb_work work = {0};
    aabb_fit fit;
    ck_assert_int_eq(fit_among(&boxes, &question, &work, &fit), AABB_OK);
    ck_assert(fit.found);
    ck_assert_double_eq(fit.distance, dense_cases[_i].distance);
    ck_assert_uint_lt(work.steps, (uint64_t)64 * VOXELS);
    small_set_free(&boxes);
}
END_TEST

static bool never(void *context) {
    (void)context;
    return false;
}

static const fit_question buried = {PLAYER, SKIN, INFINITY, Y_DOWN};

START_TEST(a_long_search_stops_when_told) {
    small_set boxes = cubes_of(1, 1);
    aabb_work work = {.keep_going = never};
    ck_assert_int_eq(fit_among(&boxes, &buried, &work, &(aabb_fit){0}), AABB_INTERRUPTED);
    ck_assert_uint_lt(work.steps, 2000);
    small_set_free(&boxes);
}
END_TEST

START_TEST(only_a_long_search_needs_memory) {
    small_set boxes = cubes_of(1, 1);
    aabb_fit fit;
    memory_fail_after(0);
    const fit_question shallow = {SPAN(0, 1, 10, 12, 0, 1), SKIN, INFINITY, Y_DOWN};
    ck_assert_int_eq(fit_among(&boxes, &shallow, NULL, &fit), AABB_OK);
    ck_assert(!memory_restore() && fit.distance == 2);
    const size_t used_bytes = aabb_memory_used();
    for (long spare = 0;; spare++) {
        memory_fail_after(spare);
        const aabb_status status = fit_among(&boxes, &buried, NULL, &fit);
        ck_assert_uint_eq(aabb_memory_used(), used_bytes);
        if (!memory_restore()) {
            ck_assert(spare > 1 && status == AABB_OK && fit.distance == 12);
            break;
        }
        ck_assert_int_eq(status, AABB_NO_MEMORY);
    }
    small_set_free(&boxes);
}
END_TEST

#define COUNT(table) ((int)(sizeof(table) / sizeof *(table)))

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("fit", &tests);
    tcase_add_loop_test(tests, known_answers, 0, COUNT(cases));
    tcase_add_test(tests, bad_arguments_are_invalid);
    tcase_add_test(tests, a_mover_neither_blocks_nor_supports_itself);
    tcase_add_loop_test(tests, it_answers_as_brute_force_does, 0, COUNT(exact_grids));
    tcase_add_loop_test(tests, rounding_leaves_it_in_contact_and_free, 0, COUNT(rounded_grids));
    tcase_add_test(tests, a_skin_absorbs_the_rounding_of_decimals);
    tcase_add_loop_test(tests, a_dense_scene_takes_work_in_proportion_to_its_boxes, 0,
                        COUNT(dense_cases));
    tcase_add_test(tests, the_least_doubles_get_a_place_that_suits);
    tcase_add_test(tests, a_long_search_stops_when_told);
    tcase_add_test(tests, only_a_long_search_needs_memory);
    return suite;
}
