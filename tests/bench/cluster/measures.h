/* What the cluster's benchmark measures. Each prints its own table. */
#ifndef TESTS_BENCH_CLUSTER_MEASURES_H
#define TESTS_BENCH_CLUSTER_MEASURES_H

#include "tests/support/daemon.h"

enum {
    MAX_ROUNDS = 99
};

typedef struct stage {
    test_daemon *embedded;
    test_daemon *shared[2]; /* on one database, which starts empty */
    size_t rounds;
    double round_seconds;
    size_t box_count;
} stage;

void measure_commits(const stage *on);
void measure_lag(const stage *on);
void measure_reads(const stage *on);

#endif
