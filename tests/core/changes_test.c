#include "core/memory/memory.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/changes.h>

#include <stdlib.h>

enum {
    MAX_BOXES = 2000
};

static rng seeded;
static aabb_set *set;
static aabb_draft *draft;
static const aabb_version *versions[2]; /* a pinned one, and the draft's */
static aabb_changes changes;
static aabb_pair_changes pair_changes;

static void begin(aabb_set *filled) {
    set = filled;
    versions[0] = aabb_set_pin(set);
    draft = aabb_draft_begin(set);
    versions[1] = aabb_draft_version(draft);
}

static void commit_and_begin_again(void) {
    aabb_version_unpin(versions[0]);
    aabb_draft_commit(draft);
    begin(set);
}

static void tear_down(void) {
    aabb_changes_free(&changes);
    aabb_pair_changes_free(&pair_changes);
    aabb_draft_drop(draft);
    aabb_version_unpin(versions[0]);
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static void edit(const scene *place, uint32_t id_count, unsigned edits) {
    for (; edits > 0; edits--) {
        if (scene_edit(place, &seeded, draft, id_count) != AABB_OK) {
            ck_abort_msg("an edit failed");
        }
    }
}

static aabb_scope both(aabb_work *work) {
    return (aabb_scope){.versions = versions, .version_count = 2, .work = work};
}

/* A version's entries by id, each with its namesake in the other version, or NULL. */
typedef struct entry_list {
    const aabb_version *other;
    const aabb_entry *entry[MAX_BOXES], *namesake[MAX_BOXES];
    size_t count;
} entry_list;

static bool add_entry(void *context, const aabb_entry *entry) {
    entry_list *all = context;
    all->entry[all->count] = entry;
    all->namesake[all->count++] = aabb_version_find(all->other, aabb_entry_id(entry));
    return true;
}

static const entry_list *entry_list_of(size_t side) {
    static entry_list all;
    all.other = versions[!side];
    all.count = 0;
    aabb_version_scan(versions[side], (aabb_text){0}, add_entry, &all);
    return &all;
}

static bool is_hit(const aabb_scope *scope, const aabb_region *region, const aabb_entry *entry) {
    if (!region || !entry) {
        return false;
    }
    aabb_item item = aabb_entry_item(entry);
    for (size_t i = 0; i < scope->exclude_count; i++) {
        if (aabb_text_equals(scope->exclude[i], item.id)) {
            return false;
        }
    }
    return (!scope->masked || item.layers & scope->mask) && aabb_region_matches(region, item.box);
}

/* `hits` are those of one side that the other lacks, or else those that it has in another form. */
static size_t expect_hits(const aabb_hits *hits, const aabb_scope *scope,
                          const aabb_region *const regions[2], size_t side, bool on_both) {
    const entry_list *all = entry_list_of(side);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        bool there = is_hit(scope, regions[!side], all->namesake[i]);
        if (!is_hit(scope, regions[side], all->entry[i]) || there != on_both ||
            (there && all->entry[i] == all->namesake[i])) {
            continue;
        }
        if (count == hits->count || hits->hit[count].entry != all->entry[i] ||
            hits->hit[count].source != side) {
            ck_abort_msg("hit %zu is wrong or missing", count);
        }
        count++;
    }
    ck_assert_uint_eq(hits->count, count);
    return count;
}

/* Returns whether there was some of each. */
static bool expect_changes(const aabb_scope *scope, const aabb_region *was, const aabb_region *is) {
    const aabb_region *const regions[] = {was, is};
    size_t entered = expect_hits(&changes.entered, scope, regions, 1, false);
    size_t exited = expect_hits(&changes.exited, scope, regions, 0, false);
    return expect_hits(&changes.changed, scope, regions, 1, true) > 0 && entered > 0 && exited > 0;
}

