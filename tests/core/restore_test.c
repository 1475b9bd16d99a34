#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "core/set/version_internal.h"
#include "tests/core/scene.h"
#include "tests/core/set_model.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/interpolation.h>

enum {
    REVISIONS = 40
};

static aabb_set *set;
static set_model model;
static rng dice;

static void start(int seed, size_t count) {
    dice = (rng){(uint64_t)seed};
    set = model_set_new(&model, id_list_of((id_style)(seed % ID_STYLES), &dice), count);
    ck_assert_int_eq(aabb_set_keep_history(set, REVISIONS), AABB_OK);
}

static void tear_down(void) {
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static aabb_status restore(aabb_draft *draft, uint64_t revision, aabb_work *work, size_t *count) {
    const aabb_version *past = aabb_set_pin_at(set, revision);
    aabb_status status = aabb_draft_restore(draft, past, work, count);
    aabb_version_unpin(past);
    return status;
}

/* Two of the model's items have the same values only if they have the same write. */
static void restore_both(aabb_draft *draft, uint64_t revision, const set_model *then) {
    size_t expected = 0;
    for (size_t i = 0; i < MODEL_IDS; i++) {
        expected += model.item[i].write != then->item[i].write;
    }
    size_t count = SIZE_MAX;
    ck_assert_int_eq(restore(draft, revision, NULL, &count), AABB_OK);
    ck_assert_uint_eq(count, expected);
    model = *then;
    expect_content(aabb_draft_version(draft), &model);
}

static void edit_somehow(aabb_draft *draft) {
    const uint32_t kind = rng_below(&dice, 8);
    aabb_status status = kind < 2 ? model_load(&model, draft, &dice, rng_below(&dice, 900), kind)
                                  : model_edit(&model, draft, &dice, rng_below(&dice, 30));
    ck_assert_int_eq(status, AABB_OK);
}

START_TEST(any_mix_of_edits_and_restores_matches_the_model) {
    static set_model past[REVISIONS + 2];
    start(_i, _i == 0 ? 0 : 800);
    past[1] = model;
    for (uint32_t tip = 1; tip <= REVISIONS; tip++) {
        aabb_draft *draft = aabb_draft_begin(set);
        const uint32_t steps = rng_below(&dice, 8);
        const uint32_t back = rng_below(&dice, tip < 4 || tip % 4 == 0 ? tip : 4);
        if (steps & 1) {
            edit_somehow(draft);
        }
        if (steps & 2) {
            restore_both(draft, tip - back, &past[tip - back]);
        }
        if (steps & 4) {
            edit_somehow(draft);
        }
        aabb_draft_commit(draft);
        past[tip + 1] = model;
        ck_assert(aabb_set_is_sound(set));
        if (steps == 2) {
            const aabb_version *before = aabb_set_pin_at(set, tip);
            expect_diff(before, &past[tip], aabb_set_tip(set), &model);
            aabb_version_unpin(before);
        }
    }
    for (uint64_t revision = 1; revision <= REVISIONS + 1; revision++) {
        const aabb_version *kept = aabb_set_pin_at(set, revision);
        expect_content(kept, &past[revision]);
        aabb_version_unpin(kept);
    }
}
END_TEST

#define TO(x, y, z)                                                                                \
    {                                                                                              \
        {{0, 0, 0}}, {                                                                             \
            { x, y, z }                                                                            \
        }                                                                                          \
    }

/* Each but the first differs from it in one thing. */
static const aabb_item variants[] = {
    {{"v", 1}, TO(1, 1, 0), 1, {"[1]", 3}, 5}, {{"v", 1}, TO(1, 1, -0.0), 1, {"[1]", 3}, 5},
    {{"v", 1}, TO(1, 1, 0), 2, {"[1]", 3}, 5}, {{"v", 1}, TO(1, 1, 0), 1, {"[2]", 3}, 5},
    {{"v", 1}, TO(1, 1, 0), 1, {"", 0}, 5},    {{"v", 1}, TO(1, 1, 0), 1, {"[1]", 3}, 0},
};

static void commit_item(const aabb_item *item) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_put(draft, item), AABB_OK);
    aabb_draft_commit(draft);
}

