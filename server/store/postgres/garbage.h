/* Where a daemon has made garbage, so that tidying need not visit every set. Garbage may be noted
 * on any thread, and the rest is for the one that tidies. Zero is the empty map. */
#ifndef SERVER_STORE_POSTGRES_GARBAGE_H
#define SERVER_STORE_POSTGRES_GARBAGE_H

#include "server/store/store.h"

#include <stdatomic.h>

/* Records that a snapshot has replaced stay a while, for daemons that have yet to follow them. */
#define GARBAGE_KEEP_SECONDS 10
/* The ids in a range differ in only this many of their 63 random bits, so it has few sets. */
#define GARBAGE_RANGE_BITS 53

enum {
    GARBAGE_RANGE_COUNT = 1 << (63 - GARBAGE_RANGE_BITS),
    GARBAGE_MAX_DUE = 64,
};

/* The times are by clock_steady_ns, and 0 for none. */
typedef struct garbage_range {
    _Atomic int64_t noted_at_ns; /* of the last garbage that no visit is planned for */
    int64_t visit_at_ns;
} garbage_range;

typedef struct garbage_map {
    garbage_range ranges[GARBAGE_RANGE_COUNT];
    atomic_bool has_freed_runs; /* some run may have become garbage */
} garbage_map;

typedef struct due_ranges {
    size_t count;
    size_t indexes[GARBAGE_MAX_DUE];
} due_ranges;

/* For writes that may have been committed. */
void garbage_note(garbage_map *map, const store_write *writes);
/* Some of the ranges whose garbage is old enough to go. They stay due until they are cleared. */
due_ranges garbage_find_due(garbage_map *map);
void garbage_clear(garbage_map *map, const due_ranges *visited);

#endif
