#include "core/memory/memory.h"
#include "tests/core/scene.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/changes.h>

#include <stdlib.h>

enum {
    BOXES = 220,
    COPIES = 100000
};

/* Brute force */

typedef struct entry_list {
    const aabb_entry *entry[BOXES];
    size_t count;
} entry_list;

static bool add_entry(void *context, const aabb_entry *entry) {
    entry_list *all = context;
    all->entry[all->count++] = entry;
    return true;
}

typedef struct pair_log {
    aabb_pair pair[BOXES * BOXES];
    size_t count;
} pair_log;

static pair_log expected, visited;

static bool log_pair(void *context, const aabb_pair *pair) {
    pair_log *log = context;
    log->pair[log->count++] = *pair;
    return true;
}

static bool are_near(const aabb_pairing *pairing, aabb_box a, aabb_box b) {
    double square = 0;
    bool overlap = true;
    for (int axis = 0; axis < 3; axis++) {
        double depth =
            fmin(a.max.axis[axis] - b.min.axis[axis], b.max.axis[axis] - a.min.axis[axis]);
        overlap &= depth > 0;
        square += depth < 0 ? depth * depth : 0;
    }
    return pairing->skip_touching ? overlap : sqrt(square) <= pairing->max_distance;
}

static bool are_a_pair(const aabb_pairing *pairing, const entry_list *all, size_t i, size_t j) {
    aabb_item a = aabb_entry_item(all->entry[i]);
    aabb_item b = aabb_entry_item(all->entry[j]);
    bool a_suits = !pairing->masked || a.layers & pairing->mask;
    bool b_suits = pairing->other_masked ? i != j && b.layers & pairing->other_mask
                                         : i < j && (!pairing->masked || b.layers & pairing->mask);
    return a_suits && b_suits && are_near(pairing, a.box, b.box);
}

static void expect_by_brute_force(const aabb_pairing *pairing, const entry_list *all) {
    expected.count = 0;
    for (size_t i = 0; i < all->count; i++) {
        for (size_t j = 0; j < all->count; j++) {
            bool paired = are_a_pair(pairing, all, i, j);
            if (paired != aabb_pairing_matches(pairing, all->entry[i], all->entry[j])) {
                ck_abort_msg("the exact test is wrong about boxes %zu and %zu", i, j);
            }
            if (paired) {
                log_pair(&expected, &(aabb_pair){all->entry[i], all->entry[j]});
            }
        }
    }
}

static int compare_pairs(const void *left, const void *right) {
    const aabb_pair *one = left;
    const aabb_pair *other = right;
    int order = aabb_text_compare(aabb_entry_id(one->a), aabb_entry_id(other->a));
    return order != 0 ? order : aabb_text_compare(aabb_entry_id(one->b), aabb_entry_id(other->b));
}

static void check_start_of_expected(const aabb_pair *pairs, size_t count) {
    ck_assert(count == 0 || memcmp(pairs, expected.pair, count * sizeof *pairs) == 0);
}

static void check_visited(void) {
    ck_assert_uint_eq(visited.count, expected.count);
    qsort(visited.pair, visited.count, sizeof *visited.pair, compare_pairs);
    check_start_of_expected(visited.pair, visited.count);
    visited.count = 0;
}

static void check_limits(const aabb_version *version, const aabb_pairing *pairing) {
    size_t all = expected.count;
    const size_t limits[] = {0, 1, 7, all / 9, all / 2, all - 1, all, all + 1, SIZE_MAX};
    aabb_pairs pairs = {0};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        ck_assert_int_eq(aabb_query_pairs(version, pairing, limits[i], NULL, &pairs), AABB_OK);
        ck_assert_uint_eq(pairs.count, all < limits[i] ? all : limits[i]);
        ck_assert_int_eq(pairs.truncated, all > limits[i]);
        check_start_of_expected(pairs.pair, pairs.count);
    }
    aabb_pairs_free(&pairs);
}

static void check_pairs_of(const aabb_version *version, const aabb_pairing *pairing,
                           const aabb_entry *entry) {
    size_t count = expected.count;
    expected.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (expected.pair[i].a == entry || expected.pair[i].b == entry) {
            log_pair(&expected, &expected.pair[i]);
        }
    }
    ck_assert_int_eq(aabb_visit_pairs_of(version, pairing, entry, NULL, log_pair, &visited),
                     AABB_OK);
    check_visited();
}

