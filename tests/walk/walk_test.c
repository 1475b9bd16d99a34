/* A short walk on a level that has some of everything, and that its rules notice each fault. */
#include "tests/core/small_set.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"
#include "tests/walk/rules.h"
#include "tests/walk/walk.h"

enum {
    PLOTS_A_SIDE = 6,
    BOXES_MAX = PLOTS_A_SIDE * PLOTS_A_SIDE * 10,
    TICKS = 600
};

static const double plot_side = 3.3;
static const size_t rates[] = {20, 60, 128};

typedef struct builder {
    rng random;
    aabb_vec corner; /* of the plot */
    aabb_box boxes[BOXES_MAX];
    size_t count;
} builder;

/* Faces that should meet are sums of their own, and so often miss by a bit. */
static void add_box(builder *level, aabb_box box) {
    level->boxes[level->count++] = aabb_box_translate(box, level->corner);
}

/* From gentle stairs to a cliff of ledges that no tread may climb. */
static void add_stairs(builder *level) {
    double run = 0.1 * (1 + rng_below(&level->random, 4));
    double rise = 0.1 * (1 + rng_below(&level->random, 5));
    for (int i = 0; i < 8; i++) {
        add_box(level, span(i * run, plot_side, i * rise, (i + 1) * rise, 0, plot_side));
    }
}

/* Two walls, one of them flat, under a roof. */
static void add_shed(builder *level) {
    add_box(level, span(0, 0, 0, 2.4, 0, plot_side));
    add_box(level, span(0, plot_side, 0, 2.4, 0, 0.2));
    add_box(level, span(0, plot_side, 2.4, 2.5, 0, plot_side));
}

static void build_level(builder *level) {
    for (int column = 0; column < PLOTS_A_SIDE; column++) {
        for (int row = 0; row < PLOTS_A_SIDE; row++) {
            double ground = 0.2 * rng_below(&level->random, 3);
            level->corner = aabb_vec_of(column * plot_side, ground, row * plot_side);
            add_box(level, span(0, plot_side, -ground, 0, 0, plot_side));
            uint32_t kind = rng_below(&level->random, 5);
            if (kind == 0) {
                add_stairs(level);
            } else if (kind <= 2) {
                add_shed(level);
            }
        }
    }
}

START_TEST(characters_keep_the_rules_among_lifts_and_doors) {
    builder level = {.random = {1}};
    build_level(&level);
    small_set set = small_set_of(level.boxes, level.count, false);
    walk_counts counts = walk_run(&(walk_plan){.boxes = level.boxes,
                                               .box_count = level.count,
                                               .level = set.version,
                                               .height = 1.75,
                                               .ticks = TICKS,
                                               .ticks_a_second = rates[_i],
                                               .seed = 1});
    walk_require_every_event(&counts);
    small_set_free(&set);
}
END_TEST

/* A flat floor, with a kerb, a flat wall that is too high to step over, and a flat roof. */
static const aabb_box yard[] = {
    SPAN(-20, 20, 0, 0, -9, 9),
    SPAN(-6, -5.5, 0, 0.5, -9, 9),
    SPAN(5, 5, 0, 0.75, -9, 9),
    SPAN(-2, 2, 3, 3, -9, 9),
};

static aabb_box player_at(double x, double y) {
    return span(x, x + 1, y, y + 2, 0, 1);
}

static const struct {
    double start[2], by[2], end[2];
    const char *fault;
} slides[] = {
    {{0, 0}, {8, -1}, {4, 0}, NULL},
    {{-4, 0}, {-4, -1}, {-8, 0}, NULL},
    {{0, 0}, {0, 5}, {0, 1}, NULL},
    {{0, 0}, {8, -1}, {4.001, 0}, "slid into a wall"},
    {{0, 0}, {8, -1}, {8, 0}, "slid through a floor or a wall"},
    {{0, 0}, {0, 5}, {0, 5}, "slid through a floor or a wall"},
    {{9, 1}, {0, -5}, {9, -4}, "slid through a floor or a wall"},
    {{-4, 0.1}, {-4, -0.1}, {-8, 0}, "slid through a floor or a wall"},
    {{0, 0}, {8, -1}, {3.99, 0}, "was held back by nothing"},
    {{9, 1}, {0, -5}, {9, 0.5}, "was held back by nothing"},
    {{-6, 0.5}, {2, 0}, {-4, 0.5}, "was not snapped to a floor"},
};

START_TEST(the_rules_notice_a_wrong_slide) {
    solids *world = solids_new(yard, sizeof yard / sizeof *yard, 2);
    judged_slide slide = {.start = player_at(slides[_i].start[0], slides[_i].start[1]),
                          .end = player_at(slides[_i].end[0], slides[_i].end[1]),
                          .by = {{slides[_i].by[0], slides[_i].by[1], 0}},
                          .step = 0.5,
                          .tread = 0.25,
                          .snap = 1};
    ck_assert_pstr_eq(rules_judge_slide(world, &slide), slides[_i].fault);
    solids_free(world);
}
END_TEST

#define DOOR(x) SPAN(x, x, 0, 2, 0, 1)
#define LIFT(y) SPAN(9, 10, y, y, 0, 1)

static const struct {
    double start[2], end[2];
    aabb_box pusher_start, pusher_end;
    const char *fault;
} pushes[] = {
    {{3, 0}, {4, 0}, DOOR(2), DOOR(4), NULL},
    {{9, 2}, {9, 1}, LIFT(2), LIFT(1), NULL},
    {{3, 0}, {3, 0}, DOOR(2), DOOR(3.5), "was pushed into a wall"},
    {{3, 0}, {4.5, 0}, DOOR(2), DOOR(4.5), "was pushed into a wall"},
    {{3, 0}, {6, 0}, DOOR(2), DOOR(6), "was pushed through a floor or a wall"},
    {{3, 0}, {3, 0}, DOOR(2), DOOR(4.5), "was passed through by a pusher"},
    {{9, 2}, {9, 2}, LIFT(2), LIFT(1), "was dropped by a lift"},
};

START_TEST(the_rules_notice_a_wrong_push) {
    solids *world = solids_new(yard, sizeof yard / sizeof *yard, 2);
    judged_push push = {player_at(pushes[_i].start[0], pushes[_i].start[1]),
                        player_at(pushes[_i].end[0], pushes[_i].end[1]), pushes[_i].pusher_start,
                        pushes[_i].pusher_end};
    ck_assert_pstr_eq(rules_judge_push(world, &push), pushes[_i].fault);
    solids_free(world);
}
END_TEST

START_TEST(the_rules_notice_a_wrong_spawn) {
    solids *world = solids_new(yard, sizeof yard / sizeof *yard, 2);
    ck_assert_pstr_eq(rules_judge_spawn(world, player_at(4, 0)), NULL);
    ck_assert_pstr_eq(rules_judge_spawn(world, player_at(4.5, 0)), "was spawned in a wall");
    ck_assert_pstr_eq(rules_judge_spawn(world, player_at(4, 0.01)), "was spawned in the air");
    solids_free(world);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("walk", &tests);
    tcase_add_loop_test(tests, characters_keep_the_rules_among_lifts_and_doors, 0,
                        sizeof rates / sizeof *rates);
    tcase_add_loop_test(tests, the_rules_notice_a_wrong_slide, 0, sizeof slides / sizeof *slides);
    tcase_add_loop_test(tests, the_rules_notice_a_wrong_push, 0, sizeof pushes / sizeof *pushes);
    tcase_add_test(tests, the_rules_notice_a_wrong_spawn);
    return suite;
}
