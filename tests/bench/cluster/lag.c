/* The time from one daemon's reply to a write until another daemon shows it: as a watch's event,
 * for which the follower must hear of it, or to a read with min_revision, which makes it ask. */
#include "tests/bench/cluster/measures.h"
#include "tests/bench/cluster/writers.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define SET_PATH "/v1/sets/lag-0"
/* Far above the other writers' boxes. */
#define PROBE_BOX "{\"center\":[0,100,0],\"size\":[1,1,1]}"
#define BUSY_SLICE_SECONDS 0.1

enum {
    SAMPLES_IN_ROUND = 50,
    MAX_SAMPLES = MAX_ROUNDS * SAMPLES_IN_ROUND,
};

typedef struct series {
    const char *title;
    bool by_read, is_busy;
    size_t count;
    double replies[MAX_SAMPLES], lags[MAX_SAMPLES];
} series;

typedef struct probe {
    http_client *writer;           /* on the first daemon, as the others are */
    http_client *watcher, *reader; /* on the second */
    writers others;
    atomic_bool others_go_on;
} probe;

static void *keep_busy(void *context) {
    probe *self = context;
    while (self->others_go_on) {
        client_group_run(&self->others.members, BUSY_SLICE_SECONDS);
    }
    return NULL;
}

static void await_read(const probe *self, uint64_t revision) {
    char line[128];
    snprintf(line, sizeof line, "GET " SET_PATH "/boxes/probe?min_revision=%" PRIu64, revision);
    const char *reply = http_client_call(self->reader, line, TEXT(""));
    if (revision_in(reply) < revision) {
        fatal("a read for revision %" PRIu64 " got %s", revision, reply);
    }
}

/* The event has a later revision only if the follower has skipped to a snapshot. */
static void await_event(const probe *self, uint64_t revision) {
    const char *event = http_client_next_event(self->watcher);
    if (revision_in(event) < revision || !strstr(event, "\"probe\"")) {
        fatal("the event for revision %" PRIu64 " is %s", revision, event);
    }
}

static void take_sample(const probe *self, series *into) {
    double sent = timing_wall_seconds();
    uint64_t revision = revision_in(
        http_client_call(self->writer, "PUT " SET_PATH "/boxes/probe", TEXT(PROBE_BOX)));
    double replied = timing_wall_seconds();
    (into->by_read ? await_read : await_event)(self, revision);
    into->lags[into->count] = timing_wall_seconds() - replied;
    into->replies[into->count++] = replied - sent;
    if (into->by_read) {
        await_event(self, revision);
    }
}

static void take_round(probe *self, series *into) {
    pthread_t thread;
    self->others_go_on = into->is_busy;
    if (pthread_create(&thread, NULL, keep_busy, self) != 0) {
        fatal("cannot start a thread");
    }
    for (int i = 0; i < SAMPLES_IN_ROUND; i++) {
        take_sample(self, into);
    }
    self->others_go_on = false;
    pthread_join(thread, NULL);
}

static void print_row(series *row) {
    double lag = timing_median(row->lags, row->count);
    double reply = timing_median(row->replies, row->count);
    printf("| %s | %zu | %.2f | %.2f | %.2f | %.2f |\n", row->title,
           row->is_busy ? (size_t)CLIENT_GROUP_MAX_SIZE : 0, lag * 1e3,
           timing_percentile(row->lags, row->count, 99) * 1e3, reply * 1e3, lag / reply);
}

void measure_lag(const setup *given) {
    static series rows[] = {
        {.title = "a watch's event"},
        {.title = "a read with `min_revision`", .by_read = true},
        {.title = "a watch's event", .is_busy = true},
        {.title = "a read with `min_revision`", .by_read = true, .is_busy = true},
    };
    const size_t row_count = sizeof rows / sizeof *rows;
    probe self = {
        .writer = http_client_new(given->shared[0]->port),
        .watcher = http_client_new(given->shared[1]->port),
        .reader = http_client_new(given->shared[1]->port),
    };
    writers_begin(
        &self.others, "lag",
        (arrangement){.writer_count = CLIENT_GROUP_MAX_SIZE, .set_count = 1, .daemon_count = 1},
        given->shared);
    http_client_send(self.watcher, "POST " SET_PATH "/watch",
                     TEXT("{\"op\":\"intersecting\",\"box\":" PROBE_BOX "}"));
    http_client_next_event(self.watcher);

    for (size_t turn = 0; turn < given->rounds * row_count; turn++) {
        take_round(&self, &rows[turn % row_count]);
    }
    http_client_free(self.writer);
    http_client_free(self.watcher);
    http_client_free(self.reader);
    writers_end(&self.others, given->rounds * row_count * SAMPLES_IN_ROUND);

    printf("\n| from a write's reply to, on another daemon | other writers | p50 ms | p99 ms | "
           "the write, p50 ms | times the write |\n|---|---|---|---|---|---|\n");
    for (size_t i = 0; i < row_count; i++) {
        print_row(&rows[i]);
    }
}
