/* The rules of movement.h, case by case. */
#include "tests/core/small_set.h"
#include "tests/support/suite.h"

#include <aabb/movement.h>

#define ROWS(table) ((int)(sizeof(table) / sizeof *(table)))

/* A power of two, so that the cases' arithmetic is exact. */
#define SKIN 0x1p-10
#define UNIT SPAN(0, 1, 0, 1, 0, 1)
#define FLOOR SPAN(-9, 9, -1, 0, -9, 9)
#define WALL(x0, x1) SPAN(x0, x1, -9, 9, -9, 9)
#define LEDGE(x0, x1, top) SPAN(x0, x1, 0, top, -9, 9)

/* Such as "-x". */
static void append_normal(char *text, aabb_vec normal) {
    text += strlen(text);
    for (int axis = 0; axis < 3; axis++) {
        if (normal.axis[axis] != 0) {
            *text++ = normal.axis[axis] == 1 ? '+' : '-';
            *text++ = "xyz"[axis];
        }
    }
    *text = '\0';
}

/* One box, and the unit cube moving. */

static const struct {
    const char *rule;
    aabb_box box;
    double by[3];
    const char *normal; /* empty if it does not block */
    double t, moment;
} contacts[] = {
    {"along a floor", FLOOR, {2, 0, 0}, "", 0, 0},
    {"off a floor", FLOOR, {0, 1, 0}, "", 0, 0},
    {"into a floor", FLOOR, {0, -1, 0}, "+y", 0, 0},
    {"standing still", FLOOR, {0, -0.0, 0}, "", 0, 0},
    {"however short", FLOOR, {0, -5e-324, 0}, "+y", 0, 0},
    {"ending in touch", WALL(3, 4), {2, 0, 0}, "", 0, 0},
    {"ending within the skin", WALL(2 - SKIN, 4), {1, 0, 0}, "-x", 1 - SKIN, 1 - SKIN},
    {"from a skin past", WALL(1 - SKIN, 4), {1e-9, 0, 0}, "-x", 0, 0},
    {"backwards", WALL(-4, -1), {-4, 0, 0}, "+x", 0.25, 0.25},
    {"grazing by a skin", SPAN(2, 3, -1, SKIN, 0, 1), {4, 0, 0}, "", 0, 0},
    {"grazing by more", SPAN(2, 3, -1, 2 * SKIN, 0, 1), {4, 0, 0}, "-x", 0.25, 0.25},
    {"a flat box", WALL(2, 2), {4, 0, 0}, "-x", 0.25, 0.25},
    {"a point", SPAN(2, 2, 0.5, 0.5, 0.5, 0.5), {4, 0, 0}, "-x", 0.25, 0.25},
    {"any speed", WALL(2, 2), {0x1p49, 0, 0}, "-x", 0x1p-49, 0x1p-49},
    {"leaving a flat box", WALL(0, 0), {4, 0, 0}, "", 0, 0},
    /* Edges */
    {"the last axis", SPAN(1, 2, -1, 0, 0, 1), {1, -0.5, 0}, "+y", 0, 2 * SKIN},
    {"x wins a tie", SPAN(2, 3, 2, 3, 2, 3), {2, 2, 2}, "-x", 0.5, 0.5 + SKIN / 2},
    {"then y", SPAN(0, 1, 2, 3, 2, 3), {0, 2, 2}, "-y", 0.5, 0.5 + SKIN / 2},
    {"not past the skin", SPAN(1, 2, -1, 0, 0, 1), {1, -SKIN, 0}, "", 0, 0},
    {"brushing a corner", SPAN(2, 3, -1, 1, 0, 1), {2, 2, 0}, "", 0, 0},
    /* From within */
    {"out", WALL(0.75, 5), {-1, 0, 0}, "", 0, 0},
    {"along", WALL(0.75, 5), {0, 3, 3}, "", 0, 0},
    {"further in", WALL(0.75, 5), {1, 3, 0}, "-x", 0, 0},
    {"on through a flat box", WALL(0.25, 0.25), {-1, 0, 0}, "+x", 0, 0},
    {"out by either face", SPAN(0.75, 5, 0.75, 5, -9, 9), {1, -1, 0}, "", 0, 0},
    {"in by both", SPAN(0.75, 5, 0.75, 5, -9, 9), {1, 1, 0}, "-x", 0, 0},
    {"out of its twin", UNIT, {1, 1, 1}, "", 0, 0},
};

