/* A large rebuild goes in steps, between which the set is written. Each test stops the worker as a
 * step asks for its memory. */
#include "core/memory/memory.h"
#include "core/set/upkeep.h"
#include "server/base/budget.h"
#include "tests/server/fixture.h"
#include "tests/server/held_store.h"
#include "tests/server/pause.h"
#include "tests/support/kept.h"
#include "tests/support/random.h"

enum {
    BOXES = 80000,
    /* A write of one box never asks for this much at once, and most steps do. */
    STEP_BYTES = 200 * 1024,
    WRITES = 10,
    UPSERT_BOXES = 2000,
};

static pause_point in_step;
static atomic_int steps_until_pause;
static atomic_size_t largest_bytes;
static atomic_bool is_watching;

static bool pause_if_due(size_t bytes) {
    budget_purpose purpose = budget_current_purpose();
    if (is_watching && purpose == BUDGET_GROWTH && bytes >= STEP_BYTES) {
        largest_bytes = bytes > largest_bytes ? bytes : largest_bytes;
        if (--steps_until_pause == 0) {
            pause_here(&in_step);
        }
    }
    return true;
}

/* Enough new boxes to use up the credit of the root. */
static aabb_text scattered_puts(void) {
    rng random = {1};
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    for (int i = 0; i < BOXES * 4 / 5; i++) {
        uint32_t x = rng_below(&random, BOXES);
        fprintf(out, "%s{\"id\":%d,\"min\":[%u,0,0],\"max\":[%u,1,1]}",
                i == 0 ? "{\"items\":[" : ",", i, x, x + 1);
    }
    fputs("]}", out);
    return kept_stream_close(&body);
}

/* The write that calls for the rebuild is still being committed when maintenance begins. */
START_TEST(queued_writes_are_answered_while_the_root_is_rebuilt) {
    pause_init(&in_step);
    aabb_memory_set_gate(pause_if_due);
    the_harness.store = held_store_open();
    start_harness();
    uint64_t revision = load_row(BOXES);
    held_store_hold_next();
    harness_client *wearing = begin_request("POST /v1/sets/s/put", "", scattered_puts());
    held_store_await_commit();
    steps_until_pause = 1;
    is_watching = true;
    held_store_release();
    expect_reply(200, wearing);
    pause_await(&in_step);

    harness_client *writes[WRITES];
    for (int i = 0; i < WRITES; i++) {
        writes[i] = begin_request(kept_printf("PUT /v1/sets/s/boxes/late%d", i), "",
                                  aabb_text_of("{" UNIT_BOX "}"));
    }
    /* The large write is owed three more steps. The one after those must find these done. */
    steps_until_pause = 4;
    pause_end(&in_step);
    pause_await(&in_step);
    for (int i = 0; i < WRITES; i++) {
        expect_reply(200, writes[i]);
    }
    expect(200, "GET /v1/sets/s", "");
    ck_assert_uint_eq(number_in_reply("revision"), revision + 1 + WRITES);
    ck_assert_uint_eq(number_in_reply("count"), BOXES + BOXES * 4 / 5 + WRITES);

    /* The rebuild goes on with no write to ask for it. */
    steps_until_pause = 2;
    pause_end(&in_step);
    pause_await(&in_step);
    is_watching = false;
    pause_end(&in_step);
    ck_assert_uint_le(largest_bytes, (size_t)AABB_REBUILD_STEP_BOXES * AABB_REBUILD_BYTES_PER_BOX);
}
END_TEST

/* Each is so small beside the set that its boxes are put in one by one. */
START_TEST(small_bulk_upserts_leave_a_large_rebuild_to_its_steps) {
    aabb_memory_set_gate(pause_if_due);
    start_harness();
    load_row(BOXES);
    is_watching = true;
    rng random = {1};
    for (int first = 0; first < BOXES; first += UPSERT_BOXES) {
        kept_stream body;
        FILE *out = kept_stream_open(&body);
        for (int i = first; i < first + UPSERT_BOXES; i++) {
            uint32_t x = rng_below(&random, BOXES);
            fprintf(out, "{\"id\":%d,\"min\":[%u,0,0],\"max\":[%u,1,1]}\n", i, x, x + 1);
        }
        expect(200, "POST /v1/sets/s/boxes", kept_stream_close(&body).bytes);
    }
    ck_assert_uint_gt(largest_bytes, 0);
    ck_assert_uint_le(largest_bytes, (size_t)AABB_REBUILD_STEP_BOXES * AABB_REBUILD_BYTES_PER_BOX);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("maintenance", &tests);
    tcase_add_test(tests, queued_writes_are_answered_while_the_root_is_rebuilt);
    tcase_add_test(tests, small_bulk_upserts_leave_a_large_rebuild_to_its_steps);
    return suite;
}
