/* Walkers on generated tile floors. WALK_TICKS sets the length of every walk. */
#include "tests/core/walker.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static long ticks_a_walk(void) {
    const char *chosen = getenv("WALK_TICKS");
    return chosen ? strtol(chosen, NULL, 10) : 2000;
}

/* Shuffles the boxes, which renames them. */
static void load_level(walk_setup *place, aabb_box *boxes, size_t count, rng *random) {
    place->level = small_set_of(boxes, count, false);
    for (size_t i = count; i > 1; i--) {
        size_t other = rng_below(random, (uint32_t)i);
        aabb_box moved = boxes[i - 1];
        boxes[i - 1] = boxes[other];
        boxes[other] = moved;
    }
    place->renamed = small_set_of(boxes, count, false);
}

static void free_level(walk_setup *place) {
    small_set_free(&place->level);
    small_set_free(&place->renamed);
}

/* Tile floors. Each face is a sum of its own, so those that should meet often miss by a bit. */

enum {
    TILES_A_SIDE = 24,
    PROPS = 40,
    BRICKS_MAX = 6,
    BOXES_MAX = TILES_A_SIDE * TILES_A_SIDE + PROPS * BRICKS_MAX + 1,
    WALKERS = 2,
};

static const double origins[] = {0, -4.1, 5e6, -5e6 + 0.1};
static const double tile_sides[] = {0.1, 0.3, 0.7, 1.1};

enum {
    ORIGINS = sizeof origins / sizeof *origins,
    FLOORS = ORIGINS * (sizeof tile_sides / sizeof *tile_sides),
};

typedef struct builder {
    double origin, tile;
    rng random;
    aabb_box boxes[BOXES_MAX];
    size_t count;
} builder;

static double tenths(builder *level, uint32_t least, uint32_t most) {
    return 0.1 * (least + rng_below(&level->random, most - least + 1));
}

static void add_box(builder *level, aabb_vec offset, aabb_vec size) {
    aabb_box *box = &level->boxes[level->count++];
    for (int axis = 0; axis < 3; axis++) {
        box->min.axis[axis] = level->origin + offset.axis[axis];
        box->max.axis[axis] = box->min.axis[axis] + size.axis[axis];
    }
}

/* Some tiles are flat. Their tops are all at 0.3, give or take rounding. */
static void add_floor(builder *level) {
    for (int column = 0; column < TILES_A_SIDE; column++) {
        for (int row = 0; row < TILES_A_SIDE; row++) {
            double thickness = tenths(level, 0, 3);
            add_box(level, aabb_vec_of(column * level->tile, 0.3 - thickness, row * level->tile),
                    aabb_vec_of(level->tile, thickness, level->tile));
        }
    }
}

/* A row of bricks, perhaps flat ones: a kerb, a wall, a beam overhead or a stair. */
static void add_prop(builder *level) {
    int along = 2 * (int)rng_below(&level->random, 2);
    aabb_vec at = {{0, 0.3, 0}};
    at.x = rng_below(&level->random, TILES_A_SIDE) * level->tile;
    at.z = rng_below(&level->random, TILES_A_SIDE) * level->tile;
    at.y += rng_below(&level->random, 6) == 0 ? tenths(level, 17, 22) : 0;
    aabb_vec size = {{level->tile, tenths(level, 1, 8), level->tile}};
    size.axis[2 - along] *= rng_below(&level->random, 3);
    double riser = tenths(level, 0, 2);
    for (uint32_t bricks = 1 + rng_below(&level->random, BRICKS_MAX); bricks > 0; bricks--) {
        add_box(level, at, size);
        at.axis[along] += level->tile;
        size.y += riser;
    }
}

/* A player starts in the air, below a flat roof. */
static walk_counts walk_on_tiles(int floor, int props) {
    builder level = {origins[floor % ORIGINS], tile_sides[floor / ORIGINS],
                     .random = {(uint64_t)floor}};
    double side = TILES_A_SIDE * level.tile;
    add_floor(&level);
    add_box(&level, aabb_vec_of(0, 7, 0), aabb_vec_of(side, 0, side));
    for (int i = 0; i < props; i++) {
        add_prop(&level);
    }
    walk_setup place = {.player_size = {{0.6, 1.8, 0.6}}, .step = 0.5, .grid = 0.1};
    load_level(&place, level.boxes, level.count, &level.random);
    walk_counts counts = {0};
    for (int i = 0; i < WALKERS; i++) {
        double across = level.origin + side * (i + 1) / (WALKERS + 1);
        ck_assert(walker_run(&place,
                             aabb_vec_of(across, level.origin + (props ? 5.3 : 1.2), across),
                             ticks_a_walk(), &level.random, &counts));
    }
    free_level(&place);
    return counts;
}

START_TEST(nothing_on_a_bare_floor_stops_or_lifts_a_walker) {
    walk_counts counts = walk_on_tiles(_i, 0);
    ck_assert_int_eq(counts.wall_stops, 0);
    ck_assert_int_eq(counts.climbs, 0);
    ck_assert_int_gt(counts.grounded, counts.ticks / 4);
    ck_assert_int_gt(counts.pen_stops, 0);
}
END_TEST

START_TEST(walkers_keep_the_rules_among_walls_and_stairs) {
    walk_counts counts = walk_on_tiles(_i, PROPS);
    ck_assert_int_gt(counts.grounded, counts.ticks / 4);
    ck_assert_int_gt(counts.climbs, 0);
    ck_assert_int_gt(counts.wall_stops, 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("walker", &tests);
    tcase_add_loop_test(tests, nothing_on_a_bare_floor_stops_or_lifts_a_walker, 0, FLOORS);
    tcase_add_loop_test(tests, walkers_keep_the_rules_among_walls_and_stairs, 0, FLOORS);
    return suite;
}
