/* Segment queries a second, from a daemon that has loaded the set out of PostgreSQL and from one on
 * the embedded store. */
#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/client_group.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/common/traffic.h"
#include "tests/support/fatal.h"

#include <stdio.h>

#define QUERY_LINE "POST /v1/sets/reads/segment"

enum {
    QUERY_COUNT = 1024,
    PIPELINE_DEPTH = 64,
    /* The two take turns this often within a round, so that a noisy moment falls on both. */
    SLICES_IN_ROUND = 10,
};

typedef struct workload {
    buffer queries[QUERY_COUNT];
    http_pipeline pipelines[QUERY_COUNT / PIPELINE_DEPTH];
} workload;

typedef struct contender {
    const test_daemon *daemon;
    client_group readers;
    double rates[MAX_ROUNDS];
    double costs[MAX_ROUNDS]; /* the daemon's processor time for each query */
} contender;

/* Returns the queries answered a second, and adds their number to `sent`. */
typedef double way_to_ask(client_group *readers, double seconds);

static void write_workload(workload *work, const scene *boxes) {
    rng random = {1};
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        buffer *query = &work->queries[i];
        aabb_segment segment = traffic_segment(boxes, &random);
        buffer_append_char(query, '{');
        traffic_write_segment(query, &segment);
        buffer_append_char(query, '}');
        http_pipeline_add(&work->pipelines[i / PIPELINE_DEPTH], QUERY_LINE, buffer_text(query));
    }
}

static void free_workload(workload *work) {
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        buffer_free(&work->queries[i]);
    }
    for (size_t i = 0; i < QUERY_COUNT / PIPELINE_DEPTH; i++) {
        buffer_free(&work->pipelines[i].bytes);
    }
}

static void upload(const test_daemon *daemon, const scene *boxes) {
    buffer body = {0};
    traffic_write_scene(&body, boxes);
    http_client *client = http_client_new(daemon->port);
    http_client_call(client, "PUT /v1/sets/reads/boxes", buffer_text(&body));
    http_client_free(client);
    buffer_free(&body);
}

static void send_query(const client_group *readers, size_t member) {
    const workload *work = readers->context;
    http_client_send(readers->clients[member], QUERY_LINE,
                     buffer_text(&work->queries[readers->sent % QUERY_COUNT]));
}

static double ask_in_pipelines(client_group *readers, double seconds) {
    const workload *work = readers->context;
    size_t count = 0;
    double began = timing_wall_seconds();
    double elapsed;
    do {
        http_client_pipeline(readers->clients[0],
                             &work->pipelines[count % QUERY_COUNT / PIPELINE_DEPTH]);
        count += PIPELINE_DEPTH;
        elapsed = timing_wall_seconds() - began;
    } while (elapsed < seconds);
    readers->sent += count;
    return (double)count / elapsed;
}

/* Their revisions differ. */
static const char *hits_from(const contender *side, const buffer *query) {
    const char *reply = http_client_call(side->readers.clients[0], QUERY_LINE, buffer_text(query));
    const char *hits = strstr(reply, "\"hits\"");
    if (!hits) {
        fatal("there are no hits in %s", reply);
    }
    return hits;
}

static void require_equal_answers(const contender sides[2], const workload *work) {
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        const char *first = hits_from(&sides[0], &work->queries[i]);
        const char *second = hits_from(&sides[1], &work->queries[i]);
        if (strcmp(first, second) != 0) {
            fatal("one daemon answers %s and the other %s", first, second);
        }
    }
}

static void run_round(contender sides[2], way_to_ask *ask, double seconds, size_t round) {
    double cpu_before[2];
    for (int i = 0; i < 2; i++) {
        cpu_before[i] = timing_cpu_seconds_of(sides[i].daemon->pid);
        sides[i].readers.sent = 0;
        sides[i].rates[round] = 0;
    }
    for (size_t turn = round; turn < round + (size_t)2 * SLICES_IN_ROUND; turn++) {
        contender *side = &sides[turn % 2];
        side->rates[round] += ask(&side->readers, seconds / SLICES_IN_ROUND) / SLICES_IN_ROUND;
    }
    for (int i = 0; i < 2; i++) {
        double spent = timing_cpu_seconds_of(sides[i].daemon->pid) - cpu_before[i];
        sides[i].costs[round] = spent / (double)sides[i].readers.sent;
    }
}

static double compare(const setup *given, contender sides[2], const char *title, way_to_ask *ask) {
    for (size_t round = 0; round < given->rounds; round++) {
        run_round(sides, ask, given->round_seconds, round);
    }
    double shared = timing_median(sides[0].rates, given->rounds);
    double embedded = timing_median(sides[1].rates, given->rounds);
    printf("| %s | %.0f | %.0f | %.3f | %.3f |\n", title, shared, embedded, shared / embedded,
           timing_median(sides[0].costs, given->rounds) /
               timing_median(sides[1].costs, given->rounds));
    return shared / embedded;
}

double measure_reads(const setup *given) {
    static workload work;
    scene *boxes = scene_new("uniform", given->box_count);
    write_workload(&work, boxes);
    upload(given->shared[0], boxes);
    upload(given->embedded, boxes);
    scene_free(boxes);

    contender sides[2] = {{.daemon = given->shared[1]}, {.daemon = given->embedded}};
    for (int i = 0; i < 2; i++) {
        sides[i].readers = (client_group){.send = send_query, .context = &work};
        while (sides[i].readers.size < CLIENT_GROUP_MAX_SIZE) {
            client_group_connect(&sides[i].readers, sides[i].daemon->port);
        }
    }
    require_equal_answers(sides, &work);

    printf("\n| segment queries | a second | embedded, a second | times embedded | "
           "CPU time for each, times embedded |\n|---|---|---|---|---|\n");
    double ratio = compare(given, sides, "32 connections", client_group_run);
    compare(given, sides, "one, pipelined by 64", ask_in_pipelines);
    client_group_close(&sides[0].readers);
    client_group_close(&sides[1].readers);
    free_workload(&work);
    return ratio;
}
