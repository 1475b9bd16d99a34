/* What the cluster's benchmark measures. Each prints its own table. */
#ifndef TESTS_BENCH_CLUSTER_MEASURES_H
#define TESTS_BENCH_CLUSTER_MEASURES_H

#include "tests/support/daemon.h"

enum {
    MAX_ROUNDS = 99
};

typedef struct setup {
    test_daemon *embedded;
    test_daemon *shared[2]; /* on one database, which starts empty */
    size_t rounds;
    double round_seconds;
    size_t box_count;
} setup;

void measure_commits(const setup *given);
void measure_lag(const setup *given);
void measure_reads(const setup *given);

#endif
