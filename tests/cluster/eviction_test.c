/* Idle durable sets make way for other sets, even while matches refill all that is freed. */
#include "tests/cluster/cluster.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    TICK_MICROSECONDS = 15000,
    MATCH_COUNT = 4,
    BOXES_PER_TICK = 1000,
    TICKS_TO_FILL_MEMORY = 150,
    LEVEL_COUNT = 10,
    /* A level takes about 10 MB. */
    BOXES_PER_LEVEL = 40000,
};

typedef struct match {
    pthread_t thread;
    int number;
    atomic_int tick_count;
} match;

static match matches[MATCH_COUNT];
static atomic_bool is_over;

static const char *move_all(void) {
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    for (int i = 0; i < BOXES_PER_TICK; i++) {
        fprintf(out, "%s{'id':'%06d','by':[0,1,0]}", i == 0 ? "{'moves':[" : ",", i);
    }
    fputs("]}", out);
    return kept_json(kept_stream_close(&body).bytes);
}

static void *play(void *argument) {
    match *self = argument;
    const request tick = {kept_printf("POST /v1/sets/match-%d/move", self->number),
                          aabb_text_of(move_all()), NULL};
    for (; !is_over; self->tick_count++) {
        reply got = client_send(served, tick);
        ck_assert_msg(got.status == 200, "a tick got %s", got.body);
        usleep(TICK_MICROSECONDS);
    }
    return NULL;
}

static void start_matches(void) {
    served = cluster_join(LIST("--max-memory", "64M"));
    for (int i = 0; i < MATCH_COUNT; i++) {
        call(kept_printf("PUT /v1/sets/match-%d", i), "{'durable':false,'history':10000}");
        call(kept_printf("PUT /v1/sets/match-%d/boxes", i), row_of_boxes(BOXES_PER_TICK));
        matches[i].number = i;
        ck_assert_int_eq(pthread_create(&matches[i].thread, NULL, play, &matches[i]), 0);
    }
    for (int i = 0; i < MATCH_COUNT; i++) {
        while (matches[i].tick_count < TICKS_TO_FILL_MEMORY) {
            usleep(TICK_MICROSECONDS);
        }
    }
}

static void end_matches(void) {
    is_over = true;
    for (int i = 0; i < MATCH_COUNT; i++) {
        pthread_join(matches[i].thread, NULL);
    }
}

static void put_levels(const test_daemon *server) {
    const char *boxes = row_of_boxes(BOXES_PER_LEVEL);
    for (int i = 0; i < LEVEL_COUNT; i++) {
        assert_reply_has(client_call(server, kept_printf("PUT /v1/sets/level-%d/boxes", i), boxes),
                         kept_printf("{'count':%d}", BOXES_PER_LEVEL));
    }
}

START_TEST(more_sets_than_fit_are_read_in_turn_beside_matches) {
    test_daemon *roomy = cluster_join(NULL);
    put_levels(roomy);
    client_call(roomy, "PUT /v1/sets/paused", "{'clock':'manual'}");
    client_call(roomy, "POST /v1/sets/paused/batch",
                "{'time_ms':7.5,'ops':[{'op':'put','items':[{'id':'shot'," UNIT ",'ttl_ms':1}]}]}");
    daemon_stop(roomy);
    start_matches();
    assert_reply_has(call("GET /v1/sets/paused", NULL), "{'time_ms':7.5,'count':1}");
    for (int i = 0; i < LEVEL_COUNT; i++) {
        assert_reply_has(call(kept_printf("POST /v1/sets/level-%d/hull", i), "{}"),
                         kept_printf("{'count':%d}", BOXES_PER_LEVEL));
    }
    end_matches();
    ck_assert_double_lt(metric("aabbd_sets"), MATCH_COUNT + LEVEL_COUNT);

    /* The set that was idle longest went first, and comes back with its clock. */
    ck_assert_ptr_null(strstr(call("GET /v1/stats", NULL).body, "paused"));
    assert_reply_has(call("GET /v1/sets/paused", NULL), "{'time_ms':7.5,'count':1}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster eviction", &tests);
    tcase_add_test(tests, more_sets_than_fit_are_read_in_turn_beside_matches);
    return suite;
}