static aabb_pairing random_pairing(const scene *place, rng *random) {
    aabb_pairing pairing = {.masked = rng_below(random, 2), .other_masked = rng_below(random, 2)};
    pairing.mask = rng_below(random, 8) | rng_below(random, 2) << 31;
    pairing.other_mask = rng_below(random, 8) | rng_below(random, 2) << 31;
    switch (rng_below(random, 4)) {
    case 0:
        pairing.skip_touching = true;
        break;
    case 1:
        pairing.max_distance = rng_between(random, 0, place->max_size);
        break;
    case 2: /* On a grid, many gaps are exactly this. */
        pairing.max_distance = place->grid * sqrt(rng_below(random, 6));
        break;
    default:
        break;
    }
    return pairing;
}

START_TEST(pairs_equal_brute_force) {
    const scene *place = &SCENES[_i];
    rng random = {(uint64_t)_i};
    aabb_set *set = scene_set(place, &random, BOXES);
    aabb_draft *draft = aabb_draft_begin(set);
    size_t met = 0;
    for (int round = 0; round < 24; round++) {
        const aabb_version *version = aabb_draft_version(draft);
        aabb_pairing pairing = random_pairing(place, &random);
        entry_list all = {0};
        aabb_version_scan(version, (aabb_text){0}, add_entry, &all);
        expect_by_brute_force(&pairing, &all);
        met += expected.count;
        check_limits(version, &pairing);
        ck_assert_int_eq(aabb_visit_pairs(version, &pairing, NULL, log_pair, &visited), AABB_OK);
        check_visited();
        if (expected.count > 0) {
            aabb_pair some = expected.pair[rng_below(&random, (uint32_t)expected.count)];
            check_pairs_of(version, &pairing, round % 2 ? some.a : some.b);
        }
        for (int edit = 0; edit < 30; edit++) {
            ck_assert_int_eq(scene_edit(place, &random, draft, BOXES), AABB_OK);
        }
    }
    ck_assert_uint_gt(met, 200);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}
END_TEST

/* Two versions */

static void expect_across(const aabb_version *version, const aabb_pairing *pairing, pair_log *log) {
    entry_list as = {0};
    entry_list bs = {0};
    aabb_version_scan(version, (aabb_text){0}, add_entry, &as);
    aabb_version_scan(pairing->other, (aabb_text){0}, add_entry, &bs);
    log->count = 0;
    for (size_t i = 0; i < as.count * bs.count; i++) {
        const aabb_pair pair = {as.entry[i / bs.count], bs.entry[i % bs.count]};
        aabb_item a = aabb_entry_item(pair.a);
        aabb_item b = aabb_entry_item(pair.b);
        bool b_suits = pairing->other_masked ? b.layers & pairing->other_mask
                                             : !pairing->masked || b.layers & pairing->mask;
        if ((!pairing->masked || a.layers & pairing->mask) && b_suits &&
            are_near(pairing, a.box, b.box)) {
            log_pair(log, &pair);
        }
    }
}

static void check_only_in(const aabb_pairs *found, const pair_log *in, const pair_log *not_in) {
    size_t count = 0;
    for (const aabb_pair *pair = in->pair; pair != in->pair + in->count; pair++) {
        if (!bsearch(pair, not_in->pair, not_in->count, sizeof *pair, compare_pairs) &&
            (count == found->count || memcmp(&found->pair[count++], pair, sizeof *pair) != 0)) {
            ck_abort_msg("change %zu is wrong", count);
        }
    }
    ck_assert_uint_eq(found->count, count);
}

/* Either set is the larger, and they have ids in common. */
START_TEST(pairs_across_versions_and_their_changes_equal_brute_force) {
    static pair_log earlier;
    const scene *place = &SCENES[_i / 2];
    const uint32_t counts[] = {BOXES, BOXES / 3};
    rng random = {(uint64_t)_i};
    aabb_set *set = scene_set(place, &random, counts[_i % 2]);
    aabb_set *other_set = scene_set(place, &random, counts[1 - _i % 2]);
    const aabb_version *before = aabb_set_pin(set);
    const aabb_version *other = aabb_set_pin(other_set);
    aabb_draft *draft = aabb_draft_begin(set);
    aabb_pair_changes changes = {0};
    size_t changed = 0;
    for (int round = 0; round < 12; round++) {
        for (int edit = 0; edit < 10; edit++) {
            ck_assert_int_eq(scene_edit(place, &random, draft, counts[_i % 2]), AABB_OK);
        }
        const aabb_version *version = aabb_draft_version(draft);
        aabb_pairing pairing = random_pairing(place, &random);
        pairing.other = other;
        pairing.max_distance =
            round == 5 && !pairing.skip_touching ? place->side / 2 : pairing.max_distance;
        expect_across(version, &pairing, &expected);
        check_limits(version, &pairing);
        ck_assert_int_eq(aabb_visit_pairs(version, &pairing, NULL, log_pair, &visited), AABB_OK);
        check_visited();
        expect_across(before, &pairing, &earlier);
        ck_assert_int_eq(
            aabb_query_pair_changes(before, version, &pairing, SIZE_MAX, NULL, &changes), AABB_OK);
        check_only_in(&changes.entered, &expected, &earlier);
        check_only_in(&changes.exited, &earlier, &expected);
        changed += changes.entered.count + changes.exited.count;
    }
    ck_assert_uint_gt(changed, 20);
    aabb_pair_changes_free(&changes);
    aabb_draft_drop(draft);
    aabb_version_unpin(before);
    aabb_version_unpin(other);
    aabb_set_free(set);
    aabb_set_free(other_set);
}
END_TEST

