/* What sharing commits is worth. Each writer puts its own box in one durable set, and waits for the
 * reply before it puts it again. */
#include "tests/bench/common/client_group.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/store/measures.h"
#include "tests/support/daemon.h"

#include <stdio.h>

#define ROUND_SECONDS 1.0

enum {
    MANY_WRITERS = CLIENT_GROUP_MAX_SIZE
};

static void send_put(const client_group *writers, size_t writer) {
    char line[64];
    char body[128];
    snprintf(line, sizeof line, "PUT /v1/sets/s/boxes/%zu", writer);
    snprintf(body, sizeof body, "{\"center\":[%zu,0,%zu],\"size\":[1,1,1]}", writer,
             writers->sent % 100);
    http_client_send(writers->clients[writer], line, aabb_text_of(body));
}

void measure_writers(size_t rounds) {
    test_daemon *daemon = daemon_start(LIST("--data", "writers"), DEFAULT_THREADS);
    client_group lone = {.send = send_put};
    client_group all = {.send = send_put};
    client_group_connect(&lone, daemon->port);
    while (all.size < MANY_WRITERS) {
        client_group_connect(&all, daemon->port);
    }
    http_client_call(lone.clients[0], "PUT /v1/sets/s", aabb_text_of("{\"durable\":true}"));
    double alone[MAX_ROUNDS];
    double together[MAX_ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        alone[round] = client_group_run(&lone, ROUND_SECONDS);
        together[round] = client_group_run(&all, ROUND_SECONDS);
    }
    client_group_close(&lone);
    client_group_close(&all);
    daemon_stop(daemon);

    double one = timing_median(alone, rounds);
    double many = timing_median(together, rounds);
    printf("| durable writers | writes a second | times one writer |\n|---|---|---|\n");
    printf("| 1 | %.0f | 1.0 |\n| %d | %.0f | %.1f |\n\n", one, MANY_WRITERS, many, many / one);
}
