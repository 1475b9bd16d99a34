/* What an idle daemon costs its database: the processor time of the backends that serve it. Two
 * daemons, each on a database of its own, are watched over the same seconds. */
#include "tests/bench/cluster/databases.h"
#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/http_client.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"
#include "tests/support/kept.h"

#include <stdio.h>

/* What follows from the last writes is over by then. */
#define SETTLING_SECONDS 2

enum {
    MAX_SPOILED_SAMPLES = 30
};

typedef struct idler {
    const char *database;
    size_t set_count;
    const char *flags[3];
    test_daemon *daemon;
    double cpu_seconds;
} idler;

/* Every second set is durable, and each has a box. */
static void start_with_sets(idler *self) {
    self->flags[0] = "--postgres";
    self->flags[1] = database_create(self->database);
    self->daemon = daemon_start(self->flags, NULL);
    http_client *client = http_client_new(self->daemon->port);
    for (size_t i = 0; i < self->set_count; i++) {
        char line[64];
        snprintf(line, sizeof line, "PUT /v1/sets/idle-%zu", i);
        http_client_call(client, line, i % 2 == 0 ? TEXT("{}") : TEXT("{\"durable\":false}"));
        snprintf(line, sizeof line, "PUT /v1/sets/idle-%zu/boxes/box", i);
        http_client_call(client, line, TEXT("{\"min\":[0,0,0],\"max\":[1,1,1]}"));
    }
    http_client_free(client);
}

static void require_sets_in_memory(const idler *self) {
    http_client *client = http_client_new(self->daemon->port);
    if (!strstr(http_client_call(client, "GET /metrics", TEXT("")),
                kept_printf("\naabbd_sets %zu\n", self->set_count))) {
        fatal("the idle daemon does not have its %zu sets in memory", self->set_count);
    }
    http_client_free(client);
}

/* Watches both for a second. That does not count if a backend came or went meanwhile. */
static bool take_sample(idler idlers[2]) {
    double began = timing_wall_seconds();
    backend_time before[] = {database_time(idlers[0].database), database_time(idlers[1].database)};
    timing_sleep_until(began + 1);
    backend_time after[] = {database_time(idlers[0].database), database_time(idlers[1].database)};
    if (before[0].pid_sum != after[0].pid_sum || before[1].pid_sum != after[1].pid_sum) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        idlers[i].cpu_seconds += after[i].cpu_seconds - before[i].cpu_seconds;
    }
    return true;
}

double measure_idle(const setup *given) {
    idler idlers[] = {
        {.database = "few_sets", .set_count = given->set_count / SET_COUNT_FACTOR},
        {.database = "many_sets", .set_count = given->set_count},
    };
    start_with_sets(&idlers[0]);
    start_with_sets(&idlers[1]);
    timing_sleep_until(timing_wall_seconds() + SETTLING_SECONDS);
    for (size_t taken = 0, spoiled = 0; taken < given->rounds;) {
        if (take_sample(idlers)) {
            taken++;
        } else if (++spoiled > MAX_SPOILED_SAMPLES) {
            fatal("an idle daemon keeps opening or closing connections to its database");
        }
    }
    printf("\n| sets in an idle daemon | processor time of its backends, ms a second |\n"
           "|---|---|\n");
    for (int i = 0; i < 2; i++) {
        require_sets_in_memory(&idlers[i]);
        daemon_stop(idlers[i].daemon);
        printf("| %zu | %.2f |\n", idlers[i].set_count,
               idlers[i].cpu_seconds / (double)given->rounds * 1e3);
    }
    return idlers[1].cpu_seconds / idlers[0].cpu_seconds;
}
