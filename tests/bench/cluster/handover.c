/* A match is loaded as JSON into one daemon, and then asked for on the other, to which it moves. */
#include "tests/bench/cluster/measures.h"
#include "tests/bench/cluster/writers.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/common/traffic.h"
#include "tests/support/fatal.h"

#include <stdio.h>

#define SET_PATH "/v1/sets/match"

double measure_handover(const setup *given) {
    buffer boxes = {0};
    scene *match = scene_new("uniform", MATCH_BOX_COUNT);
    traffic_write_scene(&boxes, match);
    scene_free(match);
    http_client *clients[] = {http_client_new(given->shared[0]->port),
                              http_client_new(given->shared[1]->port)};
    http_client_call(clients[0], "PUT " SET_PATH, TEXT("{\"durable\":false}"));

    double loads[2 * MAX_ROUNDS];
    double handovers[2 * MAX_ROUNDS];
    size_t count = 2 * given->rounds;
    for (size_t turn = 0; turn < count; turn++) {
        double began = timing_wall_seconds();
        uint64_t revision = revision_in(
            http_client_call(clients[turn % 2], "PUT " SET_PATH "/boxes", buffer_text(&boxes)));
        double loaded = timing_wall_seconds();
        const char *set = http_client_call(clients[1 - turn % 2], "GET " SET_PATH, TEXT(""));
        handovers[turn] = timing_wall_seconds() - loaded;
        loads[turn] = loaded - began;
        if (revision_in(set) != revision || number_in(set, "count") != MATCH_BOX_COUNT) {
            fatal("the match was not handed over, and the other daemon has %s", set);
        }
    }
    http_client_call(clients[0], "DELETE " SET_PATH, TEXT(""));
    http_client_free(clients[0]);
    http_client_free(clients[1]);
    buffer_free(&boxes);

    double load = timing_median(loads, count);
    double handover = timing_median(handovers, count);
    printf("\n| boxes | loaded as JSON, ms | the first request on another daemon, ms |\n"
           "|---|---|---|\n| %d | %.1f | %.1f |\n",
           MATCH_BOX_COUNT, load * 1e3, handover * 1e3);
    return handover / load;
}
