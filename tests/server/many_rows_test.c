/* Which threads run a call that has many rows. */
#include "core/memory/memory.h"
#include "tests/server/fixture.h"
#include "tests/support/kept.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

#define PACKED "Content-Type: " PACKED_MEDIA_TYPE "\r\n"

enum {
    HISTORY = 100,
    ROW_COUNT = 4000,
};

/* Its data is zeros. */
static aabb_text packed(const char *single_quoted, size_t data_bytes) {
    size_t json_bytes = (strlen(single_quoted) + 7) / 8 * 8;
    size_t bytes = 8 + json_bytes + data_bytes;
    char *body = keep(calloc(1, bytes + 1));
    body[0] = (char)json_bytes;
    body[1] = (char)(json_bytes >> 8);
    snprintf(body + 8, json_bytes + 1, "%-*s", (int)json_bytes, kept_json(single_quoted));
    return (aabb_text){body, bytes};
}

static aabb_text request_of(const char *line, aabb_text body) {
    kept_stream text;
    FILE *out = kept_stream_open(&text);
    fprintf(out, HARNESS_HEAD_FORMAT, line, PACKED, body.length);
    fwrite(body.bytes, 1, body.length, out);
    return kept_stream_close(&text);
}

/* The set does not exist, so nothing but the body can send it to a worker. */
static bool leaves_loop(const char *op, aabb_text body, int status) {
    ck_assert_uint_lt(body.length, 32 * KIB);
    harness_client client;
    harness_client_open(&client, &the_harness,
                        request_of(kept_printf("POST /v1/sets/s/%s", op), body),
                        HARNESS_PIECE_BYTES);
    do {
        harness_client_advance(&client);
    } while (client.need == NEED_YIELD);
    bool has_left = client.need == NEED_ENGINE;
    expect_reply(status, &client);
    return has_left;
}

static const char *vectors(int count) {
    return kept_printf("{'type':'f32','offset':0,'count':%d}", 3 * count);
}

START_TEST(a_small_body_of_many_rows_is_not_begun_on_the_loop) {
    start_harness();
    int count = _i == 0 ? 1000 : 2000;
    size_t bytes = 12 * (size_t)count;
    const char *read = kept_printf("{'each':{'point':%s}}", vectors(count));
    const char *write = kept_printf("{'each':{'id':{'type':'i32','offset':0,'count':%d},'by':%s}}",
                                    count, vectors(count));
    ck_assert_int_eq(leaves_loop("nearest", packed(read, bytes), 404), _i);
    ck_assert_int_eq(leaves_loop("move", packed(write, bytes), 404), _i);
}
END_TEST

START_TEST(a_small_body_whose_columns_share_their_data_is_not_decoded_on_the_loop) {
    start_harness();
    static const char *const spellings[] = {"count", "count", "CO_UNT", "co\\u0055nt"};
    const char *step = kept_printf("{'op':'nearest','each':{'point':%s}},", vectors(1000));
    const char *steps = kept_repeat(kept_replace(step, "count", spellings[_i]), _i == 0 ? 1 : 200);
    aabb_text body = packed(kept_printf("{'ops':[%s{'op':'unheard_of'}]}", steps), 12000);
    ck_assert_int_eq(leaves_loop("batch", body, 400), _i > 0);
}
END_TEST

START_TEST(a_tick_with_a_long_json_column_beside_its_numbers_stays_on_the_loop) {
    start_harness();
    const char *tick = kept_printf("{'ops':[{'op':'nearest','each':{'point':%s}},"
                                   "{'op':'move','id':1,'each':{'center':[%s{'id':2}]}}]}",
                                   vectors(500), kept_repeat("{'id':2,'offset':[0,1,0]},", 300));
    ck_assert(!leaves_loop("batch", packed(tick, 6000), 404));
}
END_TEST

static _Thread_local bool is_loop;
static _Thread_local int last_round;
static atomic_int this_round, worker_count;

/* Counts the workers that ask for memory for a read in each round. */
static bool count_workers(size_t bytes) {
    (void)bytes;
    if (!is_loop && budget_current_purpose() == BUDGET_SERVING && last_round != this_round) {
        last_round = this_round;
        worker_count++;
    }
    if (!is_loop) {
        sched_yield();
    }
    return true;
}

/* The box is at x = 2n after n steps. Even rows look where it was at their revision. */
START_TEST(threads_that_share_rows_each_see_the_revision_that_a_row_names) {
    is_loop = true;
    aabb_memory_set_gate(count_workers);
    start_harness();
    expect(200, "PUT /v1/sets/s", kept_printf("{\"history\":%d}", HISTORY));
    expect(200, "PUT /v1/sets/s/boxes/a", "{" UNIT_BOX "}");
    uint64_t first = number_in_reply("revision");
    for (int i = 0; i < HISTORY; i++) {
        expect(200, "POST /v1/sets/s/move", "{\"moves\":[{\"id\":\"a\",\"by\":[2,0,0]}]}");
    }
    kept_stream points;
    kept_stream revisions;
    kept_stream_open(&points);
    kept_stream_open(&revisions);
    for (int row = 0; row < ROW_COUNT; row++) {
        int steps = row * 37 % (HISTORY + 1);
        fprintf(points.file, ",[%d.5,0.5,0.5]", 2 * steps + 2 * (row % 2));
        fprintf(revisions.file, ",%" PRIu64, first + (uint64_t)steps);
    }
    const char *body =
        kept_printf("{\"result\":\"count\",\"each\":{\"point\":[%s],\"at\":[%s]}}",
                    kept_stream_close(&points).bytes + 1, kept_stream_close(&revisions).bytes + 1);
    const char *counts = kept_printf("\"counts\":[%s]", kept_repeat(",1,0", ROW_COUNT / 2) + 1);
    do {
        worker_count = 0;
        this_round++;
        assert_contains(expect(200, "POST /v1/sets/s/containing", body), counts);
    } while (worker_count < 2);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("many rows", &tests);
    tcase_add_loop_test(tests, a_small_body_of_many_rows_is_not_begun_on_the_loop, 0, 2);
    tcase_add_loop_test(
        tests, a_small_body_whose_columns_share_their_data_is_not_decoded_on_the_loop, 0, 4);
    tcase_add_test(tests, a_tick_with_a_long_json_column_beside_its_numbers_stays_on_the_loop);
    tcase_add_test(tests, threads_that_share_rows_each_see_the_revision_that_a_row_names);
    return suite;
}
