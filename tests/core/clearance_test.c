/* The measure against plain searches for the least distance, and the queries against the measure of
 * every box. */
#include "core/memory/memory.h"
#include "tests/core/narrow.h"
#include "tests/core/small_set.h"
#include "tests/core/trial.h"
#include "tests/support/failing_memory.h"

#include <aabb/interpolation.h>
#include <aabb/rows.h>

#include <stdlib.h>

/* In whole numbers */

typedef struct ratio {
    int64_t over, under;
} ratio;

static int64_t ratio_compare(ratio a, ratio b) {
    return a.over * b.under - b.over * a.under;
}

static double ratio_value(ratio self) {
    return (double)self.over / (double)self.under;
}

typedef struct exact_search {
    aabb_box a, b;
    aabb_vec by;
    ratio t, square;
} exact_search;

static void try_moment(exact_search *self, ratio t) {
    if (t.under == 0 || t.over < 0 || t.over > t.under) {
        return;
    }
    ratio square = {0, t.under * t.under};
    for (int i = 0; i < 3; i++) {
        double shift = self->by.axis[i] * (double)t.over;
        double ahead = (self->b.min.axis[i] - self->a.max.axis[i]) * (double)t.under - shift;
        double behind = (self->a.min.axis[i] - self->b.max.axis[i]) * (double)t.under + shift;
        int64_t gap = (int64_t)fmax(0, fmax(ahead, behind));
        square.over += gap * gap;
    }
    int64_t order = ratio_compare(square, self->square);
    if (order < 0 || (order == 0 && ratio_compare(t, self->t) < 0)) {
        self->t = t;
        self->square = square;
    }
}

/* The earliest least is at an end of the move, or at the vertex of the parabola of some choice of a
 * face, or none, on each axis. A choice of one face gives the moment at which it is level. */
static aabb_clearance exact_clearance(aabb_box a, aabb_vec by, aabb_box b) {
    exact_search self = {a, b, by, {0, 1}, {INT32_MAX, 1}};
    try_moment(&self, (ratio){0, 1});
    try_moment(&self, (ratio){1, 1});
    for (int choice = 0; choice < 27; choice++) {
        ratio vertex = {0, 0};
        for (int i = 0, rest = choice; i < 3; i++, rest /= 3) {
            double speed = rest % 3 ? by.axis[i] : 0;
            double way =
                rest % 3 == 1 ? b.min.axis[i] - a.max.axis[i] : b.max.axis[i] - a.min.axis[i];
            vertex.over += (int64_t)(speed * way);
            vertex.under += (int64_t)(speed * speed);
        }
        try_moment(&self, vertex);
    }
    return (aabb_clearance){sqrt(ratio_value(self.square)), ratio_value(self.t)};
}

/* Often along one axis or two, and of any length from a hair's to the scene's. */
static aabb_vec random_move(const scene *place, rng *random) {
    static const double scales[] = {1, 1, 1, 0.25, 0.1, 1e-9, 1e-200};
    const double reach = fmin(place->side, AABB_COORDINATE_MAX);
    const double scale = scales[rng_below(random, 7)];
    aabb_vec by;
    for (int i = 0; i < 3; i++) {
        double own_scale = rng_below(random, 8) ? scale : scales[rng_below(random, 7)];
        double way = rng_below(random, 4) ? rng_between(random, -reach, reach) * own_scale : 0;
        by.axis[i] = place->grid > 0 ? round(way / place->grid) * place->grid : way;
    }
    return by;
}

START_TEST(on_a_grid_both_numbers_are_the_exact_ones_rounded) {
    const scene *place = &SCENES[1];
    rng random = {1};
    int met = 0;
    int passed = 0;
    for (int i = 0; i < 40000; i++) {
        aabb_box a = scene_box(place, &random, 1);
        aabb_box b = scene_box(place, &random, 2);
        aabb_vec by = random_move(place, &random);
        aabb_clearance found = aabb_box_clearance(a, by, b);
        aabb_clearance exact = exact_clearance(a, by, b);
        if (found.distance != exact.distance || found.t != exact.t || signbit(found.t)) {
            ck_abort_msg("case %d: %.17g at %.17g, not %.17g at %.17g", i, found.distance, found.t,
                         exact.distance, exact.t);
        }
        met += exact.distance == 0 && exact.t > 0;
        passed += exact.distance > 0 && exact.t > 0 && exact.t < 1;
    }
    ck_assert(met > 200 && passed > 5000);
}
END_TEST

