/* A slide's tread, snap and stop, case by case. Y is up. */
#include "tests/core/small_set.h"
#include "tests/support/suite.h"

#include <aabb/interpolation.h>
#include <aabb/rows.h>
#include <math.h>
#include <stdio.h>

#define ROWS(table) ((int)(sizeof(table) / sizeof *(table)))

#define SKIN 0x1p-10
#define PLAYER SPAN(0, 1, 0, 2, 0, 1)
#define SLAB(x0, x1, y0, y1) SPAN(x0, x1, y0, y1, -9, 9)
#define GROUND(x0, x1, top) SLAB(x0, x1, -9, top)
#define FLOOR GROUND(-9, 99, 0)
#define LEDGE(x, top) GROUND(x, 99, top)
#define STAIRS FLOOR, LEDGE(2, 0.5), LEDGE(3, 1), LEDGE(4, 1.5), LEDGE(5, 2)
#define DROP(depth) GROUND(-9, 1, 0), LEDGE(1, -(depth))
#define STEP(height) .step = {{0, height, 0}}
#define SNAP(depth) .snap = {{0, -(depth), 0}}

typedef struct slide_case {
    const char *rule;
    aabb_box boxes[6]; /* up to the first that is zeroed */
    aabb_slide_options options;
    double by[3];
    const char *answer; /* the player's min, then the index and normal of each stop */
} slide_case;

