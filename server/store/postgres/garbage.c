#include "server/store/postgres/garbage.h"

#include "server/base/clock.h"

static bool replaces_records(const store_write *write) {
    return write->verb == STORE_DROP || write->verb == STORE_SNAPSHOT ||
           (write->verb == STORE_APPEND && write->record.whole);
}

void garbage_note(garbage_map *map, const store_write *writes) {
    for (const store_write *write = writes; write; write = write->next) {
        if (replaces_records(write)) {
            size_t index = (write->set.id >> GARBAGE_RANGE_BITS) % GARBAGE_RANGE_COUNT;
            map->ranges[index].noted_at_ns = clock_steady_ns();
        }
        /* The store may have turned the record down, and left its run unnamed. */
        if (write->verb != STORE_PART && write->record.run != 0) {
            map->has_freed_runs = true;
        }
    }
}

/* Later garbage does not put off a visit that is planned, or steady writes would do so for good. */
due_ranges garbage_find_due(garbage_map *map) {
    due_ranges due = {0};
    int64_t now_ns = clock_steady_ns();
    for (size_t i = 0; i < GARBAGE_RANGE_COUNT && due.count < GARBAGE_MAX_DUE; i++) {
        garbage_range *range = &map->ranges[i];
        if (range->visit_at_ns == 0 && range->noted_at_ns != 0) {
            range->visit_at_ns =
                atomic_exchange(&range->noted_at_ns, 0) + GARBAGE_KEEP_SECONDS * NS_PER_SECOND;
        }
        if (range->visit_at_ns != 0 && range->visit_at_ns < now_ns) {
            due.indexes[due.count++] = i;
        }
    }
    return due;
}

void garbage_clear(garbage_map *map, const due_ranges *visited) {
    for (size_t i = 0; i < visited->count; i++) {
        map->ranges[visited->indexes[i]].visit_at_ns = 0;
    }
}