START_TEST(a_box_blocks_by_the_rules) {
    const double *by = contacts[_i].by;
    aabb_mover mover = {.box = UNIT, .by = {{by[0], by[1], by[2]}}, .skin = SKIN};
    aabb_contact found = {0};
    char normal[8] = "";
    bool blocks = aabb_mover_contact(&mover, contacts[_i].box, &found);
    append_normal(normal, found.normal);
    ck_assert_msg(blocks == (*normal != '\0') && strcmp(normal, contacts[_i].normal) == 0 &&
                      found.t == contacts[_i].t && !signbit(found.t) &&
                      found.moment == contacts[_i].moment,
                  "%s: '%s' at %g, moment %g", contacts[_i].rule, normal, found.t, found.moment);
}
END_TEST

/* Slides. Each is run with its boxes' ids in both orders. */

typedef struct slide_case {
    const char *rule;
    size_t count;
    aabb_box boxes[4];
    double by[3];
    double end[3]; /* the unit cube's min */
    const char *normals;
} slide_case;

static aabb_slide slide_among(const aabb_box *boxes, size_t count, bool reversed,
                              const aabb_mover *mover, aabb_vec step) {
    small_set level = small_set_of(boxes, count, reversed);
    aabb_scope scope = {.versions = &level.version, .version_count = 1};
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide(&scope, mover, step, &slide), AABB_OK);
    small_set_free(&level);
    return slide;
}

static void check_slide(const slide_case *row, double skin, aabb_vec step) {
    aabb_mover mover = {.box = UNIT, .by = {{row->by[0], row->by[1], row->by[2]}}, .skin = skin};
    aabb_box end =
        aabb_box_translate(mover.box, (aabb_vec){{row->end[0], row->end[1], row->end[2]}});
    for (int reversed = 0; reversed < 2; reversed++) {
        aabb_slide slide = slide_among(row->boxes, row->count, reversed, &mover, step);
        char normals[24] = "";
        for (size_t i = 0; i < slide.stop_count; i++) {
            append_normal(normals, slide.stop[i].normal);
        }
        ck_assert_msg(aabb_box_equals(slide.box, end) && strcmp(normals, row->normals) == 0,
                      "%s, skin %g: at %.17g %.17g %.17g after '%s'", row->rule, skin,
                      slide.box.min.x, slide.box.min.y, slide.box.min.z, normals);
    }
}

static const slide_case slides[] = {
    {"free", 1, {FLOOR}, {2, 1, -3}, {2, 1, -3}, ""},
    {"along a wall", 1, {WALL(2, 3)}, {4, 0, 2}, {1, 0, 2}, "-x"},
    {"in order", 3, {FLOOR, WALL(4, 5), SPAN(-9, 9, 0, 9, 2, 2)}, {8, -1, 8}, {3, 0, 1}, "+y-z-x"},
    {"x wins a tie", 2, {FLOOR, WALL(1, 2)}, {1, -1, 1}, {0, 0, 1}, "-x+y"},
    {"a floor's seam",
     2,
     {SPAN(0, 1, -1, 0, 0, 1), SPAN(1, 2, -1, 0, 0, 1)},
     {1, -0.5, 0},
     {1, 0, 0},
     "+y"},
    {"a steep fall on a seam",
     2,
     {SPAN(0, 1, -1, 0, 0, 1), SPAN(1, 2, -1, 0, 0, 1)},
     {1, -8, 0},
     {1, 0, 0},
     "+y"},
    {"landing on a seam",
     2,
     {SPAN(0, 2, -2, -1, 0, 1), SPAN(2, 4, -2, -1, 0, 1)},
     {2, -2, 0},
     {2, -1, 0},
     "+y"},
    {"a wall's seam",
     2,
     {SPAN(0, 1, 0, 1, 1, 2), SPAN(1, 2, 0, 1, 1, 2)},
     {1, 0, 1},
     {1, 0, 0},
     "-z"},
    {"into a gap that just fits",
     2,
     {SPAN(2, 9, 0, 1, 1, 2), SPAN(2, 9, 0, 1, -1, 0)},
     {4, 0, 0},
     {4, 0, 0},
     ""},
    {"never pushed back", 1, {WALL(1 - SKIN, 2)}, {1, 0, 1}, {0, 0, 1}, "-x"},
    {"along a box that it is in", 1, {WALL(0.75, 5)}, {1, 0, 1}, {0, 0, 1}, "-x"},
    {"out of one box, into another",
     2,
     {WALL(0.75, 5), WALL(-3, -2)},
     {-4, 0, 0},
     {-2, 0, 0},
     "+x"},
};