START_TEST(an_item_is_rewritten_only_if_some_bit_differs) {
    start(0, 10);
    commit_item(&variants[0]);
    commit_item(&variants[_i]);
    const aabb_entry *before = aabb_version_find(aabb_set_tip(set), variants->id);
    aabb_draft *draft = aabb_draft_begin(set);
    size_t count;
    ck_assert_int_eq(restore(draft, 2, NULL, &count), AABB_OK);
    ck_assert_uint_eq(count, _i > 0);
    const aabb_entry *after = aabb_version_find(aabb_draft_version(draft), variants->id);
    ck_assert((after == before) == (_i == 0));
    ck_assert(!signbit(aabb_entry_box(after).max.z));
    aabb_draft_commit(draft);
    ck_assert_int_eq(aabb_set_next_deadline(set), 5);
}
END_TEST

/* Few enough to be put back one by one, and so many that the indexes are rebuilt. */
static const unsigned edit_counts[] = {120, 1500};

/* Revision 2 then differs from 1 by that many edits. */
static set_model start_with_edits(int index) {
    start(index, 700);
    const set_model first = model;
    model_commit(&model, set, &dice, edit_counts[index]);
    return first;
}

START_TEST(any_allocation_may_fail) {
    const set_model first = start_with_edits(_i);
    size_t count;
    long spare = 0;
    for (;; spare++) {
        aabb_draft *draft = aabb_draft_begin(set);
        memory_fail_after(spare);
        const aabb_status status = restore(draft, 1, NULL, &count);
        const bool was_refused = memory_restore();
        if (status == AABB_OK) {
            expect_content(aabb_draft_version(draft), &first);
        } else {
            ck_assert(was_refused && status == AABB_NO_MEMORY);
        }
        aabb_draft_drop(draft);
        ck_assert(aabb_set_is_sound(set));
        expect_content(aabb_set_tip(set), &model);
        if (!was_refused) {
            break;
        }
    }
    ck_assert_int_gt(spare, 1);
}
END_TEST

static bool count_down(void *asks_left) {
    return (*(int *)asks_left)-- > 0;
}

START_TEST(an_interrupted_restore_can_be_reverted) {
    const set_model first = start_with_edits(_i);
    aabb_draft *draft = aabb_draft_begin(set);
    int asks = 0;
    for (;; asks++) {
        aabb_work work = {.keep_going = count_down, .context = &(int){asks}};
        const aabb_status status = restore(draft, 1, &work, &(size_t){0});
        if (status == AABB_OK) {
            break;
        }
        ck_assert_int_eq(status, AABB_INTERRUPTED);
        aabb_draft_revert(draft);
        expect_content(aabb_draft_version(draft), &model);
    }
    ck_assert_int_gt(asks, 0);
    aabb_draft_commit(draft);
    expect_content(aabb_set_tip(set), &first);
}
END_TEST

/* A large upsert builds the map of ids afresh, so the two versions share entries but no nodes. */
START_TEST(passing_entries_that_do_not_differ_is_work_too) {
    enum {
        COUNT = 4000
    };
    dice = (rng){1};
    set = scene_set(&SCENES[0], &dice, COUNT);
    aabb_draft *draft = aabb_draft_begin(set);
    aabb_load *load = aabb_load_new();
    numbered_id id;
    for (uint32_t i = COUNT; i < 2 * COUNT; i++) {
        aabb_load_add(load, &(aabb_item){.id = numbered_id_of(&id, i)}, 0);
    }
    ck_assert_int_eq(aabb_draft_upsert(draft, load), AABB_OK);
    aabb_load_free(load);
    for (uint32_t i = COUNT; i < 2 * COUNT; i++) {
        aabb_draft_delete(draft, numbered_id_of(&id, i));
    }
    aabb_work work = {0};
    size_t count;
    ck_assert_int_eq(aabb_draft_restore(draft, aabb_set_tip(set), &work, &count), AABB_OK);
    ck_assert_uint_eq(count, 0);
    ck_assert_uint_gt(work.steps, COUNT / 200);
    aabb_draft_drop(draft);
}
END_TEST

