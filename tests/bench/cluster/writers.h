/* A group of clients in which each member puts a box of its own, over and over, in a durable set.
 * The boxes lie at a y of 0. Any failure is fatal. */
#ifndef TESTS_BENCH_CLUSTER_WRITERS_H
#define TESTS_BENCH_CLUSTER_WRITERS_H

#include "tests/bench/common/client_group.h"
#include "tests/support/daemon.h"

/* Members are dealt to the sets and to the daemons in turn. */
typedef struct arrangement {
    size_t writer_count, set_count, daemon_count;
} arrangement;

typedef struct writers {
    client_group members;
    char prefix[32];
    size_t set_count;
    uint64_t first_revisions; /* the sum of the sets' */
} writers;

/* Creates the sets PREFIX-0 and so on. It must not move afterwards. */
void writers_begin(writers *self, const char *prefix, arrangement plan,
                   test_daemon *const *daemons);
/* Drops the sets, and requires that they have had one revision for each write: the members' own and
 * `other_writes`. */
void writers_end(writers *self, size_t other_writes);

/* The first member of that name in a reply or an event. */
uint64_t number_in(const char *json, const char *name);

static inline uint64_t revision_in(const char *json) {
    return number_in(json, "revision");
}

#endif
