/* A slide's tread, snap and stop on seeded levels, with each axis and sign as up. */
#include "tests/core/plain_slide.h"
#include "tests/core/small_set.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <aabb/rows.h>
#include <math.h>

enum {
    LEVELS = 40,
    BOXES = 48,
    MOVERS = 40,
    DIRECTIONS = 6
};

/* The last is as large as the grid, so that many overlaps are exactly a skin. */
static const double skins[] = {0, 0x1p-10, 0.125};

static rng dice;
static aabb_box boxes[BOXES];
static plain_level level = {.boxes = boxes, .count = BOXES};
static double jitter; /* takes the numbers off the grid */

static double eighths(int least, int most) {
    double on_grid = (least + (int)rng_below(&dice, (uint32_t)(most - least + 1))) / 8.0;
    return on_grid + rng_between(&dice, 0, jitter);
}

static aabb_vec oriented(double east, double height, double north) {
    aabb_vec vec;
    vec.axis[level.up_axis] = level.up * height;
    vec.axis[(level.up_axis + 1) % 3] = east;
    vec.axis[(level.up_axis + 2) % 3] = north;
    return vec;
}

static aabb_box box_between(aabb_vec a, aabb_vec b) {
    return aabb_box_include((aabb_box){a, a}, (aabb_box){b, b});
}

/* A floor, then blocks that are higher toward the middle, and some lintels. */
static small_set make_level(int direction) {
    level.up_axis = direction % 3;
    level.up = direction < 3 ? 1 : -1;
    boxes[0] = box_between(oriented(-7, -1, -7), oriented(7, 0, 7));
    for (size_t i = 1; i < BOXES; i++) {
        double east = 4 * eighths(-12, 10);
        double north = 4 * eighths(-12, 10);
        double top = eighths(1, 3 + (int)(12 - fabs(east) - fabs(north)));
        double bottom = i % 6 == 0 ? top + 1 : i % 6 == 1 ? top - 0.125 : 0;
        double width = 2 * eighths(0, 12);
        double depth = 2 * eighths(0, 12);
        boxes[i] = box_between(oriented(east, bottom, north),
                               oriented(east + width, fmax(top, bottom), north + depth));
    }
    return small_set_of(boxes, BOXES, false);
}

static double any_speed(void) {
    static const double speeds[] = {0, 0, 0, 1, -1, 2, -2, 4, -4, 8, -8};
    return speeds[rng_below(&dice, 11)] * (1 + rng_between(&dice, 0, jitter));
}

/* Most are dropped onto a box. The rest are in the air or in a box. */
static aabb_mover any_mover(const aabb_scope *scope, double skin) {
    static const double rises[] = {0, -0.125, -0.125, -0.125, -2, 0.5};
    double east = eighths(-48, 44);
    double north = eighths(-48, 44);
    bool dropped = rng_below(&dice, 8) > 0;
    double feet = dropped ? 4 : eighths(-1, 4);
    aabb_mover mover = {.box = box_between(oriented(east, feet, north),
                                           oriented(east + 0.5, feet + 1, north + 0.5)),
                        .by = oriented(0, dropped ? -8 : 0, 0),
                        .skin = skin};
    aabb_slide fall;
    if (aabb_query_slide(scope, &mover, aabb_vec_of(0, 0, 0), &fall) != AABB_OK) {
        ck_abort_msg("cannot drop a mover");
    }
    mover.box = fall.box;
    east = any_speed();
    north = any_speed();
    mover.by = oriented(east, rises[rng_below(&dice, 6)], north);
    return mover;
}

static aabb_slide_options any_options(void) {
    uint32_t kind = rng_below(&dice, 8);
    aabb_slide_options options = {.stop = kind == 0};
    if (kind >= 2) {
        options.step = oriented(0, eighths(2, 6), 0);
        options.tread = eighths(1, 8);
    }
    if (kind % 2 == 1) {
        options.snap = oriented(0, -eighths(1, 6), 0);
    }
    return options;
}

