/* One line of the table: several indexes take turns at the same work, and must agree. */
#ifndef TESTS_BENCH_INDEX_COMPARISON_H
#define TESTS_BENCH_INDEX_COMPARISON_H

#include "tests/bench/index/contender.h"

enum {
    ENTRIES_MAX = 4,
    ROUNDS_MAX = 99
};

typedef struct entry {
    const char *name;
    const contender *who;
    void *index;
    bool active; /* whether it can do the work of this row */
    /* A row of queries may be done in several ways, of which the quickest counts. */
    query_way ways[WAYS_MAX];
    size_t way_count; /* at least 1 */
    double seconds[WAYS_MAX][ROUNDS_MAX];
    tally found;
} entry;

typedef struct comparison {
    entry entries[ENTRIES_MAX]; /* the first is ours */
    size_t entry_count;
    size_t rounds;
} comparison;

/* Does one round's work on one entry, and returns the seconds that count. */
typedef double comparison_turn(entry *current, size_t way, void *work);

/* Gives every active entry a turn in each of its ways. The order rotates from round to round. */
void comparison_round(comparison *compared, size_t round, comparison_turn *turn, void *work);
/* Has every active entry answer the probes in each of its ways, untimed. Fatal unless all give the
 * same answers. */
void comparison_verify(comparison *compared, const char *row, const probe *probes, size_t count);

void comparison_print_heading(const comparison *compared);
/* Prints median rates, for `operations` a round, and the verified answers. Returns our rate over
 * the best of the others, or 0 if no other ran. */
double comparison_print_row(comparison *compared, const char *row, size_t operations);

#endif