START_TEST(a_slide_drops_each_blocked_axis) {
    static const double skins[] = {AABB_DEFAULT_SKIN, SKIN, 0};
    for (int i = 0; i < ROWS(skins); i++) {
        check_slide(&slides[_i], skins[i], aabb_vec_of(0, 0, 0));
    }
}
END_TEST

/* With a step of 0.5. */
static const slide_case steps[] = {
    {"onto a ledge", 2, {FLOOR, LEDGE(2, 9, 0.25)}, {2, -1, 0}, {2, 0.25, 0}, "+y"},
    {"without gravity", 2, {FLOOR, LEDGE(2, 9, 0.25)}, {2, 0, 0}, {2, 0.25, 0}, "+y"},
    {"a step and a skin",
     2,
     {FLOOR, LEDGE(2, 9, 0.5 + SKIN)},
     {2, -1, 0},
     {2, 0.5 + SKIN, 0},
     "+y"},
    {"too high", 2, {FLOOR, LEDGE(2, 9, 0.5 + 2 * SKIN)}, {2, -1, 0}, {1, 0, 0}, "+y-x"},
    {"rising", 2, {FLOOR, LEDGE(2, 9, 0.5)}, {2, 0.125, 0}, {1, 0.125, 0}, "-x"},
    {"a skin above the floor",
     2,
     {SPAN(-9, 9, -1, -SKIN, -9, 9), LEDGE(2, 9, 0.25)},
     {2, 0, 0},
     {2, 0.25, 0},
     "+y"},
    {"in the air",
     2,
     {SPAN(-9, 9, -1, -2 * SKIN, -9, 9), LEDGE(2, 9, 0.25)},
     {2, 0, 0},
     {1, 0, 0},
     "-x"},
    {"over and down", 2, {FLOOR, LEDGE(2, 2, 0.25)}, {4, -1, 0}, {4, 0, 0}, "+y"},
    {"over and into a pit",
     2,
     {SPAN(-9, 2, -1, 0, -9, 9), LEDGE(2, 2, 0.25)},
     {4, -1, 0},
     {4, -1, 0},
     ""},
    {"two ledges within reach",
     3,
     {FLOOR, LEDGE(2, 9, 0.25), LEDGE(3, 9, 0.5)},
     {4, -1, 0},
     {4, 0.5, 0},
     "+y"},
    {"once a call", 3, {FLOOR, LEDGE(2, 9, 0.5), LEDGE(3, 9, 1)}, {4, -1, 0}, {2, 0.5, 0}, "-x+y"},
    {"under a low lintel",
     3,
     {FLOOR, LEDGE(2, 9, 0.25), SPAN(2, 9, 1.25, 2, -9, 9)},
     {2, -1, 0},
     {2, 0.25, 0},
     "+y"},
    {"no headroom",
     3,
     {FLOOR, LEDGE(2, 9, 0.25), SPAN(-9, 9, 1.125, 2, -9, 9)},
     {2, -1, 0},
     {1, 0, 0},
     "+y-x"},
    {"the lower gets further",
     4,
     {FLOOR, LEDGE(2, 9, 0.25), LEDGE(6, 9, 0.5), SPAN(3, 9, 1.25, 2, -9, 9)},
     {8, -1, 0},
     {5, 0.25, 0},
     "-x+y"},
    {"a wall of low bricks",
     3,
     {FLOOR, LEDGE(2, 9, 0.25), SPAN(2, 9, 0.25, 9, -9, 9)},
     {2, -1, 0},
     {1, 0, 0},
     "+y-x"},
    {"beside a wall",
     3,
     {FLOOR, LEDGE(2, 9, 0.25), SPAN(-9, 9, 0, 9, 1, 2)},
     {2, -1, 1},
     {2, 0.25, 0},
     "-z+y"},
};