/* Anywhere */

static double distance_at(aabb_box a, aabb_vec by, aabb_box b, double t) {
    double square = 0;
    for (int i = 0; i < 3; i++) {
        double gap = fmax(0, fmax(b.min.axis[i] - a.max.axis[i] - t * by.axis[i],
                                  a.min.axis[i] - b.max.axis[i] + t * by.axis[i]));
        square += gap * gap;
    }
    return sqrt(square);
}

/* By ternary search, since the distance is convex. */
static double least_distance(aabb_box a, aabb_vec by, aabb_box b) {
    double from = 0;
    double to = 1;
    for (int i = 0; i < 90; i++) {
        double third = (to - from) / 3;
        if (distance_at(a, by, b, from + third) <= distance_at(a, by, b, to - third)) {
            to -= third;
        } else {
            from += third;
        }
    }
    return distance_at(a, by, b, from);
}

START_TEST(elsewhere_they_are_exact_to_rounding_and_at_rest_exact) {
    const scene *place = &SCENES[_i];
    rng random = {(uint64_t)_i};
    for (int i = 0; i < 600; i++) {
        aabb_box a = scene_box(place, &random, 1);
        aabb_box b = scene_box(place, &random, 3);
        aabb_vec by = random_move(place, &random);
        aabb_clearance found = aabb_box_clearance(a, by, b);
        aabb_clearance resting = aabb_box_clearance(a, aabb_vec_of(0, -0.0, 0), b);
        double error = place->side * 1e-13 + (found.t == 1 ? fabs(place->origin) * 3e-16 : 0);
        if (!(fabs(found.distance - least_distance(a, by, b)) <= error) ||
            !(fabs(found.distance - distance_at(a, by, b, found.t)) <= error) || found.t < 0 ||
            found.t > 1 || resting.distance != distance_at(a, by, b, 0) || resting.t != 0) {
            ck_abort_msg("case %d: %.17g at %.17g", i, found.distance, found.t);
        }
    }
}
END_TEST

START_TEST(decimals_leave_plateaus_and_touches_exact) {
    const aabb_box body = span(0, 0.1, 0.3, 0.7, 0, 0.1);
    /* Over a floor, askew, from its edge on. */
    aabb_clearance over =
        aabb_box_clearance(body, aabb_vec_of(0.7, 0, 0.9), span(0.3, 9, -1, 0.1, -9, 9));
    ck_assert(over.distance == 0.3 - 0.1 && over.t == (0.3 - 0.1) / 0.7);
    /* Along a wall, in contact. */
    aabb_clearance along =
        aabb_box_clearance(body, aabb_vec_of(0, -0.3, 0.9), span(0.1, 1, -9, 9, -9, 9));
    ck_assert(along.distance == 0 && along.t == 0);
    /* 0.1 + 0.3 reaches 0.4, though 0.4 - 0.1 is more than 0.3. */
    aabb_clearance up_to =
        aabb_box_clearance(body, aabb_vec_of(0.3, 0, 0), span(0.4, 1, -9, 9, -9, 9));
    ck_assert(up_to.distance == 0 && up_to.t == 1);
}
END_TEST

/* Queries */

enum {
    BOXES = 300,
    ROWS = 20,
};

typedef struct measured_hit {
    aabb_hit hit;
    double t;
} measured_hit;

typedef struct measured_hits {
    const aabb_scope *scope;
    const aabb_approach *approach;
    uint32_t source;
    size_t count;
    measured_hit of[3 * BOXES];
} measured_hits;

static bool is_in_scope(const aabb_scope *scope, const aabb_entry *entry) {
    bool is_in = !scope->masked || aabb_entry_item(entry).layers & scope->mask;
    for (size_t i = 0; i < scope->exclude_count; i++) {
        is_in &= !aabb_text_equals(scope->exclude[i], aabb_entry_id(entry));
    }
    return is_in && (!scope->filter || scope->filter(scope->filter_context, entry));
}

