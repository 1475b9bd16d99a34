/* Rows of queries against the lone calls and brute force, and how they fail. */
#include "core/index/simd.h"
#include "core/memory/memory.h"
#include "tests/core/brute_force.h"
#include "tests/core/narrow.h"
#include "tests/core/trial.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/rows.h>

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_ROWS = 2 * AABB_ROWS_PER_CALL + 9,
    SMALL_SET = 60,
    LARGE_SET = 6000,
    CALLS_PER_KIND = 8,
};

typedef enum kind {
    REGION,
    SEGMENT,
    SWEEP, /* the last that can be visited */
    NEAREST,
    FURTHEST,
    KIND_COUNT
} kind;

static aabb_set *sets[3];
static const aabb_version *versions[3];
static trial dice, trials[MAX_ROWS];

static aabb_rows rows;
static aabb_scope scopes[MAX_ROWS];
static aabb_region regions[MAX_ROWS];
static aabb_segment segments[MAX_ROWS];
static aabb_mover movers[MAX_ROWS];
static aabb_sphere reaches[MAX_ROWS];
static aabb_vec points[MAX_ROWS];
static aabb_hits answers[MAX_ROWS], alone;

/* An edited set, an empty one, and another with the same ids. */
static void set_up(int scene_number, uint32_t count) {
    dice = (trial){.place = &SCENES[scene_number],
                   .random = {count + (uint64_t)scene_number},
                   .id_count = count};
    sets[0] = scene_set(dice.place, &dice.random, count);
    sets[1] = scene_set(dice.place, &dice.random, 0);
    sets[2] = scene_set(dice.place, &dice.random, SMALL_SET);
    aabb_draft *draft = aabb_draft_begin(sets[0]);
    for (uint32_t edit = 0; edit < count / 8; edit++) {
        if (scene_edit(dice.place, &dice.random, draft, count) != AABB_OK) {
            ck_abort_msg("an edit failed");
        }
    }
    aabb_draft_commit(draft);
    for (int i = 0; i < 3; i++) {
        versions[i] = aabb_set_pin(sets[i]);
    }
}

static void free_answers(void) {
    for (size_t row = 0; row < MAX_ROWS; row++) {
        aabb_hits_free(&answers[row]);
    }
}

