/* The benchmark's PostgreSQL, which $TEST_POSTGRES names. For one thread. Any failure is fatal. */
#ifndef TESTS_BENCH_CLUSTER_DATABASES_H
#define TESTS_BENCH_CLUSTER_DATABASES_H

#include <stdint.h>

/* Returns its URL, which lasts until the process ends. */
const char *database_create(const char *name);

/* Of the server's processes that serve daemons on one database. */
typedef struct backend_time {
    double cpu_seconds;
    uint64_t pid_sum; /* two readings compare only if it is the same in both */
} backend_time;

backend_time database_time(const char *name);

#endif
