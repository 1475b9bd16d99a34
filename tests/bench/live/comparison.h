/* Times two ways of asking the daemon, in alternating rounds, and prints a row that compares their
 * medians: of the time that the client waits, and of the processor time that the daemon spends.
 * The second includes what its workers do after the reply has gone. */
#ifndef TESTS_BENCH_LIVE_COMPARISON_H
#define TESTS_BENCH_LIVE_COMPARISON_H

#include "tests/bench/live/world.h"
#include "tests/support/daemon.h"

typedef struct variant {
    world *place;
    http_pipeline requests;
    /* For reads, all that they must answer. Writes are confirmed as moves, this many in each. */
    buffer answer;
    size_t moves_in_write;
} variant;

typedef struct comparison {
    char title[128];
    size_t units; /* how many of what the title names are in one side's requests */
    variant subject, baseline;
} comparison;

void comparison_print_heading(void);
/* Frees both sides' requests and answers. */
void comparison_run(comparison *self, const test_daemon *daemon, size_t rounds);

#endif