static bool are_same_vecs(aabb_vec a, aabb_vec b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool are_same_boxes(aabb_box a, aabb_box b) {
    return are_same_vecs(a.min, b.min) && are_same_vecs(a.max, b.max);
}

static bool agrees(const aabb_slide *got, const plain_slide *right) {
    bool same = are_same_boxes(got->box, right->box) && got->stop_count == right->stop_count;
    for (size_t i = 0; same && i < got->stop_count; i++) {
        same = are_same_vecs(got->stop[i].normal, right->stop[i].normal) &&
               are_same_boxes(aabb_entry_box(got->stop[i].entry), boxes[right->stop[i].index]);
    }
    return same;
}

static aabb_slide slide_alone(const aabb_scope *scope, const aabb_mover *mover,
                              const aabb_slide_options *options) {
    aabb_slide slide;
    if (aabb_query_slide_with(scope, mover, options, &slide) != AABB_OK) {
        ck_abort_msg("a slide failed");
    }
    return slide;
}

START_TEST(slides_agree_with_brute_force) {
    dice.state = (uint64_t)_i;
    jitter = 0;
    int climbed_several = 0;
    for (int round = 0; round < LEVELS; round++) {
        small_set set = make_level(_i % DIRECTIONS);
        const aabb_scope scope = {.versions = &set.version, .version_count = 1};
        for (int i = 0; i < MOVERS; i++) {
            const aabb_mover mover = any_mover(&scope, skins[_i / DIRECTIONS]);
            const aabb_slide_options options = any_options();
            const aabb_slide got = slide_alone(&scope, &mover, &options);
            const plain_slide right = plain_slide_of(&level, &mover, &options);
            if (!agrees(&got, &right)) {
                ck_abort_msg("mover %d of level %d ends at %g %g %g, not %g %g %g", i, round,
                             got.box.min.x, got.box.min.y, got.box.min.z, right.box.min.x,
                             right.box.min.y, right.box.min.z);
            }
            climbed_several += right.ledges > 1;
        }
        small_set_free(&set);
    }
    ck_assert_int_gt(climbed_several, LEVELS / 2);
}
END_TEST

static double depth_in_level(aabb_box box) {
    double deepest = 0;
    for (size_t i = 0; i < BOXES; i++) {
        double depth = HUGE_VAL;
        for (int axis = 0; axis < 3; axis++) {
            depth = fmin(depth, fmin(box.max.axis[axis] - boxes[i].min.axis[axis],
                                     boxes[i].max.axis[axis] - box.min.axis[axis]));
        }
        deepest = fmax(deepest, depth);
    }
    return deepest;
}

static bool are_same_slides(const aabb_slide *a, const aabb_slide *b) {
    size_t same = 0;
    while (same < a->stop_count && a->stop[same].entry == b->stop[same].entry &&
           are_same_vecs(a->stop[same].normal, b->stop[same].normal)) {
        same++;
    }
    return same == a->stop_count && same == b->stop_count && are_same_boxes(a->box, b->box);
}

/* Takes each mover one slide on. */
static void check_rows(const aabb_scope *scope, aabb_mover *movers) {
    const aabb_slide_options options = any_options();
    aabb_slide slides[MOVERS];
    ck_assert_int_eq(
        aabb_query_slide_rows(&(aabb_rows){MOVERS, scope, NULL}, movers, &options, slides),
        AABB_OK);
    for (int i = 0; i < MOVERS; i++) {
        aabb_mover *mover = &movers[i];
        const aabb_slide lone = slide_alone(scope, mover, &options);
        if (!are_same_slides(&slides[i], &lone)) {
            ck_abort_msg("row %d differs from its lone slide", i);
        }
        if (depth_in_level(mover->box) <= mover->skin && depth_in_level(lone.box) > mover->skin) {
            ck_abort_msg("row %d ends %g deep", i, depth_in_level(lone.box));
        }
        mover->box = lone.box;
        mover->by = oriented(any_speed() / 4, -0.125, mover->by.axis[(level.up_axis + 2) % 3] / 2);
    }
}

/* Faces differ by less than rounding, by about a skin, or by far more. */
START_TEST(rows_equal_lone_slides_and_stay_out_of_boxes) {
    static const double jitters[] = {1e-15, AABB_DEFAULT_SKIN, 0.1};
    dice.state = (uint64_t)_i;
    jitter = jitters[_i / DIRECTIONS];
    for (int round = 0; round < LEVELS / 8; round++) {
        small_set set = make_level(_i % DIRECTIONS);
        const aabb_scope scope = {.versions = &set.version, .version_count = 1};
        aabb_mover movers[MOVERS];
        for (int i = 0; i < MOVERS; i++) {
            movers[i] = any_mover(&scope, AABB_DEFAULT_SKIN);
        }
        for (int tick = 0; tick < 6; tick++) {
            check_rows(&scope, movers);
        }
        small_set_free(&set);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("slide_random", &tests);
    tcase_add_loop_test(tests, slides_agree_with_brute_force, 0, 3 * DIRECTIONS);
    tcase_add_loop_test(tests, rows_equal_lone_slides_and_stay_out_of_boxes, 0, 3 * DIRECTIONS);
    return suite;
}
