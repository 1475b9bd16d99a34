/* Runs an op once for each row of its `each`.
 *
 * The rows are cut into parts, which several threads may take if the op only reads. A part runs in
 * blocks, each of which is one call to the index. Failures are as in runner.h. */
#ifndef PROTO_RUN_ROWS_H
#define PROTO_RUN_ROWS_H

#include "proto/run/op.h"
#include "proto/run/row_results.h"
#include "proto/run/scope.h"

typedef struct row_job row_job;

/* A range of rows, as one thread runs it. */
typedef struct row_part {
    runner run; /* this thread's own, which has no sink; its `request` is without the columns */
    const open_scope *scope, *blockers; /* that request's, if the plan has them */
    row_results *results;

    /* The rest is for rows.c. */
    row_job *job;
    size_t next, end;
    void *row;
    size_t reported_bytes;
    tick_cache ticks;
    size_t hit_count; /* of those that are not yet in the results */
    hit_result hits[AABB_ROWS_PER_CALL];
} row_part;

typedef struct row_plan {
    /* Makes room for a block, and calls row_part_run. */
    bool (*run_part)(row_part *part);
    const scope_options *scope;    /* optional */
    unsigned present, fields;      /* as in row_layout */
    const scope_options *blockers; /* optional: a second scope, for `visible` */
} row_plan;

/* For a kind's `run_rows`. Runs every row of the request that is running, and replies. */
bool rows_run(runner *run, const row_plan *plan);

/* How an op answers a block of rows, in a struct of its own. */
typedef struct block_functions {
    /* Takes a row's struct, whose text lasts as long as the block. False if the row fails. */
    bool (*add)(row_part *part, void *block, size_t index, const void *row);
    /* Adds the rows' results in order, and returns how many. If that is not all, the next has
     * failed, has changed nothing and has no results. */
    size_t (*answer)(row_part *part, void *block, size_t count);
} block_functions;

/* In blocks of 1 to `block_rows`, which is at most AABB_ROWS_PER_CALL. */
bool row_part_run(row_part *part, const block_functions *functions, void *block, size_t block_rows);

/* The slow half of row_part_add_hit. */
bool row_part_flush(row_part *part);

/* Adds a hit with all but its measures, which the caller fills in. NULL past a limit. */
static inline hit_result *row_part_add_hit(row_part *part, const aabb_entry *entry,
                                           uint32_t source) {
    if (part->hit_count == COUNT_OF(part->hits) && !row_part_flush(part)) {
        return NULL;
    }
    hit_result *added = &part->hits[part->hit_count++];
    hit_result_start(added, part->results->layout->fields, entry, part->scope->names[source]);
    return added;
}

#endif
