#include "core/set/staging.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <aabb/interpolation.h>

static aabb_set *set;

static void set_up(void) {
    set = aabb_set_new(1);
}

static void tear_down(void) {
    aabb_set_free(set);
}

static double current_time_ms(void) {
    const aabb_version *version = aabb_set_pin(set);
    double time_ms = aabb_version_has_clock(version) ? aabb_version_time_ms(version) : -1;
    aabb_version_unpin(version);
    return time_ms;
}

START_TEST(the_time_is_committed_with_its_draft_and_then_kept) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, 5), AABB_OK);
    aabb_draft_drop(draft);
    ck_assert_double_eq(current_time_ms(), -1);

    draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, 2.5), AABB_OK);
    aabb_draft_commit(draft);
    aabb_draft_commit(aabb_draft_begin(set));
    ck_assert_double_eq(current_time_ms(), 2.5);
}
END_TEST

START_TEST(the_time_never_goes_back) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, -1), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, 7), AABB_OK);
    ck_assert_int_eq(aabb_draft_set_time(draft, 7), AABB_OK);
    ck_assert_int_eq(aabb_draft_set_time(draft, 6.5), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, NAN), AABB_INVALID);
    ck_assert_int_eq(aabb_draft_set_time(draft, INFINITY), AABB_INVALID);
    aabb_draft_commit(draft);
    ck_assert_double_eq(current_time_ms(), 7);
}
END_TEST

enum {
    LAST_REVISION = 40
};

/* `times` are by revision, and those from `oldest` to `latest` can be searched. */
static void expect_ticks(const aabb_version *latest, const double *times, uint64_t oldest,
                         double time_ms) {
    const uint64_t newest = aabb_version_revision(latest);
    aabb_ticks expected = {0};
    for (uint64_t revision = oldest; revision <= newest; revision++) {
        if (times[revision] <= time_ms) {
            expected = (aabb_ticks){revision, revision};
        } else if (times[expected.earlier] < time_ms &&
                   times[revision] == times[expected.earlier + 1]) {
            expected.later = revision;
        }
    }
    const aabb_status wanted = time_ms > times[newest] ? AABB_INVALID
                               : expected.earlier == 0 ? AABB_NOT_FOUND
                                                       : AABB_OK;
    aabb_ticks found;
    if (aabb_version_find_ticks(latest, time_ms, &found) != wanted ||
        (wanted == AABB_OK &&
         (found.earlier != expected.earlier || found.later != expected.later))) {
        ck_abort_msg("the ticks around %g differ", time_ms);
    }
}

static void expect_all_ticks(const aabb_version *latest, const double *times) {
    const uint64_t kept = aabb_set_oldest_revision(set);
    const uint64_t oldest = kept > 2 ? kept : 2; /* the first has no clock */
    for (int halves = -1; halves <= 2 * LAST_REVISION + 2; halves++) {
        expect_ticks(latest, times, oldest, halves / 2.0);
    }
}

START_TEST(ticks_are_found_among_kept_sealed_and_drafted_revisions) {
    rng random = {(uint64_t)_i};
    double times[LAST_REVISION + 1] = {0};
    uint64_t published = 1;
    aabb_set_keep_history(set, (size_t)_i * (size_t)_i);
    for (uint64_t revision = 2; revision <= LAST_REVISION; revision++) {
        aabb_draft *draft = aabb_draft_begin(set);
        times[revision] = times[revision - 1] + rng_below(&random, 2);
        aabb_draft_set_time(draft, times[revision]);
        expect_all_ticks(aabb_draft_version(draft), times);
        aabb_draft_seal(draft, revision);
        while (published < revision && rng_below(&random, 2) == 0) {
            aabb_set_publish(set, aabb_set_find_sealed(set, ++published));
            expect_all_ticks(aabb_set_tip(set), times);
        }
    }
}
END_TEST

START_TEST(a_reader_finds_no_tick_past_its_own_version_nor_across_skipped_revisions) {
    const uint64_t revisions[] = {2, 3, 6, 7};
    const aabb_version *pinned[4];
    aabb_ticks ticks;
    ck_assert_int_eq(aabb_version_find_ticks(aabb_set_tip(set), 0, &ticks), AABB_INVALID);
    aabb_set_keep_history(set, 9);
    for (int i = 0; i < 4; i++) {
        aabb_draft *draft = aabb_draft_begin(set);
        aabb_draft_set_time(draft, 10.0 * i);
        aabb_set_publish(set, aabb_draft_seal(draft, revisions[i]));
        pinned[i] = aabb_set_pin(set);
    }
    ck_assert_int_eq(aabb_version_find_ticks(pinned[3], 15, &ticks), AABB_NOT_FOUND);
    ck_assert_int_eq(aabb_version_find_ticks(pinned[3], NAN, &ticks), AABB_INVALID);
    ck_assert_int_eq(aabb_version_find_ticks(pinned[1], 15, &ticks), AABB_INVALID);
    ck_assert_int_eq(aabb_version_find_ticks(pinned[1], 5, &ticks), AABB_OK);
    ck_assert(ticks.earlier == 2 && ticks.later == 3);
    aabb_set_keep_history(set, 0);
    ck_assert_int_eq(aabb_version_find_ticks(pinned[1], 5, &ticks), AABB_NOT_FOUND);
    ck_assert_int_eq(aabb_version_find_ticks(pinned[1], 10, &ticks), AABB_OK);
    ck_assert(ticks.earlier == 3 && ticks.later == 3);
    for (int i = 0; i < 4; i++) {
        aabb_version_unpin(pinned[i]);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("clock", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_time_is_committed_with_its_draft_and_then_kept);
    tcase_add_test(tests, the_time_never_goes_back);
    tcase_add_loop_test(tests, ticks_are_found_among_kept_sealed_and_drafted_revisions, 0, 8);
    tcase_add_test(tests, a_reader_finds_no_tick_past_its_own_version_nor_across_skipped_revisions);
    return suite;
}
