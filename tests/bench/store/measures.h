/* What the store's benchmark measures. Each prints its own table. Call workspace_enter first. */
#ifndef TESTS_BENCH_STORE_MEASURES_H
#define TESTS_BENCH_STORE_MEASURES_H

#include <stddef.h>

enum {
    MAX_ROUNDS = 99
};

void measure_writers(size_t rounds);
void measure_restarts(size_t rounds, size_t box_count);

#endif