/* clang-format off */
static const slide_case cases[] = {
    {"every ledge", {STAIRS}, {STEP(0.5), .tread = 1}, {3.5, -0.1}, "3.5 1.5 0, 3+y"},
    {"too steep", {STAIRS}, {STEP(0.5), .tread = 1.5}, {3.5, -0.1}, "1 0 0, 0+y, 1-x"},
    {"no tread", {STAIRS}, {STEP(0.5)}, {3.5, -0.1}, "2 0.5 0, 2-x, 1+y"},
    {"no step", {STAIRS}, {.tread = 1}, {3.5, -0.1}, "1 0 0, 0+y, 1-x"},
    {"a skin short", {STAIRS}, {STEP(0.5), .tread = 1 + SKIN}, {3.5}, "3.5 1.5 0, 3+y"},
    {"two skins short", {STAIRS}, {STEP(0.5), .tread = 1 + 2 * SKIN}, {3.5}, "1 0 0, 1-x"},
    {"a tread over two ledges", {STAIRS}, {STEP(1), .tread = 2}, {3.5}, "3.5 1.5 0, 3+y"},
    {"rising", {STAIRS}, {STEP(0.5), .tread = 1}, {3.5, 0.25}, "1 0.25 0, 1-x"},
    {"in the air", {GROUND(-9, 9, -2 * SKIN), LEDGE(2, 0.25)},
     {STEP(0.5), .tread = 1}, {3}, "1 0 0, 1-x"},
    {"a doorway", {FLOOR, LEDGE(2, 0.25), SLAB(2, 9, 2.25, 9)},
     {STEP(1), .tread = 0.5}, {3, -0.1}, "3 0.25 0, 1+y"},
    {"no headroom", {FLOOR, LEDGE(2, 0.25), SLAB(-9, 9, 2.125, 9)},
     {STEP(1), .tread = 0.5}, {3, -0.1}, "1 0 0, 0+y, 1-x"},
    {"down again under a lintel", {FLOOR, GROUND(2, 2.5, 0.25), SLAB(5, 9, 2, 9)},
     {STEP(0.5), .tread = 0.5}, {6, -0.1}, "6 0 0, 0+y"},
    {"a fence is no stair", {FLOOR, GROUND(2, 2, 0.5), LEDGE(4, 1)},
     {STEP(0.5), .tread = 0.5}, {6, -0.1}, "3 0 0, 2-x, 0+y"},
    {"no step out of a pit", {GROUND(-9, 1, 0), LEDGE(3, 0.25)},
     {STEP(0.5), .tread = 0.5}, {6, -0.1}, "2 0 0, 0+y, 1-x"},
    {"each ledge needs its own room", {FLOOR, LEDGE(2, 0.25), LEDGE(2.5, 0.5), LEDGE(3.25, 9)},
     {STEP(0.5), .tread = 1}, {6, -0.1}, "1.5 0.25 0, 2-x, 1+y"},
    {"a ledge of two bricks", {FLOOR, LEDGE(2, 0.25), LEDGE(2 + 0x1p-51, 0.5)},
     {STEP(0.5), .tread = 1}, {3, -0.1}, "3 0.5 0, 2+y"},
    {"over and into a pit", {GROUND(-9, 2, 0), GROUND(2, 3, 0.5), GROUND(3, 4, 1)},
     {STEP(0.5), .tread = 1}, {6, -1}, "6 -1 0"},
    {"at a slant", {STAIRS}, {STEP(0.5), .tread = 1}, {3.5, -0.1, 7}, "3.5 1.5 7, 3+y"},
    {"along a wall", {STAIRS, SPAN(-9, 99, 0, 9, 1, 2)},
     {STEP(0.5), .tread = 1}, {3.5, -0.1, 1}, "3.5 1.5 0, 5-z, 3+y"},
    {"into a corner of a ledge and a wall", {STAIRS, SPAN(-9, 99, 0, 9, 2, 3)},
     {STEP(0.5), .tread = 1}, {3.5, -0.1, 3.5}, "3.5 1.5 1, 5-z, 3+y"},
    {"into a corner of two ledges", {FLOOR, LEDGE(2, 0.25), SPAN(-9, 99, 0, 0.5, 2, 9)},
     {STEP(0.5), .tread = 1}, {3, -0.1, 3}, "3 0.5 3, 2+y"},
    {"onto an edge", {FLOOR, SPAN(2, 9, 0, 0.5, 2, 9)},
     {STEP(0.5), .tread = 1}, {3, -0.1, 3}, "3 0.5 3, 1+y"},

    {"down a drop", {DROP(0.5)}, {SNAP(0.5)}, {2, -0.1}, "2 -0.5 0, 1+y"},
    {"too deep", {DROP(0.5)}, {SNAP(0.25)}, {2, -0.1}, "2 0 0"},
    {"a snap and a skin", {DROP(0.5)}, {SNAP(0.5 - SKIN)}, {2}, "2 -0.5 0, 1+y"},
    {"and no more", {DROP(0.5)}, {SNAP(0.5 - 2 * SKIN)}, {2}, "2 0 0"},
    {"standing still", {FLOOR}, {SNAP(0.5)}, {0}, "0 0 0, 0+y"},
    {"the floor comes last", {FLOOR, LEDGE(2, 9)}, {SNAP(0.5)}, {2, -1}, "1 0 0, 1-x, 0+y"},
    {"a jump", {FLOOR}, {SNAP(0.5)}, {2, 0.25}, "2 0.25 0"},
    {"a fall", {GROUND(-9, 9, -0.5)}, {SNAP(0.5)}, {2, -0.25}, "2 -0.25 0"},
    {"a landing", {GROUND(-9, 9, -0.5), LEDGE(3, 9)}, {SNAP(0.5)}, {4, -4}, "2 -0.5 0, 0+y, 1-x"},
    {"a floor stops a long fall", {DROP(2)}, {SNAP(0.5)}, {2, -8}, "2 0 0"},
    {"after a step", {GROUND(-9, 2, 0), GROUND(2, 3, 0.5), LEDGE(3, -1.5)},
     {STEP(0.5), SNAP(0.5)}, {6, -1}, "6 -1.5 0, 2+y"},
    {"after stairs", {STAIRS}, {STEP(0.5), .tread = 1, SNAP(0.5)}, {3.5}, "3.5 1.5 0, 3+y"},

    {"a shot", {FLOOR, LEDGE(2, 9)}, {.stop = true}, {4, 2, 1}, "1 0.5 0.25, 1-x"},
    {"a miss", {FLOOR}, {.stop = true}, {4, 0, 1}, "4 0 1"},
    {"into the floor", {FLOOR}, {.stop = true}, {4, -1}, "0 0 0, 0+y"},
    {"at an edge", {SLAB(2, 3, 3, 4)}, {.stop = true}, {2, 2}, "1 1 0, 0-x"},
    {"from within", {LEDGE(0.75, 9)}, {.stop = true}, {1, 1}, "0 0 0, 0-x"},
    {"on the way out", {LEDGE(0.75, 9)}, {.stop = true}, {-1, 1}, "-1 1 0"},
};
/* clang-format on */