START_TEST(a_step_climbs_the_lowest_ledge_that_gets_furthest) {
    check_slide(&steps[_i], SKIN, aabb_vec_of(0, 0.5, 0));
}
END_TEST

START_TEST(any_direction_may_be_up) {
    static const slide_case down_is_up = {
        "z down",      2,   {SPAN(-9, 9, -9, 9, 1, 2), SPAN(2, 9, -9, 9, 0.75, 1)}, {2, 0, 1},
        {2, 0, -0.25}, "-z"};
    check_slide(&down_is_up, SKIN, aabb_vec_of(0, 0, -0.5));
}
END_TEST

/* Rounding */

static aabb_box slid(const aabb_box *boxes, size_t count, bool reversed, aabb_box box,
                     aabb_vec by) {
    aabb_mover mover = {.box = box, .by = by, .skin = AABB_DEFAULT_SKIN};
    return slide_among(boxes, count, reversed, &mover, aabb_vec_of(0, 0, 0)).box;
}

START_TEST(a_mover_rounded_into_a_wall_stays_there) {
    const aabb_box wall = SPAN(1, 2, 0, 3, 0, 3);
    aabb_box box = aabb_box_from_half_extent(aabb_vec_of(2.3, 1, 1), aabb_vec_of(0.3, 0.3, 0.3));
    ck_assert_double_lt(box.min.x, wall.max.x);
    aabb_mover mover = {.box = box, .by = {{-0.5, 0, 0}}, .skin = AABB_DEFAULT_SKIN};
    for (int tick = 0; tick < 100; tick++) {
        aabb_contact found;
        ck_assert(aabb_mover_contact(&mover, wall, &found) && found.t == 0);
        mover.box = slid(&wall, 1, false, mover.box, mover.by);
        ck_assert(aabb_box_equals(mover.box, box));
    }
}
END_TEST

START_TEST(the_nearer_face_wins_when_the_distances_round_alike) {
    const aabb_box walls[] = {WALL(0.3, 1), WALL(0.1 + 0.2, 1), WALL(-1, -0.3),
                              WALL(-1, -0.1 - 0.2)};
    aabb_vec by = {{200, 0, 0}};
    ck_assert_double_eq(slid(walls, 2, _i, span(-101, -100, 0, 1, 0, 1), by).max.x, 0.3);
    by.x = -200;
    ck_assert_double_eq(slid(walls + 2, 2, _i, span(100, 101, 0, 1, 0, 1), by).min.x, -0.3);
}
END_TEST

START_TEST(a_mover_that_meets_three_faces_at_once_stops_exactly_on_each) {
    for (int tenths = 11; tenths < 60; tenths++) {
        double at = tenths * 0.1;
        const aabb_box corner[] = {WALL(at, 9), SPAN(-9, 9, at, 9, -9, 9),
                                   SPAN(-9, 9, -9, 9, at, 9)};
        aabb_vec end =
            slid(corner, 3, false, span(0, 0.3, 0, 0.3, 0, 0.3), aabb_vec_of(6.1, 6.1, 6.1)).max;
        ck_assert_msg(end.x == at && end.y == at && end.z == at, "%.17g: %.17g %.17g %.17g", at,
                      end.x, end.y, end.z);
    }
}
END_TEST

/* Arguments and scopes */