static bool measure_entry(void *context, const aabb_entry *entry) {
    measured_hits *all = context;
    const aabb_approach *approach = all->approach;
    aabb_clearance least = aabb_box_clearance(
        approach->box, approach->by, aabb_interpolated_box(all->scope->interpolation, entry));
    if (entry != approach->self && least.distance <= approach->max_distance &&
        is_in_scope(all->scope, entry)) {
        all->of[all->count++] = (measured_hit){{entry, least.distance, all->source}, least.t};
    }
    return true;
}

static int compare_measured(const void *left, const void *right) {
    const measured_hit *a = left;
    const measured_hit *b = right;
    if (a->hit.key != b->hit.key || a->t != b->t) {
        return (a->hit.key != b->hit.key ? a->hit.key < b->hit.key : a->t < b->t) ? -1 : 1;
    }
    int order = aabb_text_compare(aabb_entry_id(a->hit.entry), aabb_entry_id(b->hit.entry));
    return order != 0 ? order : (int)a->hit.source - (int)b->hit.source;
}

static void measure_all(measured_hits *all, const aabb_scope *scope,
                        const aabb_approach *approach) {
    all->scope = scope;
    all->approach = approach;
    all->count = 0;
    for (all->source = 0; all->source < scope->version_count; all->source++) {
        aabb_version_scan(scope->versions[all->source], (aabb_text){0}, measure_entry, all);
    }
    qsort(all->of, all->count, sizeof *all->of, compare_measured);
}

static void check_hits(const aabb_hits *hits, const measured_hits *all, size_t limit) {
    ck_assert_uint_eq(hits->count, all->count < limit ? all->count : limit);
    for (size_t i = 0; i < hits->count; i++) {
        const aabb_hit *hit = &hits->hit[i];
        const aabb_hit *expected = &all->of[i].hit;
        if (hit->entry != expected->entry || hit->key != expected->key ||
            hit->source != expected->source) {
            ck_abort_msg("hit %zu is at %.17g, not %.17g", i, hit->key, expected->key);
        }
    }
}

/* A sum that tells hits apart, whatever their order. */
static bool add_to_digest(void *digest, const aabb_hit *hit) {
    uint64_t bits;
    memcpy(&bits, &hit->key, sizeof bits);
    *(uint64_t *)digest += rng_next(&(rng){bits + (uintptr_t)hit->entry + hit->source});
    return true;
}

static bool add_to_row_digest(void *digests, size_t row, const aabb_hit *hit) {
    return add_to_digest((uint64_t *)digests + row, hit);
}

/* Its `max_distance` is often that of some box exactly. */
static aabb_approach random_approach(trial *dice, bool may_move) {
    const aabb_version *version = dice->scope.versions[0];
    numbered_id id;
    aabb_approach self = {scene_box(dice->place, &dice->random, 1), .max_distance = INFINITY};
    if (trial_one_in(dice, 4)) {
        self.box.min = self.box.max = trial_point(dice);
    } else if (trial_one_in(dice, 2)) {
        self.self =
            aabb_version_find(version, numbered_id_of(&id, rng_below(&dice->random, BOXES)));
        self.box = self.self ? aabb_entry_box(self.self) : self.box;
    }
    if (may_move && !trial_one_in(dice, 8)) {
        self.by = random_move(dice->place, &dice->random);
    }
    const aabb_entry *some =
        aabb_version_find(version, numbered_id_of(&id, rng_below(&dice->random, BOXES)));
    if (trial_one_in(dice, 6)) {
        self.max_distance = 0;
    } else if (some && trial_one_in(dice, 2)) {
        self.max_distance = aabb_box_clearance(self.box, self.by, aabb_entry_box(some)).distance;
    }
    return self;
}