static aabb_slide slide_in(const small_set *level, const aabb_mover *mover,
                           const aabb_slide_options *options) {
    const aabb_scope scope = {.versions = &level->version, .version_count = 1};
    aabb_slide slide;
    if (aabb_query_slide_with(&scope, mover, options, &slide) != AABB_OK) {
        ck_abort_msg("a slide failed");
    }
    return slide;
}

static const char *answer_of(const aabb_slide *slide) {
    static char text[128];
    const aabb_vec *min = &slide->box.min;
    int length = snprintf(text, sizeof text, "%.9g %.9g %.9g", min->x, min->y, min->z);
    for (const aabb_stop *stop = slide->stop; stop != slide->stop + slide->stop_count; stop++) {
        const aabb_text id = aabb_entry_id(stop->entry);
        int axis = (stop->normal.y != 0) + 2 * (stop->normal.z != 0);
        length +=
            snprintf(text + length, sizeof text - (size_t)length, ", %c%c%c",
                     id.bytes[id.length - 1], stop->normal.axis[axis] > 0 ? '+' : '-', "xyz"[axis]);
    }
    return text;
}

START_TEST(a_slide_follows_its_options) {
    const slide_case *row = &cases[_i];
    size_t count = 0;
    while (count < ROWS(row->boxes) && aabb_box_size(row->boxes[count]).y > 0) {
        count++;
    }
    small_set level = small_set_of(row->boxes, count, false);
    const aabb_mover mover = {
        .box = PLAYER, .by = {{row->by[0], row->by[1], row->by[2]}}, .skin = SKIN};
    const aabb_slide slide = slide_in(&level, &mover, &row->options);
    const char *answer = answer_of(&slide);
    ck_assert_msg(strcmp(answer, row->answer) == 0, "%s: %s", row->rule, answer);
    small_set_free(&level);
}
END_TEST

/* Flights */

enum {
    FLIGHT = 200
};

/* A floor, and from x = 2 on FLIGHT ledges. */
static small_set flight_of(double run, double rise) {
    aabb_box boxes[FLIGHT + 1];
    for (int i = 0; i <= FLIGHT; i++) {
        boxes[i] = span(i == 0 ? -99 : 2 + (i - 1) * run, 999, (i - 1) * rise, i * rise, -99, 99);
    }
    return small_set_of(boxes, FLIGHT + 1, false);
}

typedef struct walk {
    aabb_box end;
    int grounded; /* ticks that ended with a stop on a floor */
} walk;

static walk walk_for_a_second(const small_set *level, aabb_box start, aabb_vec velocity, int ticks,
                              const aabb_slide_options *options) {
    aabb_mover mover = {.box = start,
                        .by = {{velocity.x / ticks, velocity.y / ticks, velocity.z / ticks}},
                        .skin = AABB_DEFAULT_SKIN};
    int grounded = 0;
    for (int tick = 0; tick < ticks; tick++) {
        const aabb_slide slide = slide_in(level, &mover, options);
        mover.box = slide.box;
        grounded += slide.stop_count > 0 && slide.stop[slide.stop_count - 1].normal.y == 1;
    }
    return (walk){mover.box, grounded};
}

static const int tick_rates[] = {1, 5, 20, 60, 128, 1000};