START_TEST(a_bad_mover_or_step_is_refused) {
    const aabb_mover bad[] = {
        {.box = UNIT, .skin = 0.5}, {.box = UNIT, .skin = -1},
        {.box = UNIT, .skin = NAN}, {.box = SPAN(0, 1, 0, 0, 0, 1)},
        {.box = aabb_box_empty()},  {.box = UNIT, .by = {{0, INFINITY, 0}}},
    };
    const aabb_scope nothing = {0};
    aabb_hits hits = {0};
    aabb_slide slide;
    for (int i = 0; i < ROWS(bad); i++) {
        ck_assert_int_eq(aabb_query_sweep(&nothing, &bad[i], 1, &hits), AABB_INVALID);
        ck_assert_int_eq(aabb_visit_sweep(&nothing, &bad[i], NULL, NULL), AABB_INVALID);
        ck_assert_int_eq(aabb_query_slide(&nothing, &bad[i], aabb_vec_of(0, 0, 0), &slide),
                         AABB_INVALID);
    }
    const aabb_mover good = {.box = UNIT};
    ck_assert_int_eq(aabb_query_slide(&nothing, &good, aabb_vec_of(0, 1, 0), &slide), AABB_OK);
    ck_assert_int_eq(aabb_query_slide(&nothing, &good, aabb_vec_of(0, 1, 1), &slide), AABB_INVALID);
}
END_TEST

static aabb_slide slide_in(const aabb_scope *scope, const aabb_mover *mover) {
    aabb_slide slide;
    ck_assert_int_eq(aabb_query_slide(scope, mover, aabb_vec_of(0, 0.5, 0), &slide), AABB_OK);
    return slide;
}

START_TEST(a_slide_keeps_to_its_scope) {
    small_set match = small_set_of((aabb_box[]){LEDGE(2, 9, 0.25), WALL(4, 5)}, 2, false);
    small_set level = small_set_of((aabb_box[]){FLOOR}, 1, false);
    const aabb_version *both[] = {match.version, level.version};
    aabb_scope scope = {.versions = both, .version_count = 1};
    aabb_mover mover = {.box = UNIT, .by = {{6, 0, 0}}, .skin = SKIN};
    ck_assert_double_eq(slide_in(&scope, &mover).box.min.x, 1); /* no floor to step from */
    scope.version_count = 2;
    ck_assert_double_eq(slide_in(&scope, &mover).box.min.x, 3);

    const aabb_text wall = aabb_text_of("000000001");
    mover.self = aabb_version_find(match.version, wall);
    ck_assert_double_eq(slide_in(&scope, &mover).box.min.x, 6);
    mover.self = NULL;
    scope.exclude = &wall;
    scope.exclude_count = 1;
    ck_assert_double_eq(slide_in(&scope, &mover).box.min.x, 6);

    mover.by = aabb_vec_of(0, -1, 0);
    ck_assert_uint_eq(slide_in(&scope, &mover).stop[0].source, 1);
    scope.masked = true;
    scope.mask = 2;
    ck_assert_double_eq(slide_in(&scope, &mover).box.min.y, -1);
    small_set_free(&match);
    small_set_free(&level);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("movement", &tests);
    tcase_add_loop_test(tests, a_box_blocks_by_the_rules, 0, ROWS(contacts));
    tcase_add_loop_test(tests, a_slide_drops_each_blocked_axis, 0, ROWS(slides));
    tcase_add_loop_test(tests, a_step_climbs_the_lowest_ledge_that_gets_furthest, 0, ROWS(steps));
    tcase_add_test(tests, any_direction_may_be_up);
    tcase_add_test(tests, a_mover_rounded_into_a_wall_stays_there);
    tcase_add_loop_test(tests, the_nearer_face_wins_when_the_distances_round_alike, 0, 2);
    tcase_add_test(tests, a_mover_that_meets_three_faces_at_once_stops_exactly_on_each);
    tcase_add_test(tests, a_bad_mover_or_step_is_refused);
    tcase_add_test(tests, a_slide_keeps_to_its_scope);
    return suite;
}
