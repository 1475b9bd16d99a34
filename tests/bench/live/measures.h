/* What the benchmark of live worlds measures. Each makes its own sets, and drops them. */
#ifndef TESTS_BENCH_LIVE_MEASURES_H
#define TESTS_BENCH_LIVE_MEASURES_H

#include "tests/support/daemon.h"

enum {
    MAX_ROUNDS = 999,
    SMALL_SET_BOXES = 10000,
};

/* These print rows of the table that comparison_print_heading begins. */
void measure_rewind(const test_daemon *daemon, size_t rounds, size_t box_count);
void measure_since(const test_daemon *daemon, size_t rounds, size_t box_count);
void measure_idle_watches(const test_daemon *daemon, size_t rounds);

/* Prints its own table. */
void measure_delays(const test_daemon *daemon, size_t rounds);

#endif