static size_t check_rows(trial *dice, bool may_move, size_t limit) {
    static measured_hits all;
    const aabb_scope *scope = &dice->scope;
    const aabb_rows rows = {ROWS, .scope = scope};
    aabb_approach approaches[ROWS];
    aabb_hits hits[ROWS] = {0};
    uint64_t digests[ROWS] = {0};
    for (size_t row = 0; row < ROWS; row++) {
        approaches[row] = random_approach(dice, may_move);
    }
    ck_assert_int_eq(aabb_query_clearance_rows(&rows, approaches, limit, hits), AABB_OK);
    ck_assert_int_eq(aabb_visit_clearance_rows(&rows, approaches, add_to_row_digest, digests),
                     AABB_OK);
    size_t found = 0;
    for (size_t row = 0; row < ROWS; row++) {
        measure_all(&all, scope, &approaches[row]);
        check_hits(&hits[row], &all, limit);
        const size_t lone_limit = trial_limit(dice);
        ck_assert(aabb_query_clearance(scope, &approaches[row], lone_limit, &hits[row]) == AABB_OK);
        check_hits(&hits[row], &all, lone_limit);
        uint64_t expected = 0;
        uint64_t visited = 0;
        for (size_t i = 0; i < all.count; i++) {
            add_to_digest(&expected, &all.of[i].hit);
        }
        ck_assert(aabb_visit_clearance(scope, &approaches[row], add_to_digest, &visited) ==
                  AABB_OK);
        ck_assert(visited == expected && digests[row] == expected);
        found += hits[row].count;
        aabb_hits_free(&hits[row]);
    }
    return found;
}

START_TEST(queries_equal_the_measure_of_every_box) {
    trial dice = {&SCENES[_i], {(uint64_t)_i}, .id_count = BOXES};
    aabb_set *sets[3];
    const aabb_version *versions[3];
    for (int i = 0; i < 3; i++) {
        sets[i] = scene_set(dice.place, &dice.random, BOXES >> 2 * i);
        versions[i] = aabb_set_pin(sets[i]);
    }
    aabb_draft *draft = aabb_draft_begin(sets[0]);
    for (int i = 0; i < BOXES; i++) {
        ck_assert(scene_edit(dice.place, &dice.random, draft, BOXES) == AABB_OK);
    }
    aabb_interpolation between = {.fraction = 0.25};
    ck_assert_int_eq(aabb_motion_pin(versions[0], aabb_draft_version(draft), NULL, &between.motion),
                     AABB_OK);
    size_t found = 0;
    for (int round = 0; round < 12; round++) {
        trial_choose_scope(&dice, versions);
        dice.scope.interpolation = round % 3 == 0 ? &between : NULL;
        found += check_rows(&dice, round % 4 > 0, round % 5 < 3 ? 1 : trial_limit(&dice));
    }
    ck_assert_uint_gt(found, 200);
    aabb_motion_unpin(between.motion);
    aabb_draft_drop(draft);
    for (int i = 0; i < 3; i++) {
        aabb_version_unpin(versions[i]);
        aabb_set_free(sets[i]);
    }
}
END_TEST

/* A floor of tiles */

enum {
    TILES_ACROSS = 28
};

/* Some tiles are a step higher or lower, or by less than a float can tell. */
static aabb_set *floor_set(rng *random, int up, double side, double level, uint32_t odd_one_in) {
    static const double odd_heights[] = {0.25, -0.25, 0x1p-30, -0x1p-30, 0x1p-30};
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    for (uint32_t i = 0; i < TILES_ACROSS * TILES_ACROSS; i++) {
        const uint32_t places[] = {i % TILES_ACROSS, i / TILES_ACROSS};
        const double top =
            level + (rng_below(random, odd_one_in) ? 0 : odd_heights[rng_below(random, 5)]);
        aabb_box tile;
        tile.min.axis[up] = fmin(-side, side * top);
        tile.max.axis[up] = fmax(-side, side * top);
        for (int k = 0; k < 2; k++) {
            tile.min.axis[(up + 1 + k) % 3] = places[k];
            tile.max.axis[(up + 1 + k) % 3] = places[k] + 1;
        }
        numbered_put(draft, i * 331 % (TILES_ACROSS * TILES_ACROSS), tile);
    }
    aabb_draft_commit(draft);
    return set;
}

