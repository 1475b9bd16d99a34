/* How the parts of one read are spread over idle cores, with jobs whose parts wait at gates. */
#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/engine/calls/shared_job.h"
#include "server/engine/task/workers.h"
#include "tests/server/pause.h"
#include "tests/support/suite.h"

#include <sched.h>
#include <sys/resource.h>

enum {
    CORE_COUNT = 2,
    LONG_JOBS_PER_OWNER = 4 * CORE_COUNT,
    PART_COUNT = 1000,
    OWNER = 7,
    OWNER_BYTES = 12345,
};

#define AMPLE_NS (600 * NS_PER_SECOND)

static worker_lanes lanes;

typedef void part_function(aabb_work *work);

/* The read of a test. Its first part is the caller's, and the next is a helper's, if they have
 * functions. */
static struct {
    job job;
    part_function *callers_part, *helpers_part;
    int part_count;
    atomic_bool cancelled;
    time_limit limit;

    call_scratch *callers_scratch;
    atomic_int next_part, callers_count, helpers_count;
    atomic_bool has_returned;
    int64_t helped_ns;
    pause_point callers_gate, helpers_gate;
    sem_t returned;
} the_read;

static bool do_part(void *parts, aabb_work *work, call_scratch *scratch) {
    ck_assert(parts == &the_read && !the_read.has_returned);
    if (the_read.next_part++ >= the_read.part_count) {
        return false;
    }
    bool is_callers = scratch == the_read.callers_scratch;
    part_function *first = is_callers ? the_read.callers_part : the_read.helpers_part;
    if ((is_callers ? the_read.callers_count++ : the_read.helpers_count++) == 0 && first) {
        first(work);
    }
    return true;
}

static void run_read(job *work, thread_state *thread) {
    (void)work;
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    uint64_t outer_bytes = budget_set_owner_bytes(OWNER_BYTES);
    the_read.callers_scratch = &thread->scratch;
    the_read.helped_ns = shared_job_run(
        do_part, &the_read, &the_read.limit,
        &(aabb_work){.keep_going = time_limit_holds, .context = &the_read.limit}, &thread->scratch);
    budget_set_owner_bytes(outer_bytes);
    budget_spend_on(before);
    the_read.has_returned = true;
    sem_post(&the_read.returned);
}

static void start_read(workers *pool, part_function *callers, part_function *helpers) {
    the_read.job = (job){.run = run_read, .owner = OWNER};
    the_read.callers_part = callers;
    the_read.helpers_part = helpers;
    the_read.next_part = the_read.callers_count = the_read.helpers_count = 0;
    the_read.has_returned = false;
    workers_post(pool, &the_read.job);
}

static void await_read(void) {
    while (sem_wait(&the_read.returned) != 0) {
    }
    ck_assert_int_eq(the_read.callers_count + the_read.helpers_count, the_read.part_count);
}

static void set_up(void) {
    ck_assert(worker_lanes_start(&lanes, CORE_COUNT));
    the_read.part_count = PART_COUNT;
    the_read.cancelled = false;
    the_read.limit = time_limit_of(AMPLE_NS, &the_read.cancelled);
    the_read.limit.may_queue = true;
    pause_init(&the_read.callers_gate);
    pause_init(&the_read.helpers_gate);
    sem_init(&the_read.returned, 0, 0);
}

