/* Many clients at once, on threads and sockets of their own. No test can end before its clients
 * have seen each other's work. tests/server/concurrency_test.c forces particular overlaps. */
#include "tests/api/fixture.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    CLIENTS = 6,
    ROUNDS = 100,
};

/* Each gets its number, from 0. */
typedef void client_role(int number);

typedef struct client_thread {
    pthread_t thread;
    client_role *role;
    int number;
} client_thread;

static void *run_role(void *context) {
    const client_thread *client = context;
    client->role(client->number);
    return NULL;
}

static void run_clients(client_role *role) {
    client_thread clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = (client_thread){.role = role, .number = i};
        ck_assert_int_eq(pthread_create(&clients[i].thread, NULL, run_role, &clients[i]), 0);
    }
    for (int i = 0; i < CLIENTS; i++) {
        pthread_join(clients[i].thread, NULL);
    }
}

/* Writers go on for as long as any reader has yet to see enough of them. */
static atomic_int readers_left;
static atomic_uint write_count;
static uint64_t first_revision;

/* Each write moves both boxes by one, so a revision says exactly where they are. */
static uint64_t read_whole_revision(uint64_t at_least) {
    reply seen = op("hull", "{}");
    ck_assert_uint_ge(reply_revision(seen), at_least);
    int x = (int)(reply_revision(seen) - first_revision);
    assert_reply(seen, kept_printf("{'box':{'min':[%d,0,0],'max':[%d,0,0]},'count':2}", x, x));
    return reply_revision(seen);
}

static void move_while_read(void) {
    for (uint64_t newest = first_revision; readers_left > 0; write_count++) {
        uint64_t written =
            reply_revision(op("batch", "{'ops':[{'op':'move','moves':[{'id':'a','by':[1,0,0]}]},"
                                       "{'op':'move','moves':[{'id':'b','by':[1,0,0]}]}]}"));
        ck_assert_uint_gt(written, newest);
        newest = read_whole_revision(written);
    }
}

static void read_through_changes(void) {
    uint64_t newest = first_revision;
    for (int changes = 0; changes < ROUNDS;) {
        uint64_t seen = read_whole_revision(newest);
        changes += seen > newest;
        newest = seen;
    }
    readers_left--;
}

static void move_or_read(int number) {
    (number % 2 == 0 ? move_while_read : read_through_changes)();
}

START_TEST(readers_see_whole_revisions) {
    first_revision = load("{'id':'a','points':[[0,0,0]]}{'id':'b','points':[[0,0,0]]}");
    readers_left = CLIENTS / 2;
    run_clients(move_or_read);
    ck_assert_uint_eq(read_whole_revision(first_revision) - first_revision, write_count);
}
END_TEST

/* In the next two tests all clients look before any writes, so every write has competitors. */
static pthread_barrier_t all_clients;

static void count_outcome(reply written) {
    ck_assert(written.status == 200 || written.status == 409);
    write_count += written.status == 200;
    pthread_barrier_wait(&all_clients);
}

static void assert_one_wins_each_round(client_role *role) {
    ck_assert_int_eq(pthread_barrier_init(&all_clients, NULL, CLIENTS), 0);
    run_clients(role);
    pthread_barrier_destroy(&all_clients);
    ck_assert_uint_eq(write_count, ROUNDS);
}

static void claim_plots(int number) {
    for (int plot = 0; plot < ROUNDS; plot++) {
        assert_reply_has(op("containing", kept_printf("{'point':[%d,0,0]}", plot)), "{'hits':[]}");
        pthread_barrier_wait(&all_clients);
        count_outcome(op("batch", kept_printf("{'ops':[{'op':'containing','point':[%d,0,0],"
                                              "'expect':'none'},{'op':'put','items':"
                                              "[{'id':'%d-%d','points':[[%d,0,0]]}]}]}",
                                              plot, number, plot, plot)));
    }
}

START_TEST(each_plot_is_claimed_once) {
    load("[]");
    assert_one_wins_each_round(claim_plots);
    assert_reply_has(call("GET /v1/sets/s", NULL), kept_printf("{'count':%d}", ROUNDS));
}
END_TEST

static void count_up(int number) {
    (void)number;
    for (int round = 0; round < ROUNDS; round++) {
        reply read = call("GET /v1/sets/s/boxes/n", NULL);
        pthread_barrier_wait(&all_clients);
        count_outcome(
            call(kept_printf("PUT /v1/sets/s/boxes/n?if_revision=%" PRIu64, reply_revision(read)),
                 kept_printf("{" UNIT ",'data':%d}", reply_member(read, "data")->valueint + 1)));
    }
}

START_TEST(if_revision_loses_no_update) {
    load("{'id':'n'," UNIT ",'data':0}");
    assert_one_wins_each_round(count_up);
    assert_reply_has(call("GET /v1/sets/s/boxes/n", NULL), kept_printf("{'data':%d}", ROUNDS));
}
END_TEST