/* Stairs, and a ramp of small voxels. */
static const struct { double run, rise; } slopes[] = {{0.3, 0.18}, {0.1, 0.1}};

START_TEST(the_way_up_is_the_same_at_any_tick_rate) {
    const aabb_slide_options options = {STEP(0.5), .tread = 0.25};
    small_set level = flight_of(slopes[_i].run, slopes[_i].rise);
    const double height = ceil(9.05 / slopes[_i].run) * slopes[_i].rise;
    for (int i = 0; i < ROWS(tick_rates); i++) {
        walk up = walk_for_a_second(&level, (aabb_box)PLAYER, aabb_vec_of(10.05, -1, 3),
                                    tick_rates[i], &options);
        ck_assert_double_eq_tol(up.end.min.x, 10.05, 1e-9);
        ck_assert_double_eq_tol(up.end.min.y, height, 1e-9);
        ck_assert_double_eq_tol(up.end.min.z, 3, 1e-9);
        ck_assert_int_eq(up.grounded, tick_rates[i]);
    }
    small_set_free(&level);
}
END_TEST

START_TEST(a_snap_keeps_a_walker_on_the_way_down) {
    small_set level = flight_of(slopes[_i].run, slopes[_i].rise);
    const aabb_vec top = {{1 + 30.5 * slopes[_i].run, 31 * slopes[_i].rise, 0}};
    const aabb_box start = aabb_box_translate((aabb_box)PLAYER, top);
    const aabb_vec velocity = {{-10, -1, 0}};
    for (int i = 0; i < ROWS(tick_rates); i++) {
        const aabb_slide_options options = {SNAP(0.2 + 10.0 / tick_rates[i])};
        walk down = walk_for_a_second(&level, start, velocity, tick_rates[i], &options);
        ck_assert_int_eq(down.grounded, tick_rates[i]);
        ck_assert_double_eq(down.end.min.y, 0);
    }
    walk unsnapped = walk_for_a_second(&level, start, velocity, 60, &(aabb_slide_options){0});
    ck_assert_int_lt(unsnapped.grounded, 30);
    small_set_free(&level);
}
END_TEST

START_TEST(a_tread_keeps_a_walker_off_a_cliff) {
    small_set level = flight_of(0.035, 0.5); /* 86 degrees */
    const aabb_vec velocity = {{10, -1, 3}};
    aabb_slide_options options = {STEP(0.5)};
    walk stepping = walk_for_a_second(&level, (aabb_box)PLAYER, velocity, 60, &options);
    ck_assert_double_gt(stepping.end.min.y, 20);
    options.tread = 0.25;
    for (int i = 0; i < ROWS(tick_rates); i++) {
        walk up = walk_for_a_second(&level, (aabb_box)PLAYER, velocity, tick_rates[i], &options);
        ck_assert_double_eq(up.end.max.x, 2);
        ck_assert_double_eq(up.end.min.y, 0);
    }
    small_set_free(&level);
}
END_TEST

static bool refuse(void *context) {
    (void)context;
    return false;
}

START_TEST(the_longest_move_costs_only_its_ledges_and_can_be_interrupted) {
    small_set level = flight_of(0.001, 0.001);
    aabb_work work = {0};
    const aabb_scope scope = {.versions = &level.version, .version_count = 1, .work = &work};
    const aabb_slide_options options = {STEP(0.001), .tread = 0.001, SNAP(1e15)};
    const aabb_mover mover = {.box = PLAYER, .by = {{1e15, -1, 0}}, .skin = AABB_DEFAULT_SKIN};
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide_with(&scope, &mover, &options, &slide), AABB_OK);
    ck_assert_str_eq(answer_of(&slide), "1e+15 -1 0");
    ck_assert_uint_lt(work.steps, (uint64_t)FLIGHT * 1000);

    work = (aabb_work){.keep_going = refuse};
    ck_assert_int_eq(aabb_query_slide_with(&scope, &mover, &options, &slide), AABB_INTERRUPTED);
    ck_assert_uint_lt(work.steps, 2000);
    small_set_free(&level);
}
END_TEST