static void tear_down(void) {
    worker_lanes_wait_idle(&lanes);
    worker_lanes_stop(&lanes);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static void pause_caller(aabb_work *work) {
    (void)work;
    pause_here(&the_read.callers_gate);
}

static void pause_helper(aabb_work *work) {
    (void)work;
    pause_here(&the_read.helpers_gate);
}

/* Each waits for the other, so that neither can take all the parts. */
static void start_both(workers *pool, part_function *callers, part_function *helpers) {
    start_read(pool, callers, helpers);
    pause_await(&the_read.callers_gate);
    pause_await(&the_read.helpers_gate);
}

static void work_until_stopped(aabb_work *work) {
    while (aabb_work_spend(work, 1000)) {
    }
}

static void pause_helper_then_work(aabb_work *work) {
    pause_helper(work);
    work_until_stopped(work);
}

static void pause_caller_then_work(aabb_work *work) {
    pause_caller(work);
    work_until_stopped(work);
}

/* Another request, which keeps its thread until it is let go. */
typedef struct other_job {
    job job;
    pause_point pause;
} other_job;

static void run_other(job *work, thread_state *thread) {
    (void)thread;
    pause_here(&AABB_CONTAINER_OF(work, other_job, job)->pause);
}

static void start_other(other_job *other, workers *pool, job terms) {
    other->job = terms;
    pause_init(&other->pause);
    workers_post(pool, &other->job);
    pause_await(&other->pause);
}

static int niceness_of_caller;

static void note_niceness(aabb_work *work) {
    niceness_of_caller = getpriority(PRIO_PROCESS, 0);
    pause_caller(work);
}

static void compare_with_caller(aabb_work *work) {
    pause_helper(work);
    ck_assert_int_eq(getpriority(PRIO_PROCESS, 0), niceness_of_caller);
    ck_assert_int_eq(budget_current_purpose(), BUDGET_RECLAIM);
    ck_assert_uint_eq(budget_owner_bytes(), OWNER_BYTES);
}

START_TEST(a_helper_has_the_callers_priority_and_budget_and_its_part_is_awaited) {
    start_both(_i == 0 ? lanes.interactive : lanes.background, note_niceness, compare_with_caller);
    pause_end(&the_read.callers_gate);
    while (the_read.next_part <= PART_COUNT) {
        sched_yield();
    }
    ck_assert(!the_read.has_returned);
    pause_end(&the_read.helpers_gate);
    await_read();
    ck_assert_int_eq(the_read.helpers_count, 1);
    ck_assert_int_gt(the_read.helped_ns, 0);
    ck_assert_int_eq(the_read.limit.budget_ns, AMPLE_NS - the_read.helped_ns);
}
END_TEST

static void expect_no_idle_core(aabb_work *work) {
    (void)work;
    ck_assert_int_eq(workers_idle_core_count(), 0);
}

START_TEST(no_helper_is_posted_while_another_job_has_the_core) {
    other_job other;
    start_other(&other, _i == 0 ? lanes.interactive : lanes.background,
                (job){.run = run_other, .owner = OWNER + 2});
    start_read(lanes.interactive, expect_no_idle_core, NULL);
    await_read();
    ck_assert_int_eq(the_read.helpers_count, 0);
    pause_end(&other.pause);
    worker_lanes_wait_idle(&lanes);
}
END_TEST

static void pause_caller_until_helper_leaves(aabb_work *work) {
    pause_caller(work);
    while (workers_idle_core_count() < 0) {
        sched_yield();
    }
}

START_TEST(a_helper_leaves_after_its_part_if_another_job_wants_the_core) {
    start_both(lanes.interactive, pause_caller_until_helper_leaves, pause_helper);
    other_job other;
    start_other(&other, lanes.interactive, (job){.run = run_other, .owner = OWNER + 2});
    pause_end(&the_read.helpers_gate);
    pause_end(&the_read.callers_gate);
    await_read();
    ck_assert_int_eq(the_read.helpers_count, 1);
    pause_end(&other.pause);
    worker_lanes_wait_idle(&lanes);
}
END_TEST

/* The caller is done long before a thread can wake, and do_part refuses to be called after that. */
START_TEST(a_helper_that_starts_late_does_nothing) {
    the_read.part_count = 1;
    for (int i = 0; i < 200; i++) {
        start_read(lanes.interactive, NULL, NULL);
        await_read();
        worker_lanes_wait_idle(&lanes);
    }
}
END_TEST

START_TEST(a_helpers_running_uses_up_the_time_limit) {
    const int64_t budget_ns = 5 * NS_PER_MS;
    the_read.limit.budget_ns = budget_ns;
    start_both(lanes.interactive, pause_caller, pause_helper_then_work);
    pause_end(&the_read.helpers_gate);
    while (the_read.next_part <= PART_COUNT) {
        sched_yield();
    }
    pause_end(&the_read.callers_gate);
    await_read();
    ck_assert_int_eq(the_read.limit.budget_ns, budget_ns - the_read.helped_ns);
    ck_assert_int_gt(the_read.helped_ns, 0);
}
END_TEST

START_TEST(cancelling_stops_every_thread) {
    start_both(lanes.interactive, _i == 0 ? pause_caller : pause_caller_then_work,
               pause_helper_then_work);
    pause_end(&the_read.callers_gate);
    pause_end(&the_read.helpers_gate);
    the_read.cancelled = true;
    await_read();
}
END_TEST

/* In the first round the caller has no long part of its own, and only waits. */
START_TEST(a_read_that_proves_long_is_stopped_if_its_set_has_no_room_for_one) {
    start_both(lanes.interactive, _i == 0 ? pause_caller : pause_caller_then_work,
               pause_helper_then_work);
    other_job others[LONG_JOBS_PER_OWNER];
    for (int i = 0; i < LONG_JOBS_PER_OWNER; i++) {
        start_other(&others[i], lanes.background,
                    (job){.run = run_other, .owner = OWNER, .is_long = true});
    }
    pause_end(&the_read.helpers_gate);
    pause_end(&the_read.callers_gate);
    await_read();
    ck_assert(the_read.limit.must_queue);
    for (int i = 0; i < LONG_JOBS_PER_OWNER; i++) {
        pause_end(&others[i].pause);
    }
    worker_lanes_wait_idle(&lanes);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("shared job", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_helper_has_the_callers_priority_and_budget_and_its_part_is_awaited,
                        0, 2);
    tcase_add_loop_test(tests, no_helper_is_posted_while_another_job_has_the_core, 0, 2);
    tcase_add_test(tests, a_helper_leaves_after_its_part_if_another_job_wants_the_core);
    tcase_add_test(tests, a_helper_that_starts_late_does_nothing);
    tcase_add_test(tests, a_helpers_running_uses_up_the_time_limit);
    tcase_add_loop_test(tests, cancelling_stops_every_thread, 0, 2);
    tcase_add_loop_test(tests, a_read_that_proves_long_is_stopped_if_its_set_has_no_room_for_one, 0,
                        2);
    return suite;
}