/* Ends once it has seen the set come and go several times. */
static void export_through_changes(const char *lines) {
    bool existed = false;
    for (int changes = 0; changes < ROUNDS / 5;) {
        reply export = call("GET /v1/sets/s/boxes", NULL);
        bool exists = export.status != 404;
        ck_assert_msg(!exists || strcmp(export.body, lines) == 0, "got %.200s", export.body);
        changes += exists != existed;
        existed = exists;
    }
    readers_left--;
}

static void load_drop_or_export(int number) {
    const char *lines = row_of_boxes(200);
    if (number >= CLIENTS / 2) {
        export_through_changes(lines);
        return;
    }
    while (readers_left > 0) {
        if (number == 0) {
            int status = call("DELETE /v1/sets/s", NULL).status;
            ck_assert(status == 200 || status == 404);
        } else {
            assert_reply_has(call("PUT /v1/sets/s/boxes", lines), "{'count':200}");
        }
    }
}

START_TEST(a_set_is_whole_or_missing_while_it_is_loaded_and_dropped) {
    readers_left = CLIENTS / 2;
    run_clients(load_drop_or_export);
}
END_TEST

enum {
    MOVERS = 40,
    TIMES_PER_READ = 8,
};

static atomic_int last_tick, started_ticks;

/* Each mover is at x = the time. So at any time, a point at that x is in all of them. */
static const char *look_back_from(int tick) {
    kept_stream times;
    kept_stream points;
    kept_stream_open(&times);
    kept_stream_open(&points);
    for (int row = 0; row < TIMES_PER_READ; row++) {
        fprintf(times.file, ",%.2f", tick - 0.25 - row / 2.0);
        fprintf(points.file, ",[%.2f,0,0]", tick - 0.25 - row / 2.0);
    }
    return kept_printf("{'op':'containing','result':'count','skip_failed':true,"
                       "'each':{'at_time_ms':[%s],'point':[%s]}}",
                       kept_stream_close(&times).bytes + 1, kept_stream_close(&points).bytes + 1);
}

/* Returns whether any of the times was still kept. */
static bool check_look(const cJSON *result) {
    int kept = 0;
    for (const cJSON *count = cJSON_GetObjectItem(result, "counts")->child; count;
         count = count->next) {
        kept += count->valueint == MOVERS;
    }
    ck_assert_int_eq(kept + cJSON_GetArraySize(cJSON_GetObjectItem(result, "failed")),
                     TIMES_PER_READ);
    return kept > 0;
}

/* Of two that race, the later time may come first. */
static void play_tick(void) {
    const int tick = started_ticks++;
    kept_stream ids;
    kept_stream_open(&ids);
    for (int id = 0; id < MOVERS; id++) {
        fprintf(ids.file, ",%d", id);
    }
    reply got = op("batch", kept_printf("{'time_ms':%d,'ops':[{'op':'put','each':{'id':[%s]},'box':"
                                        "{'center':[%d,0,0],'size':[0.25,0,0]}},%s]}",
                                        tick, kept_stream_close(&ids).bytes + 1, tick,
                                        look_back_from(tick)));
    if (got.status == 200) {
        check_look(cJSON_GetArrayItem(reply_member(got, "results"), 1));
        last_tick = tick;
    } else {
        assert_problem(got, 400, "{'pointer':'/time_ms'}");
    }
}

static void tick_or_look_back(int number) {
    if (number < CLIENTS / 2) {
        while (readers_left > 0) {
            play_tick();
        }
        return;
    }
    for (int looks = 0, seen = 0; looks < ROUNDS / 2;) {
        const int tick = last_tick;
        reply got = op("batch", kept_printf("{'ops':[%s]}", look_back_from(tick)));
        looks += check_look(reply_member(got, "results")->child) && tick != seen;
        seen = tick;
    }
    readers_left--;
}

START_TEST(reads_between_ticks_are_exact_while_those_ticks_are_dropped) {
    call("PUT /v1/sets/s",
         kept_printf("{'clock':'manual','history':4,'durable':%s}", _i ? "true" : "false"));
    play_tick();
    readers_left = CLIENTS / 2;
    run_clients(tick_or_look_back);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("concurrency", &tests);
    tcase_add_test(tests, readers_see_whole_revisions);
    tcase_add_test(tests, each_plot_is_claimed_once);
    tcase_add_test(tests, if_revision_loses_no_update);
    tcase_add_test(tests, a_set_is_whole_or_missing_while_it_is_loaded_and_dropped);
    tcase_add_loop_test(tests, reads_between_ticks_are_exact_while_those_ticks_are_dropped, 0, 2);
    return suite;
}