/* It often starts or ends a hair from a tile's edge, where the gap is lost beside its height. */
static aabb_approach level_approach(rng *random, int up, double side) {
    static const double heights[] = {1.5, 1.6, 1e5, 1e10};
    static const double hairs[] = {0, 0, 1e-10, -1e-10, 1e-4, -1e-4, 0.37};
    aabb_approach self = {.max_distance = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        self.box.min.axis[axis] =
            rng_below(random, TILES_ACROSS + 8) - 4.0 + hairs[rng_below(random, 7)];
        self.box.max.axis[axis] = self.box.min.axis[axis] + rng_below(random, 2);
        self.by.axis[axis] = rng_below(random, 3) ? rng_below(random, 41) - 20.0 : 0;
    }
    self.box.min.axis[up] = self.box.max.axis[up] = side * heights[rng_below(random, 4)];
    self.by.axis[up] = 0;
    return self;
}

START_TEST(of_tiles_that_are_as_near_the_earliest_win) {
    static measured_hits all;
    static const size_t limits[] = {1, 3, 40};
    rng random = {(uint64_t)_i};
    const int up = _i % 3;
    const double side = _i < 3 ? 1 : -1;
    aabb_set *set =
        floor_set(&random, up, side, _i % 4 == 1 ? 1 - 0x1p-30 : 1, _i % 2 ? 20 : UINT32_MAX);
    const aabb_version *version = aabb_set_pin(set);
    const aabb_scope scope = {&version, .version_count = 1};
    aabb_hits hits[ROWS] = {0};
    for (int round = 0; round < 6; round++) {
        aabb_approach approaches[ROWS];
        for (size_t row = 0; row < ROWS; row++) {
            approaches[row] = level_approach(&random, up, side);
        }
        const size_t limit = limits[round % 3];
        ck_assert(aabb_query_clearance_rows(&(aabb_rows){ROWS, .scope = &scope}, approaches, limit,
                                            hits) == AABB_OK);
        for (size_t row = 0; row < ROWS; row++) {
            measure_all(&all, &scope, &approaches[row]);
            check_hits(&hits[row], &all, limit);
            aabb_hits_free(&hits[row]);
        }
    }
    aabb_version_unpin(version);
    aabb_set_free(set);
}
END_TEST

/* Along the floor from above it, from beside it, and away from it. */
static const aabb_approach past_many_tiles[] = {
    {SPAN(1.5, 2.5, 1, 2, 1.5, 2.5), {{25, 0, 24}}, .max_distance = INFINITY},
    {SPAN(40, 41, 1, 2, 30, 31), {{-40, 0, -30}}, .max_distance = INFINITY},
    {SPAN(1.5, 1.5, 20, 20, 1.5, 1.5), {{100, 100, 100}}, .max_distance = INFINITY},
};

START_TEST(a_move_past_a_floor_looks_at_few_tiles) {
    aabb_set *set = floor_set(&(rng){1}, 1, 1, 0, UINT32_MAX);
    const aabb_version *version = aabb_set_pin(set);
    aabb_work work = {0};
    aabb_hits hits = {0};
    const aabb_scope scope = {&version, .version_count = 1, .work = &work};
    ck_assert_int_eq(aabb_query_clearance(&scope, &past_many_tiles[_i], 1, &hits), AABB_OK);
    ck_assert_uint_eq(hits.count, 1);
    ck_assert_uint_lt(work.steps, 45);
    aabb_hits_free(&hits);
    aabb_version_unpin(version);
    aabb_set_free(set);
}
END_TEST

/* A diagonal of cubes */

enum {
    CUBES = 2000
};

static aabb_set *line_set;
static const aabb_version *line;
static aabb_scope line_scope;
static aabb_hits line_hits;

static void make_line(void) {
    line_set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(line_set);
    for (uint32_t i = 0; i < CUBES; i++) {
        numbered_put(draft, i, span(i, i + 1, i, i + 1, i, i + 1));
    }
    aabb_draft_commit(draft);
    line = aabb_set_pin(line_set);
    line_scope = (aabb_scope){&line, .version_count = 1};
}

