/* A set's writer, with a placement of the test's own, as the set leaves memory. */
#include "server/engine/sets/local_placement.h"
#include "server/engine/write/change.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/writer.h"
#include "tests/support/suite.h"

#include <stdlib.h>

enum {
    WRITE_COUNT = 4
};

static set_events events;
static engine_stats stats;
static placement where;
static write_path path;
static thread_state thread;
static set_hold hold;
static hosted_set *set; /* live, with no writer */

static task *writes; /* WRITE_COUNT of them */
static atomic_size_t submitted_count;
static size_t admitted[WRITE_COUNT], admitted_count;

static void submit_next(thread_state *from) {
    size_t place = submitted_count++;
    if (place < WRITE_COUNT) {
        writes[place].done = task_free;
        task_make_internal(&writes[place], INTERNAL_EXPIRE, TEXT("s"));
        writer_submit(&path, from, &writes[place]);
    }
}

/* The last write comes as soon as the set's name has been given up. */
static void submit_last_if_due(void) {
    if (submitted_count == WRITE_COUNT - 1 && !hosted_set_is_listed(set)) {
        submit_next(&thread);
    }
}

static lookup hold_for_write(placement *self, size_t stripe, task *request) {
    (void)self, (void)stripe;
    submit_last_if_due();
    ck_assert(registry_find_or_add(path.sets, TEXT("s"), &request->hold, &request->problem));
    return LOOKUP_FOUND;
}

/* The first write ends the set, with others queued behind it. */
static admission admit_write(placement *self, thread_state *from, task *request) {
    (void)self;
    admitted[admitted_count++] = (size_t)(request - writes);
    if (request == &writes[0]) {
        while (submitted_count < WRITE_COUNT - 1) {
            submit_next(from);
        }
        hosted_set_end(set, SET_UNLOADING);
    }
    return ADMISSION_ANSWERED;
}

static void finish(placement *self, task *request) {
    (void)self;
    if (request == &writes[0]) {
        submit_last_if_due();
    }
    task_finish(request);
}

static void set_up(void) {
    problem error;
    thread_role_set(THREAD_WORKER);
    writes = calloc(WRITE_COUNT, sizeof *writes);
    ck_assert(thread_state_init(&thread, LANE_INTERACTIVE, STRIPE_OF_WORKERS));
    path = (write_path){
        .sets =
            registry_new((set_common){.stripe_count = 1, .events = &events, .stats = &stats}, 1),
        .placement = &where,
        .pool = workers_new(LANE_INTERACTIVE, 1),
    };
    placement *local = local_placement_new(path.sets);
    where = *local;
    local->free(local);
    where.loads_sets = true;
    where.hold_for_write = hold_for_write;
    where.admit_write = admit_write;
    where.finish = finish;

    ck_assert(registry_find_or_add(path.sets, TEXT("s"), &hold, &error));
    set = hold.set;
    ck_assert(write_queue_take_idle(set));
    hosted_set_make_live(set, set->options);
    ck_assert(write_queue_try_release(set));
}

static void tear_down(void) {
    workers_wait_idle(path.pool);
    workers_free(path.pool);
    set_hold_release(&hold);
    registry_free(path.sets);
    thread_state_destroy(&thread);
    free(writes);
}

START_TEST(writes_that_outlast_their_set_stay_ahead_of_later_ones) {
    submit_next(&thread);
    workers_wait_idle(path.pool);
    ck_assert_uint_eq(admitted_count, WRITE_COUNT);
    for (size_t i = 0; i < WRITE_COUNT; i++) {
        ck_assert_uint_eq(admitted[i], i);
    }
}
END_TEST

/* A write can reach the committer after a set has been chosen for eviction. */
START_TEST(a_set_is_not_unloaded_while_a_write_is_with_the_committer) {
    set->commits.in_flight = 1;
    set_hold chosen = hosted_set_hold(set, STRIPE_OF_WORKERS);
    writer_unload(&path, &chosen);
    ck_assert(hosted_set_exists(set));

    set->commits.in_flight = 0;
    chosen = hosted_set_hold(set, STRIPE_OF_WORKERS);
    writer_unload(&path, &chosen);
    ck_assert(hosted_set_was_unloaded(set));
}
END_TEST

/* An expiry goes by the set's name, so it can outlast its set and reach the next. */
START_TEST(the_wall_clock_expires_nothing_in_a_set_with_a_manual_one) {
    ck_assert(write_queue_take_idle(set));
    set->options = (set_options){.manual_clock = _i};
    aabb_draft *draft = aabb_draft_begin(set->boxes);
    ck_assert_int_eq(aabb_draft_put(draft, &(aabb_item){TEXT("a"), .expires_at_ms = 1}), AABB_OK);
    aabb_draft_commit(draft);

    task_make_internal(writes, INTERNAL_EXPIRE, TEXT("s"));
    writes->hold = hold;
    set_change change;
    const outcome result = change_prepare(&path.executor, &thread, writes, &change);
    ck_assert_int_eq(result, _i ? OUTCOME_FAILED : OUTCOME_ANSWERED);
    if (result == OUTCOME_ANSWERED) {
        aabb_draft_drop(change.draft);
    }
    ck_assert(write_queue_try_release(set));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("writer", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, writes_that_outlast_their_set_stay_ahead_of_later_ones);
    tcase_add_test(tests, a_set_is_not_unloaded_while_a_write_is_with_the_committer);
    tcase_add_loop_test(tests, the_wall_clock_expires_nothing_in_a_set_with_a_manual_one, 0, 2);
    return suite;
}