/* The time of meeting either ledge, as it is rounded, leaves the walker just short of the other.
 * A lintel over the lower one keeps it from passing both. */
START_TEST(rounding_does_not_send_a_walker_between_two_ledges_forever) {
    const aabb_box boxes[] = {FLOOR, LEDGE(2.98, 0.25), SPAN(-9, 99, 0, 0.5, 1.99, 9),
                              SLAB(2.98, 9, 2.25, 9)};
    small_set level = small_set_of(boxes, 4, false);
    aabb_work work = {.keep_going = refuse};
    const aabb_scope scope = {.versions = &level.version, .version_count = 1, .work = &work};
    const aabb_slide_options options = {STEP(0.5), .tread = 0.25};
    const aabb_mover mover = {.box = PLAYER, .by = {{6.6, -1, 3.3}}, .skin = SKIN};
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide_with(&scope, &mover, &options, &slide), AABB_OK);
    ck_assert_str_eq(answer_of(&slide), "1.98 0.5 3.3, 3-x, 2+y");
    small_set_free(&level);
}
END_TEST

static const aabb_slide_options bad_options[] = {
    {.step = {{1, 1, 0}}},
    {.snap = {{1, -1, 0}}},
    {SNAP(NAN)},
    {SNAP(2e15)},
    {STEP(1), .tread = -1},
    {STEP(1), .tread = NAN},
    {STEP(1), .tread = 2e15},
    {STEP(1), SNAP(-1)},
    {STEP(1), .snap = {{-1, 0, 0}}},
    {STEP(1), .stop = true},
    {SNAP(1), .stop = true},
    {STEP(1), SNAP(1), .stop = true},
};

START_TEST(bad_options_are_refused) {
    const aabb_scope nothing = {0};
    const aabb_rows rows = {.count = 1, .scope = &nothing};
    const aabb_mover mover = {.box = PLAYER};
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide_with(&nothing, &mover, &bad_options[_i], &slide),
                     AABB_INVALID);
    ck_assert_int_eq(aabb_query_slide_rows(&rows, &mover, &bad_options[_i], &slide), AABB_INVALID);
}
END_TEST

START_TEST(no_slide_takes_an_interpolation) {
    const aabb_scope scopes[] = {{0}, {.interpolation = &(aabb_interpolation){0}}};
    const aabb_rows rows = {.count = 2, .scopes = scopes};
    const aabb_mover movers[] = {{.box = PLAYER}, {.box = PLAYER}};
    const aabb_slide_options none = {0};
    aabb_slide slides[2];
    ck_assert_int_eq(aabb_query_slide_with(&scopes[0], movers, &none, slides), AABB_OK);
    ck_assert_int_eq(aabb_query_slide_with(&scopes[1], movers, &none, slides), AABB_INVALID);
    ck_assert_int_eq(aabb_query_slide(&scopes[1], movers, none.step, slides), AABB_INVALID);
    ck_assert_int_eq(aabb_query_slide_rows(&rows, movers, &none, slides), AABB_INVALID);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("slide_options", &tests);
    tcase_add_loop_test(tests, a_slide_follows_its_options, 0, ROWS(cases));
    tcase_add_loop_test(tests, the_way_up_is_the_same_at_any_tick_rate, 0, ROWS(slopes));
    tcase_add_loop_test(tests, a_snap_keeps_a_walker_on_the_way_down, 0, ROWS(slopes));
    tcase_add_test(tests, a_tread_keeps_a_walker_off_a_cliff);
    tcase_add_test(tests, the_longest_move_costs_only_its_ledges_and_can_be_interrupted);
    tcase_add_test(tests, rounding_does_not_send_a_walker_between_two_ledges_forever);
    tcase_add_loop_test(tests, bad_options_are_refused, 0, ROWS(bad_options));
    tcase_add_test(tests, no_slide_takes_an_interpolation);
    return suite;
}