static void free_line(void) {
    aabb_hits_free(&line_hits);
    aabb_version_unpin(line);
    aabb_set_free(line_set);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static const aabb_approach down_the_line = {
    SPAN(3000, 3000, 3000, 3000, 3000, 3000), {{-3000, -3000, -3000}}, .max_distance = INFINITY};

START_TEST(a_long_move_stops_at_the_first_box_that_it_meets) {
    aabb_work work = {0};
    line_scope.work = &work;
    ck_assert_int_eq(aabb_query_clearance(&line_scope, &down_the_line, 1, &line_hits), AABB_OK);
    ck_assert(aabb_entry_box(line_hits.hit[0].entry).max.x == CUBES && line_hits.hit[0].key == 0);
    ck_assert(work.steps > 0 && work.steps < 30);
}
END_TEST

START_TEST(a_long_move_skips_what_is_only_in_its_hull) {
    const aabb_approach across = {
        SPAN(0, 0, 2000, 2000, 0, 0), {{2000, -2000, 0}}, .max_distance = INFINITY};
    aabb_work work = {0};
    line_scope.work = &work;
    ck_assert_int_eq(aabb_query_clearance(&line_scope, &across, 1, &line_hits), AABB_OK);
    ck_assert_uint_lt(work.steps, CUBES / 4);
}
END_TEST

START_TEST(bad_approaches_are_invalid) {
    const aabb_approach bad[] = {
        {.box = SPAN(1, 0, 0, 0, 0, 0)},
        {.box = SPAN(0, 2e15, 0, 0, 0, 0)},
        {.by = {{0, NAN, 0}}},
        {.by = {{0, 0, -2e15}}},
        {.max_distance = -1},
        {.by = {{1, 0, 0}}, .max_distance = NAN},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        const aabb_approach five[5] = {[4] = bad[i]};
        uint64_t digests[5] = {0};
        ck_assert_int_eq(aabb_query_clearance(&line_scope, &bad[i], 1, &line_hits), AABB_INVALID);
        ck_assert_int_eq(aabb_visit_clearance_rows(&(aabb_rows){5, .scope = &line_scope}, five,
                                                   add_to_row_digest, digests),
                         AABB_INVALID);
    }
}
END_TEST

static bool never(void *context) {
    (void)context;
    return false;
}

START_TEST(memory_or_time_may_run_out) {
    bool refused = true;
    for (long spare = 0; refused; spare++) {
        aabb_hits_free(&line_hits);
        memory_fail_after(spare);
        aabb_status status = aabb_query_clearance(&line_scope, &down_the_line, 100, &line_hits);
        refused = memory_restore();
        ck_assert_int_eq(status, refused ? AABB_NO_MEMORY : AABB_OK);
    }
    line_scope.work = &(aabb_work){.keep_going = never};
    ck_assert_int_eq(aabb_query_clearance(&line_scope, &down_the_line, CUBES, &line_hits),
                     AABB_INTERRUPTED);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("clearance", &tests);
    tcase_add_test(tests, on_a_grid_both_numbers_are_the_exact_ones_rounded);
    tcase_add_loop_test(tests, elsewhere_they_are_exact_to_rounding_and_at_rest_exact, 0,
                        SCENE_COUNT);
    tcase_add_test(tests, decimals_leave_plateaus_and_touches_exact);
    tcase_add_loop_test(tests, queries_equal_the_measure_of_every_box, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, of_tiles_that_are_as_near_the_earliest_win, 0, 6);
    tcase_add_loop_test(tests, a_move_past_a_floor_looks_at_few_tiles, 0, 3);
    TCase *narrow = suite_add_narrow_case(suite);
    tcase_add_loop_test(narrow, queries_equal_the_measure_of_every_box, 0, SCENE_COUNT);
    tcase_add_loop_test(narrow, of_tiles_that_are_as_near_the_earliest_win, 0, 2);
    TCase *on_line = suite_add_case(suite, "line");
    tcase_add_checked_fixture(on_line, make_line, free_line);
    tcase_add_test(on_line, a_long_move_stops_at_the_first_box_that_it_meets);
    tcase_add_test(on_line, a_long_move_skips_what_is_only_in_its_hull);
    tcase_add_test(on_line, bad_approaches_are_invalid);
    tcase_add_test(on_line, memory_or_time_may_run_out);
    return suite;
}