static void tear_down(void) {
    free_answers();
    aabb_hits_free(&alone);
    for (int i = 0; i < 3; i++) {
        aabb_version_unpin(versions[i]);
        aabb_set_free(sets[i]);
    }
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

/* Regions come in runs of one shape, some short and some longer than a wave. */
static void choose_rows(size_t count) {
    static aabb_region (*const shapes[])(trial *) = {trial_point_region, trial_box_region,
                                                     trial_sphere_region, trial_planes_region};
    uint32_t run_length = trial_one_in(&dice, 2) ? 6 : 100;
    uint32_t shape = 0;
    for (size_t row = 0; row < count; row++) {
        trial *run = &trials[row];
        *run = dice;
        run->random.state = rng_next(&dice.random);
        trial_choose_scope(run, versions);
        scopes[row] = run->scope;
        shape = row == 0 || trial_one_in(run, run_length) ? rng_below(&run->random, 4) : shape;
        regions[row] = shapes[shape](run);
        segments[row] = trial_segment(run);
        movers[row] = trial_mover(run);
        reaches[row] = trial_reach(run);
        points[row] = trial_point(run);
    }
    rows = trial_one_in(&dice, 2) ? (aabb_rows){count, .scope = scopes}
                                  : (aabb_rows){count, .scopes = scopes};
}

static void choose_any_rows(void) {
    choose_rows(rng_below(&dice.random, trial_one_in(&dice, 3) ? 6 : MAX_ROWS + 1));
}

static const aabb_scope *scope_of(size_t row) {
    return rows.scopes ? &scopes[row] : rows.scope;
}

static aabb_status query_rows(kind which, size_t limit) {
    switch (which) {
    case REGION:
        return aabb_query_region_rows(&rows, regions, limit, answers);
    case SEGMENT:
        return aabb_query_segment_rows(&rows, segments, limit, answers);
    case SWEEP:
        return aabb_query_sweep_rows(&rows, movers, limit, answers);
    case NEAREST:
        return aabb_query_nearest_rows(&rows, reaches, limit, answers);
    default:
        return aabb_query_furthest_rows(&rows, points, limit, answers);
    }
}

static aabb_status visit_rows(kind which, aabb_row_visitor *visit, void *context) {
    return which == REGION    ? aabb_visit_region_rows(&rows, regions, visit, context)
           : which == SEGMENT ? aabb_visit_segment_rows(&rows, segments, visit, context)
                              : aabb_visit_sweep_rows(&rows, movers, visit, context);
}

static aabb_status query_alone(kind which, size_t row, size_t limit) {
    const aabb_scope *scope = scope_of(row);
    switch (which) {
    case REGION:
        return aabb_query_region(scope, &regions[row], (aabb_text){0}, limit, &alone);
    case SEGMENT:
        return aabb_query_segment(scope, &segments[row], limit, &alone);
    case SWEEP:
        return aabb_query_sweep(scope, &movers[row], limit, &alone);
    case NEAREST:
        return aabb_query_nearest(scope, reaches[row].center, reaches[row].radius, limit, &alone);
    default:
        return aabb_query_furthest(scope, points[row], limit, &alone);
    }
}

/* Sweeps meet their brute force in sweep_test.c. */
static void hold_to_brute_force(kind which, size_t row, size_t limit) {
    const aabb_scope *scope = scope_of(row);
    if (which == REGION) {
        brute_force_region(scope, &regions[row], (aabb_text){0}, limit);
    } else if (which == SEGMENT) {
        brute_force_segment(scope, &segments[row], limit);
    } else if (which == NEAREST) {
        brute_force_nearest(scope, reaches[row].center, reaches[row].radius, limit);
    } else if (which == FURTHEST) {
        brute_force_furthest(scope, points[row], limit);
    }
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool are_same_hits(const aabb_hits *a, const aabb_hits *b) {
    bool same = a->count == b->count && a->truncated == b->truncated;
    for (size_t i = 0; same && i < a->count; i++) {
        same = a->hit[i].entry == b->hit[i].entry && a->hit[i].source == b->hit[i].source &&
               bits_of(a->hit[i].key) == bits_of(b->hit[i].key);
    }
    return same;
}

/* Returns the number of hits. */
static size_t compare_lists(kind which, size_t limit) {
    ck_assert_int_eq(query_rows(which, limit), AABB_OK);
    size_t hit_count = 0;
    for (size_t row = 0; row < rows.count; row++) {
        if (query_alone(which, row, limit) != AABB_OK || !are_same_hits(&answers[row], &alone)) {
            ck_abort_msg("row %zu of kind %d differs at limit %zu", row, which, limit);
        }
        hit_count += alone.count;
    }
    if (rows.count > 0) {
        hold_to_brute_force(which, rows.count - 1, limit);
    }
    return hit_count;
}

static void compare_every_kind(int calls, size_t max_limit) {
    size_t hit_counts[KIND_COUNT] = {0};
    for (int call = 0; call < calls; call++) {
        choose_any_rows();
        for (kind which = 0; which < KIND_COUNT; which++) {
            size_t limit = trial_limit(&dice);
            hit_counts[which] += compare_lists(which, limit < max_limit ? limit : max_limit);
        }
    }
    for (kind which = 0; which < KIND_COUNT; which++) {
        ck_assert_uint_gt(hit_counts[which], 0);
    }
}

START_TEST(rows_of_a_small_set_equal_lone_calls) {
    set_up(_i, SMALL_SET);
    compare_every_kind(CALLS_PER_KIND, SIZE_MAX);
}
END_TEST

START_TEST(rows_of_a_large_set_equal_lone_calls) {
    set_up(_i, LARGE_SET);
    compare_every_kind(CALLS_PER_KIND / 2, 100);
}
END_TEST

/* Only in so large a scope do rows that want several boxes by distance take turns. */
START_TEST(rows_of_a_huge_scope_equal_lone_calls) {
    set_up(_i, LARGE_SET);
    choose_rows(AABB_ROWS_PER_CALL);
    const aabb_version *copies[8];
    for (size_t i = 0; i < 8; i++) {
        copies[i] = versions[0];
    }
    scopes[0].versions = copies;
    scopes[0].version_count = 8;
    rows = (aabb_rows){rows.count, .scopes = scopes};
    for (kind which = 0; which < KIND_COUNT; which++) {
        ck_assert_uint_gt(compare_lists(which, 10) + compare_lists(which, 40), 0);
    }
}
END_TEST

/* Children in the wrong order would give the same answers, but by more steps. */
START_TEST(rows_take_as_few_steps_as_lone_calls) {
    set_up(0, LARGE_SET / 3);
    choose_rows(MAX_ROWS);
    aabb_work work = {0};
    scopes[0] = (aabb_scope){.versions = versions, .version_count = 1, .work = &work};
    rows = (aabb_rows){rows.count, .scope = scopes};
    for (size_t row = 0; row < rows.count; row++) {
        reaches[row] = (aabb_sphere){scene_point(dice.place, &dice.random), INFINITY};
        ck_assert_int_eq(query_alone(NEAREST, row, 1), AABB_OK);
    }
    uint64_t lone_steps = work.steps;
    work.steps = 0;
    ck_assert_int_eq(query_rows(NEAREST, 1), AABB_OK);
    ck_assert_double_eq_tol((double)work.steps, (double)lone_steps, 0.03 * (double)lone_steps);
}
END_TEST

/* A network that sorts every row of zeros and ones sorts anything. */
START_TEST(the_network_sorts_eight_numbers) {
    for (int bits = 0; bits < 256; bits++) {
        int4 half[2] = {(int4_all(bits) & (int4){1, 2, 4, 8}) != 0,
                        (int4_all(bits) & (int4){16, 32, 64, 128}) != 0};
        int4_sort_falling(half);
        unsigned negative = int4_bits(half[0]) | int4_bits(half[1]) << 4;
        ck_assert_uint_eq(negative, (0xff00U >> __builtin_popcount((unsigned)bits)) & 0xff);
    }
}
END_TEST

/* Visits */

/* The hits that a row has seen, in any order. */
typedef struct digest {
    size_t count, wanted;
    uint64_t sum;
} digest;

static bool digest_hit(void *digests, size_t row, const aabb_hit *hit) {
    digest *self = (digest *)digests + row;
    self->sum += rng_next(&(rng){(uintptr_t)hit->entry + hit->source + 3 * bits_of(hit->key)});
    return ++self->count < self->wanted;
}

/* Every third row stops at its second hit. Returns the number of hits. */
static size_t compare_visits(kind which) {
    digest seen[MAX_ROWS];
    for (size_t row = 0; row < rows.count; row++) {
        seen[row] = (digest){.wanted = row % 3 == 0 ? 2 : SIZE_MAX};
    }
    memory_fail_after(0);
    ck_assert_int_eq(visit_rows(which, digest_hit, seen), AABB_OK);
    ck_assert_msg(!memory_restore(), "a visit needs no memory");
    size_t hit_count = 0;
    for (size_t row = 0; row < rows.count; row++) {
        bool same = query_alone(which, row, seen[row].wanted) == AABB_OK;
        digest listed = {0};
        for (size_t i = 0; i < alone.count; i++) {
            digest_hit(&listed, 0, &alone.hit[i]);
        }
        if (!same || seen[row].count != listed.count ||
            (listed.count < seen[row].wanted && seen[row].sum != listed.sum)) {
            ck_abort_msg("row %zu of kind %d is visited wrongly", row, which);
        }
        hit_count += listed.count;
    }
    return hit_count;
}

START_TEST(each_row_sees_its_own_hits_until_it_stops) {
    set_up(_i, 10 * SMALL_SET);
    for (kind which = 0; which <= SWEEP; which++) {
        size_t hit_count = 0;
        for (int call = 0; call < CALLS_PER_KIND / 3; call++) {
            choose_rows(MAX_ROWS);
            hit_count += compare_visits(which);
        }
        ck_assert_uint_gt(hit_count, 20);
    }
}
END_TEST

/* Makes a row meet every box of the first scene, or as many as its kind can. */
static void make_costly(size_t row) {
    scopes[row] = (aabb_scope){.versions = versions, .version_count = 1};
    regions[row] = (aabb_region){.box = {{{-99, -99, -99}}, {{99, 99, 99}}}};
    movers[row] = (aabb_mover){.box = {{{-99, -99, -99}}, {{-98, 99, 99}}}, .by = {{200, 0, 0}}};
    reaches[row].radius = INFINITY;
}

START_TEST(rows_that_all_match_everything_miss_nothing) {
    set_up(0, LARGE_SET);
    choose_rows(AABB_ROWS_PER_CALL);
    digest seen[AABB_ROWS_PER_CALL];
    for (size_t row = 0; row < rows.count; row++) {
        make_costly(row);
        seen[row] = (digest){.wanted = SIZE_MAX};
    }
    ck_assert_int_eq(visit_rows(REGION, digest_hit, seen), AABB_OK);
    for (size_t row = 0; row < rows.count; row++) {
        ck_assert(seen[row].count == aabb_version_count(versions[0]) &&
                  seen[row].sum == seen[0].sum);
    }
}
END_TEST

/* Slides */

static bool are_same_vecs(aabb_vec a, aabb_vec b) {
    return bits_of(a.x) == bits_of(b.x) && bits_of(a.y) == bits_of(b.y) &&
           bits_of(a.z) == bits_of(b.z);
}

static bool are_same_slides(const aabb_slide *a, const aabb_slide *b) {
    bool same = are_same_vecs(a->box.min, b->box.min) && are_same_vecs(a->box.max, b->box.max) &&
                a->stop_count == b->stop_count;
    for (size_t i = 0; same && i < a->stop_count; i++) {
        same = a->stop[i].entry == b->stop[i].entry && a->stop[i].source == b->stop[i].source &&
               are_same_vecs(a->stop[i].normal, b->stop[i].normal);
    }
    return same;
}

START_TEST(rows_of_slides_equal_lone_calls) {
    set_up(_i, _i % 3 == 0 ? LARGE_SET / 3 : 4 * SMALL_SET);
    size_t stop_count = 0;
    for (int call = 0; call < CALLS_PER_KIND; call++) {
        choose_any_rows();
        aabb_vec step = {{0, (call % 3 - 1) * dice.place->max_size / 2, 0}};
        aabb_slide slides[MAX_ROWS];
        ck_assert_int_eq(
            aabb_query_slide_rows(&rows, movers, &(aabb_slide_options){.step = step}, slides),
            AABB_OK);
        for (size_t row = 0; row < rows.count; row++) {
            aabb_slide lone;
            if (aabb_query_slide(scope_of(row), &movers[row], step, &lone) != AABB_OK ||
                !are_same_slides(&slides[row], &lone)) {
                ck_abort_msg("slide %zu of call %d differs", row, call);
            }
            stop_count += lone.stop_count;
        }
    }
    ck_assert_uint_gt(stop_count, 20);
}
END_TEST

/* Sanitizers make frames larger. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define STACK_IS_MEASURED

static void *ask_every_kind(void *frame) {
    static aabb_slide slides[MAX_ROWS];
    *(char **)frame = __builtin_frame_address(0);
    for (kind which = 0; which < KIND_COUNT; which++) {
        ck_assert_int_eq(query_rows(which, 50), AABB_OK);
    }
    ck_assert_int_eq(aabb_query_slide_rows(&rows, movers,
                                           &(aabb_slide_options){.step = aabb_vec_of(0, 1, 0)},
                                           slides),
                     AABB_OK);
    return NULL;
}

START_TEST(a_call_needs_no_more_stack_than_it_says) {
    static _Alignas(64) char stack[512 * 1024];
    set_up(0, SMALL_SET);
    choose_rows(MAX_ROWS);
    memset(stack, 'u', sizeof stack);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    pthread_t thread;
    char *frame;
    ck_assert_int_eq(pthread_create(&thread, &attributes, ask_every_kind, &frame), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    const char *deepest = stack + strspn(stack, "u");
    ck_assert_int_le((frame - deepest) / 1024, 63);
}
END_TEST
#endif

/* Failures */

START_TEST(one_invalid_row_makes_the_call_invalid) {
    static const size_t bad_rows[] = {0, 1, AABB_ROWS_PER_CALL, MAX_ROWS - 1};
    size_t bad = bad_rows[_i];
    set_up(0, SMALL_SET);
    choose_rows(bad < 2 ? 2 + 20 * bad : MAX_ROWS);
    aabb_slide slides[MAX_ROWS];
    ck_assert_int_eq(aabb_query_slide_rows(&rows, movers,
                                           &(aabb_slide_options){.step = aabb_vec_of(1, 1, 0)},
                                           slides),
                     AABB_INVALID);
    regions[bad] = (aabb_region){.shape = AABB_SHAPE_SPHERE, .sphere.radius = -1};
    segments[bad].to.z = movers[bad].by.x = reaches[bad].radius = points[bad].y = NAN;
    for (kind which = 0; which < KIND_COUNT; which++) {
        ck_assert_int_eq(query_rows(which, 0), AABB_INVALID);
        ck_assert_int_eq(query_rows(which, 3), AABB_INVALID);
    }
    ck_assert_int_eq(aabb_query_slide_rows(&rows, movers,
                                           &(aabb_slide_options){.step = aabb_vec_of(0, 1, 0)},
                                           slides),
                     AABB_INVALID);
}
END_TEST

START_TEST(lists_that_cannot_grow_are_an_error_and_reused_ones_need_nothing) {
    set_up(0, 10 * SMALL_SET);
    choose_rows(AABB_ROWS_PER_CALL / 4);
    make_costly(0);
    long spare = 0;
    for (;; spare++) {
        free_answers();
        memory_fail_after(spare);
        aabb_status status = query_rows(_i, 100);
        bool failed = memory_restore();
        ck_assert_int_eq(status, failed ? AABB_NO_MEMORY : AABB_OK);
        if (!failed) {
            break;
        }
    }
    ck_assert_int_gt(spare, 1);
    memory_fail_after(0);
    ck_assert_int_eq(query_rows(_i, 100), AABB_OK);
    ck_assert(!memory_restore());
}
END_TEST

static bool count_down(void *asks_left) {
    return --*(int *)asks_left > 0;
}

/* The segments are costly only together, and the other kinds by their first row alone. */
START_TEST(a_call_stops_soon_after_it_is_told_to) {
    set_up(0, LARGE_SET);
    choose_rows(_i == SEGMENT ? MAX_ROWS : 8);
    aabb_work work;
    for (size_t row = 0; row < rows.count; row++) {
        make_costly(row);
        scopes[row].version_count = _i == SEGMENT || row == 0;
        scopes[row].work = &work;
    }
    rows = (aabb_rows){rows.count, .scopes = scopes};
    for (int asks = 1; asks <= 4; asks++) {
        int asks_left = asks;
        work = (aabb_work){.keep_going = count_down, .context = &asks_left};
        ck_assert_int_eq(query_rows(_i, SIZE_MAX), AABB_INTERRUPTED);
        ck_assert_int_eq(asks_left, 0);
        ck_assert_uint_le(work.steps, (uint64_t)asks * 1700);
    }
}
END_TEST

static void add_comparisons(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, rows_of_a_small_set_equal_lone_calls, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, rows_of_a_large_set_equal_lone_calls, 0, 2);
    tcase_add_loop_test(tests, rows_of_a_huge_scope_equal_lone_calls, 0, 1);
    tcase_add_loop_test(tests, each_row_sees_its_own_hits_until_it_stops, 0, 3);
    tcase_add_test(tests, rows_take_as_few_steps_as_lone_calls);
    tcase_add_test(tests, rows_that_all_match_everything_miss_nothing);
    tcase_add_loop_test(tests, rows_of_slides_equal_lone_calls, 0, SCENE_COUNT);
#ifdef STACK_IS_MEASURED
    tcase_add_test(tests, a_call_needs_no_more_stack_than_it_says);
#endif
}

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("rows", &tests);
    add_comparisons(tests);
    tcase_add_loop_test(tests, one_invalid_row_makes_the_call_invalid, 0, 4);
    tcase_add_loop_test(tests, lists_that_cannot_grow_are_an_error_and_reused_ones_need_nothing, 0,
                        KIND_COUNT);
    tcase_add_loop_test(tests, a_call_stops_soon_after_it_is_told_to, 0, KIND_COUNT);
    add_comparisons(suite_add_narrow_case(suite));
    tests = suite_add_case(suite, "sorting");
    tcase_add_test(tests, the_network_sorts_eight_numbers);
    return suite;
}