/* Copies of two boxes */

static aabb_set *copies_set;
static const aabb_version *copies;

static aabb_box cube(double min, double max) {
    return aabb_box_of(aabb_vec_of(min, min, min), aabb_vec_of(max, max, max));
}

/* Copies of two boxes in turn, all on layer 1. */
static void make_copies(uint32_t count, aabb_box even, aabb_box odd) {
    aabb_load *load = aabb_load_new();
    for (uint32_t number = 0; number < count; number++) {
        numbered_id id;
        aabb_item item = {numbered_id_of(&id, number), number % 2 ? odd : even, .layers = 1};
        if (aabb_load_add(load, &item, 0) != AABB_OK) {
            ck_abort_msg("cannot load box %u", number);
        }
    }
    copies_set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(copies_set);
    ck_assert_int_eq(aabb_draft_replace(draft, load), AABB_OK);
    aabb_draft_commit(draft);
    aabb_load_free(load);
    copies = aabb_set_pin(copies_set);
}

static void free_copies(void) {
    aabb_version_unpin(copies);
    aabb_set_free(copies_set);
}

static unsigned sets_in_use;

static bool is_cheap(void *work) {
    return ((aabb_work *)work)->steps < (uint64_t)60 * COPIES * sets_in_use;
}

static const struct {
    double even[2], odd[2];
    aabb_pairing pairing;
    size_t count;
} copy_cases[] = {
    {{0, 1}, {0, 1}, {0}, 1000},
    {{0, 1}, {5, 6}, {.max_distance = INFINITY}, 1000},
    {{0, 1}, {0, 1}, {.other_masked = true, .other_mask = 1}, 1000},
    {{0, 1}, {0, 1}, {.other_masked = true, .other_mask = 2}, 0},
    {{0, 1}, {0, 1}, {.masked = true, .mask = 2}, 0},
    {{1, 1}, {1, 1}, {.skip_touching = true}, 0},
    {{0.1, 0.1}, {0.3, 0.3}, {.skip_touching = true}, 0},
};

START_TEST(many_copies_cost_a_few_steps_a_box) {
    make_copies(COPIES, cube(copy_cases[_i].even[0], copy_cases[_i].even[1]),
                cube(copy_cases[_i].odd[0], copy_cases[_i].odd[1]));
    aabb_pairing pairing = copy_cases[_i].pairing;
    aabb_pairs pairs = {0};
    for (sets_in_use = 1; sets_in_use <= 2; sets_in_use++, pairing.other = copies) {
        aabb_work work = {.keep_going = is_cheap, .context = &work};
        ck_assert_int_eq(aabb_query_pairs(copies, &pairing, 1000, &work, &pairs), AABB_OK);
        ck_assert_uint_eq(pairs.count, copy_cases[_i].count);
        ck_assert_int_eq(pairs.truncated, copy_cases[_i].count > 0);
        for (size_t i = 0; i < pairs.count; i++) {
            ck_assert(aabb_text_equals(aabb_entry_id(pairs.pair[i].a), aabb_text_of("0")));
        }
    }
    aabb_pairs_free(&pairs);
    free_copies();
}
END_TEST

static bool stop_at_once(void *calls, const aabb_pair *pair) {
    (void)pair;
    ++*(int *)calls;
    return false;
}

START_TEST(a_visitor_can_stop) {
    make_copies(300, cube(0, 1), cube(0, 1));
    const aabb_pairing both_ways = {.other_masked = true, .other_mask = 1};
    const aabb_entry *entry = aabb_version_find(copies, aabb_text_of("0"));
    int calls = 0;
    ck_assert_int_eq(aabb_visit_pairs(copies, &both_ways, NULL, stop_at_once, &calls), AABB_OK);
    ck_assert_int_eq(aabb_visit_pairs_of(copies, &both_ways, entry, NULL, stop_at_once, &calls),
                     AABB_OK);
    ck_assert_int_eq(
        aabb_visit_pairs(copies, &(aabb_pairing){.other = copies}, NULL, stop_at_once, &calls),
        AABB_OK);
    ck_assert_int_eq(calls, 3);
    free_copies();
}
END_TEST