static aabb_region random_region(const scene *place, aabb_plane *plane) {
    aabb_region region = {.relation = rng_below(&seeded, 4), .shape = rng_below(&seeded, 3)};
    if (region.relation == AABB_OVERLAPPING || region.relation == AABB_CONTAINING) {
        region.shape = AABB_SHAPE_BOX;
    }
    region.box = scene_box(place, &seeded, region.relation == AABB_CONTAINING ? 0 : 12);
    region.sphere.center = scene_point(place, &seeded);
    region.sphere.radius = rng_between(&seeded, 0, place->side);
    *plane = (aabb_plane){aabb_vec_of(1, 0, 0), scene_point(place, &seeded).x};
    region.planes = plane;
    region.plane_count = rng_below(&seeded, 2);
    return region;
}

static int compare_texts(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

static bool check_random_question(const scene *place) {
    enum {
        EXCLUDED = 12
    };
    numbered_id storage[EXCLUDED];
    aabb_text excluded[EXCLUDED];
    for (uint32_t i = 0; i < EXCLUDED; i++) {
        excluded[i] = numbered_id_of(&storage[i], i * 100 + rng_below(&seeded, 100));
    }
    qsort(excluded, EXCLUDED, sizeof *excluded, compare_texts);
    aabb_scope scope = both(NULL);
    scope.masked = rng_below(&seeded, 2);
    scope.mask = rng_below(&seeded, 8);
    scope.exclude = excluded;
    scope.exclude_count = rng_below(&seeded, 2) ? EXCLUDED : 0;

    aabb_plane planes[2];
    const aabb_region first = random_region(place, &planes[0]);
    aabb_region second = rng_below(&seeded, 4) == 0 ? random_region(place, &planes[1]) : first;
    if (rng_below(&seeded, 4) == 0) {
        second.sphere.center.axis[rng_below(&seeded, 3)] = scene_point(place, &seeded).x;
    }
    const aabb_region *was = rng_below(&seeded, 8) > 0 ? &first : NULL;
    const aabb_region *is = rng_below(&seeded, 8) > 0 ? &second : NULL;
    ck_assert_int_eq(aabb_query_changes(&scope, was, is, &changes), AABB_OK);
    return expect_changes(&scope, was, is);
}

START_TEST(region_changes_are_the_difference_of_two_answers) {
    static const unsigned edits[] = {0, 1, 30, 290, 900, 4000};
    seeded = (rng){_i};
    const scene *place = &SCENES[_i];
    begin(scene_set(place, &seeded, MAX_BOXES * 3 / 4));
    size_t rich = 0;
    for (size_t round = 0; round < sizeof edits / sizeof *edits; round++) {
        edit(place, MAX_BOXES, edits[round]);
        for (int question = 0; question < 16; question++) {
            rich += check_random_question(place);
        }
        commit_and_begin_again();
    }
    ck_assert_uint_gt(rich, 5);
}
END_TEST

/* `pairs` are those of one side that the other lacks. */
static size_t expect_pairs(const aabb_pairs *pairs, const aabb_pairing *pairing, size_t side) {
    const entry_list *all = entry_list_of(side);
    size_t count = 0;
    for (size_t a = 0; a < all->count; a++) {
        for (size_t b = 0; b < all->count; b++) {
            if (!aabb_pairing_matches(pairing, all->entry[a], all->entry[b]) ||
                (all->namesake[a] && all->namesake[b] &&
                 aabb_pairing_matches(pairing, all->namesake[a], all->namesake[b]))) {
                continue;
            }
            if (count == pairs->count || pairs->pair[count].a != all->entry[a] ||
                pairs->pair[count].b != all->entry[b]) {
                ck_abort_msg("pair %zu is wrong or missing", count);
            }
            count++;
        }
    }
    ck_assert_uint_eq(pairs->count, count);
    return count;
}

static size_t expect_pair_changes(const aabb_pairing *pairing) {
    ck_assert(!pair_changes.truncated);
    return expect_pairs(&pair_changes.entered, pairing, 1) +
           expect_pairs(&pair_changes.exited, pairing, 0);
}

static aabb_status ask_pairs(const aabb_pairing *pairing, size_t limit, aabb_work *work) {
    return aabb_query_pair_changes(versions[0], versions[1], pairing, limit, work, &pair_changes);
}

static size_t check_random_pairing(const scene *place) {
    aabb_pairing pairing = {.masked = rng_below(&seeded, 2)};
    pairing.mask = rng_below(&seeded, 8);
    pairing.other_masked = rng_below(&seeded, 2);
    pairing.other_mask = rng_below(&seeded, 8);
    pairing.max_distance = rng_below(&seeded, 2) ? place->max_size : 0;
    pairing.skip_touching = pairing.max_distance == 0 && rng_below(&seeded, 2);
    ck_assert_int_eq(ask_pairs(&pairing, SIZE_MAX, NULL), AABB_OK);
    size_t count = expect_pair_changes(&pairing);
    for (size_t short_by = 0; short_by < 2 && short_by <= count; short_by++) {
        ck_assert_int_eq(ask_pairs(&pairing, count - short_by, NULL), AABB_OK);
        ck_assert_int_eq(pair_changes.truncated, short_by);
    }
    return count;
}

START_TEST(pair_changes_are_the_difference_of_two_answers) {
    static const unsigned edits[] = {0, 1, 20, 300};
    seeded = (rng){_i};
    const scene *place = &SCENES[_i];
    begin(scene_set(place, &seeded, 100));
    size_t found = 0;
    for (size_t round = 0; round < sizeof edits / sizeof *edits; round++) {
        edit(place, 130, edits[round]);
        for (int question = 0; question < 8; question++) {
            found += check_random_pairing(place);
        }
        commit_and_begin_again();
    }
    ck_assert_uint_gt(found, 50);
}
END_TEST

static const aabb_region everywhere = {.shape = AABB_SHAPE_PLANES};

static aabb_box tile(uint32_t number, double height) {
    uint32_t row = number / 200;
    return span(number % 200, number % 200 + 1, height, height + 1, row, row + 1);
}

static void begin_on_floor(uint32_t tiles) {
    begin(aabb_set_new(1));
    for (uint32_t number = 0; number < tiles; number++) {
        numbered_put(draft, number, tile(number, 0));
    }
    commit_and_begin_again();
}

static void lift_tiles(uint32_t count) {
    for (uint32_t number = 0; number < count; number++) {
        numbered_put(draft, number, tile(number, 2));
    }
}

static uint64_t steps_for(const aabb_region *region) {
    aabb_work work = {0};
    aabb_scope scope = both(&work);
    ck_assert_int_eq(aabb_query_changes(&scope, region, region, &changes), AABB_OK);
    return work.steps;
}

START_TEST(the_cost_follows_the_changes) {
    static const uint32_t counts[] = {10, 300};
    /* It cuts through every tile, and so is slow to search although it holds none. */
    const aabb_region slab = {.relation = AABB_WITHIN, .box = SPAN(0, 200, 0.4, 0.6, 0, 200)};
    begin_on_floor(40000);
    lift_tiles(counts[_i]);
    ck_assert_uint_lt(steps_for(&everywhere), 20 * (uint64_t)counts[_i]);
    ck_assert_uint_eq(changes.changed.count, counts[_i]);
    ck_assert_uint_lt(steps_for(&slab), 20 * (uint64_t)counts[_i]);

    aabb_work work = {0};
    ck_assert_int_eq(ask_pairs(&(aabb_pairing){0}, SIZE_MAX, &work), AABB_OK);
    ck_assert_uint_ge(pair_changes.exited.count, counts[_i]);
    ck_assert_uint_lt(work.steps, 200 * (uint64_t)counts[_i]);
}
END_TEST

START_TEST(or_the_matches_if_those_are_fewer) {
    begin_on_floor(10000);
    lift_tiles(10000);
    ck_assert_uint_lt(steps_for(&(aabb_region){.box = SPAN(0.5, 1.5, 0, 0, 0.5, 1.5)}), 2000);
    ck_assert_uint_eq(changes.exited.count, 4);
}
END_TEST

/* One for each way to the answer: by the changes, by the matches after a trial, and by those alone.
 */
static const struct {
    aabb_region was, is;
} questions[] = {
    {{.box = SPAN(0, 200, 0, 9, 0, 9)}, {.box = SPAN(0, 200, 0, 9, 0, 9)}},
    {{.box = SPAN(0, 9, 0, 1, 0, 9)}, {.box = SPAN(0, 9, 0, 1, 0, 9)}},
    {{.box = SPAN(0, 99, 0, 9, 0, 9)}, {.box = SPAN(50, 200, 0, 9, 0, 9)}},
};

START_TEST(a_region_may_find_no_memory) {
    begin_on_floor(1000);
    lift_tiles(500);
    const aabb_scope scope = both(NULL);
    for (long spare = 0;; spare++) {
        aabb_changes_free(&changes);
        memory_fail_after(spare);
        aabb_status status =
            aabb_query_changes(&scope, &questions[_i].was, &questions[_i].is, &changes);
        if (!memory_restore() || status == AABB_OK) {
            ck_assert(status == AABB_OK && spare > 0);
            break;
        }
        ck_assert_int_eq(status, AABB_NO_MEMORY);
    }
    expect_changes(&scope, &questions[_i].was, &questions[_i].is);
}
END_TEST

START_TEST(pairs_may_find_no_memory) {
    begin_on_floor(400);
    lift_tiles(100);
    numbered_put(draft, 400, span(0, 50, 0, 3, 0, 1));
    const aabb_pairing touching = {0};
    for (long spare = 0;; spare++) {
        aabb_pair_changes_free(&pair_changes);
        memory_fail_after(spare);
        aabb_status status = ask_pairs(&touching, SIZE_MAX, NULL);
        if (!memory_restore() || status == AABB_OK) {
            ck_assert(status == AABB_OK && spare > 1);
            break;
        }
        ck_assert_int_eq(status, AABB_NO_MEMORY);
    }
    expect_pair_changes(&touching);
}
END_TEST

static bool count_down(void *asks) {
    return --*(int *)asks != 0;
}

/* It is told to stop only once, so any later stage that carries on is caught. */
START_TEST(work_can_be_stopped_at_any_point) {
    begin_on_floor(MAX_BOXES);
    lift_tiles(MAX_BOXES / 2);
    for (int limit = 1, asks = 0; asks <= 0; limit++) {
        asks = limit;
        aabb_work work = {.keep_going = count_down, .context = &asks};
        aabb_scope scope = both(&work);
        aabb_status status =
            _i < 3 ? aabb_query_changes(&scope, &questions[_i].was, &questions[_i].is, &changes)
                   : ask_pairs(&(aabb_pairing){.skip_touching = true}, SIZE_MAX, &work);
        ck_assert_int_eq(status, asks > 0 ? AABB_OK : AABB_INTERRUPTED);
        ck_assert(limit > 1 || asks == 0);
    }
}
END_TEST

START_TEST(a_broken_rule_is_invalid_even_if_nothing_changed) {
    begin_on_floor(1);
    const aabb_region bad = {.shape = AABB_SHAPE_SPHERE, .sphere.radius = -1};
    aabb_scope scope = both(NULL);
    ck_assert_int_eq(aabb_query_changes(&scope, &bad, &bad, &changes), AABB_INVALID);
    ck_assert_int_eq(aabb_query_changes(&scope, &bad, NULL, &changes), AABB_INVALID);
    ck_assert_int_eq(aabb_query_changes(&scope, &everywhere, &bad, &changes), AABB_INVALID);
    ck_assert_int_eq(ask_pairs(&(aabb_pairing){.max_distance = -1}, 1, NULL), AABB_INVALID);
    scope.version_count = 1;
    ck_assert_int_eq(aabb_query_changes(&scope, &everywhere, &everywhere, &changes), AABB_INVALID);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("changes", &tests);
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, region_changes_are_the_difference_of_two_answers, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, pair_changes_are_the_difference_of_two_answers, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, the_cost_follows_the_changes, 0, 2);
    tcase_add_test(tests, or_the_matches_if_those_are_fewer);
    tcase_add_loop_test(tests, a_region_may_find_no_memory, 0, 3);
    tcase_add_test(tests, pairs_may_find_no_memory);
    tcase_add_loop_test(tests, work_can_be_stopped_at_any_point, 0, 4);
    tcase_add_test(tests, a_broken_rule_is_invalid_even_if_nothing_changed);
    return suite;
}
