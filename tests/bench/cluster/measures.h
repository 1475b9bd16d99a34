/* What the cluster's benchmark measures. Each prints its own table, and returns what has a target.
 */
#ifndef TESTS_BENCH_CLUSTER_MEASURES_H
#define TESTS_BENCH_CLUSTER_MEASURES_H

#include "tests/support/daemon.h"

enum {
    MAX_ROUNDS = 99,
    /* An idle daemon with `set_count` sets is compared with one that has this many times fewer. */
    SET_COUNT_FACTOR = 100,
    MATCH_BOX_COUNT = 10000,
};

typedef struct setup {
    test_daemon *embedded;
    test_daemon *shared[2]; /* on one database, which starts empty */
    test_daemon *released;  /* on another */
    const char *proxy_script;
    size_t rounds;
    double round_seconds;
    size_t box_count, set_count, restart_count;
} setup;

typedef struct restart_losses {
    size_t request_count, failed_count;
    size_t match_count, lost_count;
} restart_losses;

/* The rate of 32 writers over 32 sets, against the embedded store's. */
double measure_commits(const setup *given);
/* The rate of one writer, against the release's. */
double measure_one_writer(const setup *given);
void measure_lag(const setup *given);
/* The rate of 32 readers, against the embedded store's. */
double measure_reads(const setup *given);
/* The time of a handover, against that of loading the same boxes as JSON. */
double measure_handover(const setup *given);

/* These two start daemons of their own. */

/* The database's time for an idle daemon with many sets, against one with few. */
double measure_idle(const setup *given);
restart_losses measure_restarts(const setup *given);

#endif
