/* What sharing commits is worth. Each writer puts its own box in one durable set, and waits for the
 * reply before it puts it again. */
#include "tests/bench/common/crowd.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/store/measures.h"
#include "tests/support/daemon.h"

#include <stdio.h>

#define ROUND_SECONDS 1.0

enum {
    MANY_WRITERS = CROWD_MAX_SIZE
};

static void send_put(const crowd *writers, size_t writer) {
    char line[64];
    char body[128];
    snprintf(line, sizeof line, "PUT /v1/sets/s/boxes/%zu", writer);
    snprintf(body, sizeof body, "{\"center\":[%zu,0,%zu],\"size\":[1,1,1]}", writer,
             writers->sent % 100);
    http_client_send(writers->clients[writer], line, aabb_text_of(body));
}

void measure_writers(size_t rounds) {
    test_daemon *daemon = daemon_start(LIST("--data", "writers"), DEFAULT_THREADS);
    crowd lone = {.send = send_put};
    crowd all = {.send = send_put};
    crowd_join(&lone, daemon->port);
    while (all.size < MANY_WRITERS) {
        crowd_join(&all, daemon->port);
    }
    http_client_call(lone.clients[0], "PUT /v1/sets/s", aabb_text_of("{\"durable\":true}"));
    double alone[MAX_ROUNDS];
    double together[MAX_ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        alone[round] = crowd_run(&lone, ROUND_SECONDS);
        together[round] = crowd_run(&all, ROUND_SECONDS);
    }
    crowd_disband(&lone);
    crowd_disband(&all);
    daemon_stop(daemon);

    double one = timing_median(alone, rounds);
    double many = timing_median(together, rounds);
    printf("| durable writers | writes a second | times one writer |\n|---|---|---|\n");
    printf("| 1 | %.0f | 1.0 |\n| %d | %.0f | %.1f |\n\n", one, MANY_WRITERS, many, many / one);
}
