/* The versions that a run pins, on each kind of thread. */
#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/engine/calls/call_pins.h"
#include "tests/support/suite.h"

#include <aabb/draft.h>

enum {
    HISTORY = 300,
    /* It shares no factor with the history, so its multiples name every revision. */
    STRIDE = 64 + 3,
    THREAD_COUNT = 3,
};

static hosted_set set;
static thread_state thread;
static call_pins pins;

static void write_revisions(int count) {
    for (int i = 0; i < count; i++) {
        aabb_draft *draft = aabb_draft_begin(set.boxes);
        ck_assert_int_eq(aabb_draft_put(draft, &(aabb_item){.id = TEXT("a"), .layers = 1}),
                         AABB_OK);
        aabb_draft_commit(draft);
    }
}

static void begin(lane kind) {
    set.boxes = aabb_set_new(0);
    set.options = (set_options){.history = HISTORY};
    ck_assert_int_eq(aabb_set_keep_history(set.boxes, HISTORY), AABB_OK);
    write_revisions(HISTORY + 1);
    ck_assert(thread_state_init(&thread, kind, STRIPE_OF_WORKERS + (kind == LANE_LOOP)));
    call_pins_begin_read(&pins, &thread, &set);
}

static void end(void) {
    call_pins_end(&pins);
    aabb_set_keep_history(set.boxes, 0);
    aabb_set_collect(set.boxes);
    ck_assert_uint_eq(aabb_set_history_bytes(set.boxes), 0);
    thread_state_destroy(&thread);
    aabb_set_free(set.boxes);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static void *open_every_revision(void *unused) {
    for (uint64_t i = 0; i < HISTORY; i++) {
        uint64_t revision = 1 + i * STRIDE % HISTORY;
        const aabb_version *version = call_pins_open_revision(&pins, revision, &(problem){0});
        if (!version || aabb_version_revision(version) != revision) {
            ck_abort_msg("revision %d was not opened", (int)revision);
        }
    }
    return unused;
}

START_TEST(a_revision_is_pinned_once_and_outlasts_the_history) {
    begin(_i == 0 ? LANE_LOOP : LANE_INTERACTIVE);
    open_every_revision(NULL);
    write_revisions(2 * HISTORY);
    size_t bytes = aabb_memory_used();
    for (int round = 0; round < 20; round++) {
        open_every_revision(NULL);
    }
    ck_assert_uint_eq(aabb_memory_used(), bytes);
    problem error;
    ck_assert_ptr_null(call_pins_open_revision(&pins, 0, &error));
    ck_assert_int_eq(error.kind, PROBLEM_REVISION_GONE);
    end();
}
END_TEST

START_TEST(a_workers_pins_serve_other_threads_and_need_no_hazard_slot) {
    begin(LANE_BACKGROUND);
    pthread_t others[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        ck_assert_int_eq(pthread_create(&others[i], NULL, open_every_revision, NULL), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(others[i], NULL);
    }
    aabb_reader_release(thread.reader);
    write_revisions(2 * HISTORY);
    open_every_revision(NULL);
    ck_assert_uint_eq(aabb_version_revision(pins.base), HISTORY + 1);
    end();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("call pins", &tests);
    tcase_add_loop_test(tests, a_revision_is_pinned_once_and_outlasts_the_history, 0, 2);
    tcase_add_test(tests, a_workers_pins_serve_other_threads_and_need_no_hazard_slot);
    return suite;
}