START_TEST(the_work_follows_what_differs) {
    start(0, MODEL_IDS);
    model_commit(&model, set, &dice, 3);
    aabb_draft *draft = aabb_draft_begin(set);
    aabb_work work = {0};
    size_t count;
    ck_assert_int_eq(restore(draft, 1, &work, &count), AABB_OK);
    ck_assert_uint_eq(count, 3);
    ck_assert_uint_lt(work.steps, MODEL_IDS / 10);
    aabb_draft_drop(draft);
}
END_TEST

START_TEST(only_a_version_of_the_same_set_will_do) {
    start(0, 3);
    aabb_set *other = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    size_t count;
    ck_assert_int_eq(aabb_draft_restore(draft, aabb_set_tip(other), NULL, &count), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_restore(draft, aabb_draft_version(draft), NULL, &count),
                     AABB_INVALID);
    aabb_draft_drop(draft);
    aabb_set_free(other);
}
END_TEST

/* The last revision from `first` on whose time is at most `time_ms`, or 0. */
static uint64_t last_by(const double *times, uint64_t first, uint64_t last, double time_ms) {
    while (last >= first && times[last] > time_ms) {
        last--;
    }
    return last >= first ? last : 0;
}

static void expect_ticks(const aabb_version *latest, const double *times, uint64_t first) {
    const uint64_t last = aabb_version_revision(latest);
    for (int halves = 0; halves <= 2 * times[last]; halves++) {
        const double time_ms = halves / 2.0;
        const uint64_t earlier = last_by(times, first, last, time_ms);
        const uint64_t later = earlier == 0 || times[earlier] == time_ms
                                   ? earlier
                                   : last_by(times, first, last, times[earlier + 1]);
        aabb_ticks found = {0};
        aabb_version_find_ticks(latest, time_ms, &found);
        if (found.earlier != earlier || found.later != later) {
            ck_abort_msg("the ticks around %g differ", time_ms);
        }
    }
}

START_TEST(ticks_begin_at_the_last_restore) {
    double times[REVISIONS + 1] = {0};
    uint64_t first = 2;
    start(_i, 0);
    for (uint32_t revision = 2; revision <= REVISIONS; revision++) {
        aabb_draft *draft = aabb_draft_begin(set);
        times[revision] = times[revision - 1] + rng_below(&dice, 3);
        aabb_draft_set_time(draft, times[revision]);
        if (revision > 2 && rng_below(&dice, 8) == 0) {
            const uint32_t to = 2 + rng_below(&dice, revision - 2);
            ck_assert_int_eq(restore(draft, to, NULL, &(size_t){0}), AABB_OK);
            times[revision] = times[to];
            first = revision;
        }
        ck_assert_double_eq(aabb_version_time_ms(aabb_draft_version(draft)), times[revision]);
        expect_ticks(aabb_draft_version(draft), times, first);
        aabb_draft_commit(draft);
    }
    ck_assert_uint_gt(first, 2);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("restore", &tests);
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, any_mix_of_edits_and_restores_matches_the_model, 0, ID_STYLES);
    tcase_add_loop_test(tests, an_item_is_rewritten_only_if_some_bit_differs, 0,
                        sizeof variants / sizeof *variants);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
    tcase_add_loop_test(tests, an_interrupted_restore_can_be_reverted, 0, 2);
    tcase_add_test(tests, passing_entries_that_do_not_differ_is_work_too);
    tcase_add_test(tests, the_work_follows_what_differs);
    tcase_add_test(tests, only_a_version_of_the_same_set_will_do);
    tcase_add_loop_test(tests, ticks_begin_at_the_last_restore, 0, 4);
    return suite;
}