START_TEST(an_entry_of_another_version_stands_in_for_its_namesake) {
    make_copies(3, cube(0, 1), cube(0, 1));
    aabb_draft *draft = aabb_draft_begin(copies_set);
    numbered_put(draft, 0, cube(1, 2));
    const aabb_entry *moved = aabb_version_find(aabb_draft_version(draft), aabb_text_of("0"));
    const aabb_pairing both_ways = {.other_masked = true, .other_mask = 1};
    ck_assert_int_eq(aabb_visit_pairs_of(copies, &both_ways, moved, NULL, log_pair, &visited),
                     AABB_OK);
    ck_assert_uint_eq(visited.count, 4);
    visited.count = 0;
    aabb_draft_drop(draft);
    free_copies();
}
END_TEST

START_TEST(bad_pairings_are_invalid) {
    const aabb_pairing bad[] = {
        {.max_distance = -1}, {.max_distance = NAN}, {.max_distance = 1, .skip_touching = true}};
    make_copies(2, cube(0, 1), cube(0, 1));
    const aabb_entry *entry = aabb_version_find(copies, aabb_text_of("0"));
    aabb_pairs pairs = {0};
    ck_assert_int_eq(aabb_query_pairs(copies, &bad[_i], 1, NULL, &pairs), AABB_INVALID);
    ck_assert_int_eq(aabb_visit_pairs(copies, &bad[_i], NULL, log_pair, &visited), AABB_INVALID);
    ck_assert_int_eq(aabb_visit_pairs_of(copies, &bad[_i], entry, NULL, log_pair, &visited),
                     AABB_INVALID);
    free_copies();
}
END_TEST

/* 100 copies make 4,950 pairs, or 10,000 as two sets. A limit of 500 ends in a scan, and one of
 * 4,000 in a sort, or as two sets in a walk in order. */
static aabb_status query_copies(int way, aabb_work *work, aabb_pairs *pairs) {
    const aabb_pairing pairing = {.other = way < 2 ? NULL : copies};
    return aabb_query_pairs(copies, &pairing, way % 2 ? 4000 : 500, work, pairs);
}

START_TEST(any_allocation_may_fail) {
    make_copies(100, cube(0, 1), cube(0, 1));
    size_t used = aabb_memory_used();
    bool refused = true;
    for (long spare = 0; refused; spare++) {
        aabb_pairs pairs = {0};
        memory_fail_after(spare);
        aabb_status status = query_copies(_i, NULL, &pairs);
        refused = memory_restore();
        ck_assert_int_eq(status, refused ? AABB_NO_MEMORY : AABB_OK);
        aabb_pairs_free(&pairs);
        ck_assert_uint_eq(aabb_memory_used(), used);
    }
    free_copies();
}
END_TEST

static bool count_down(void *asks_left) {
    return --*(int *)asks_left >= 0;
}

START_TEST(work_may_stop_it_at_any_point) {
    make_copies(100, cube(0, 1), cube(0, 1));
    aabb_pairs pairs = {0};
    int asks = 0;
    for (int left = -1; left < 0; asks++) {
        left = asks;
        aabb_work work = {.keep_going = count_down, .context = &left};
        aabb_status status = query_copies(_i, &work, &pairs);
        ck_assert_int_eq(status, left < 0 ? AABB_INTERRUPTED : AABB_OK);
    }
    ck_assert_int_gt(asks, 3);
    aabb_pairs_free(&pairs);
    free_copies();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("pairs", &tests);
    tcase_add_loop_test(tests, pairs_equal_brute_force, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, pairs_across_versions_and_their_changes_equal_brute_force, 0,
                        2 * SCENE_COUNT);
    tcase_add_loop_test(tests, many_copies_cost_a_few_steps_a_box, 0,
                        sizeof copy_cases / sizeof *copy_cases);
    tcase_add_test(tests, a_visitor_can_stop);
    tcase_add_test(tests, an_entry_of_another_version_stands_in_for_its_namesake);
    tcase_add_loop_test(tests, bad_pairings_are_invalid, 0, 3);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 4);
    tcase_add_loop_test(tests, work_may_stop_it_at_any_point, 0, 4);
    return suite;
}
