/* The roles of daemons that a proxy checks every half second, on a clock that the test turns. */
#include "server/http/readiness.h"
#include "tests/support/suite.h"

enum {
    CHECK_MS = 500,
    STEP_MS = 100,
    MAX_LAG_MS = 2000,
    START_MS = 10000,
    LONGEST_OUTAGE_MS = 12000,
};

/* A daemon, and what the proxy last heard from it. */
typedef struct checked {
    atomic_bool is_cut_off;
    readiness state;
    bool fills[ROLE_WITNESS + 1];
} checked;

/* Each role is checked at a moment of its own. */
static void turn_clock(checked *self, bool is_cut_off, int phase_ms, int now_ms) {
    self->is_cut_off = is_cut_off;
    self->state.is_cut_off = &self->is_cut_off;
    for (proxy_role role = ROLE_FALLBACK; role <= ROLE_WITNESS; role++) {
        if ((now_ms + phase_ms * (int)role) % CHECK_MS == 0) {
            self->fills[role] = !readiness_check(&self->state, role, false, now_ms);
        }
    }
}

static bool gets_requests(const checked *self, const checked *other) {
    bool has_witness = self->fills[ROLE_WITNESS] || other->fills[ROLE_WITNESS];
    return self->fills[has_witness ? ROLE_PREFERRED : ROLE_FALLBACK];
}

static void replay_outage(int length_ms, int start_lag_ms, int end_lag_ms, int phase_ms) {
    checked early = {0};
    checked late = {0};
    int end_ms = START_MS + length_ms;
    bool has_moved = false;
    for (int now_ms = 0; now_ms < end_ms + START_MS; now_ms += STEP_MS) {
        turn_clock(&early, now_ms >= START_MS && now_ms < end_ms, 0, now_ms);
        turn_clock(&late, now_ms >= START_MS + start_lag_ms && now_ms < end_ms + end_lag_ms,
                   phase_ms, now_ms);
        has_moved |=
            now_ms >= START_MS && !(gets_requests(&early, &late) && gets_requests(&late, &early));
    }
    ck_assert_msg(!has_moved, "an outage of %d ms, with lags of %d and %d ms", length_ms,
                  start_lag_ms, end_lag_ms);
}

START_TEST(an_outage_that_daemons_notice_two_seconds_apart_moves_nothing) {
    for (int length_ms = MAX_LAG_MS * 2 + CHECK_MS; length_ms <= LONGEST_OUTAGE_MS;
         length_ms += 3 * STEP_MS) {
        for (int start_lag_ms = 0; start_lag_ms <= MAX_LAG_MS; start_lag_ms += CHECK_MS) {
            for (int end_lag_ms = -MAX_LAG_MS; end_lag_ms <= MAX_LAG_MS; end_lag_ms += CHECK_MS) {
                replay_outage(length_ms, start_lag_ms, end_lag_ms, _i * STEP_MS);
            }
        }
    }
}
END_TEST

START_TEST(a_daemon_that_is_cut_off_alone_is_passed_over_until_it_is_back) {
    checked lone = {0};
    checked other = {0};
    int end_ms = START_MS + LONGEST_OUTAGE_MS;
    for (int now_ms = 0; now_ms <= end_ms; now_ms += CHECK_MS) {
        turn_clock(&lone, now_ms > START_MS && now_ms < end_ms, 0, now_ms);
        turn_clock(&other, false, 0, now_ms);
        ck_assert(gets_requests(&other, &lone));
        ck_assert(gets_requests(&lone, &other) ==
                  (now_ms < START_MS + READINESS_SETTLE_MS || now_ms == end_ms));
    }
}
END_TEST

START_TEST(a_stop_waits_only_for_a_proxy_that_may_not_know_of_it) {
    atomic_bool is_cut_off = false;
    readiness state = {.is_cut_off = &is_cut_off};
    ck_assert(!readiness_awaits_proxy(&state, START_MS));

    readiness_check(&state, ROLE_PREFERRED, false, START_MS);
    ck_assert(readiness_awaits_proxy(&state, START_MS + READINESS_ABSENCE_MS - 1));
    ck_assert(!readiness_awaits_proxy(&state, START_MS + READINESS_ABSENCE_MS));

    int told_ms = START_MS + CHECK_MS;
    ck_assert_ptr_nonnull(readiness_check(&state, ROLE_PREFERRED, true, told_ms));
    ck_assert_ptr_nonnull(readiness_check(&state, ROLE_FALLBACK, true, told_ms + CHECK_MS));
    ck_assert(readiness_awaits_proxy(&state, told_ms + READINESS_NOTICE_MS - 1));
    ck_assert(!readiness_awaits_proxy(&state, told_ms + READINESS_NOTICE_MS));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("readiness", &tests);
    tcase_add_loop_test(tests, an_outage_that_daemons_notice_two_seconds_apart_moves_nothing, 0,
                        CHECK_MS / STEP_MS);
    tcase_add_test(tests, a_daemon_that_is_cut_off_alone_is_passed_over_until_it_is_back);
    tcase_add_test(tests, a_stop_waits_only_for_a_proxy_that_may_not_know_of_it);
    return suite;
}
