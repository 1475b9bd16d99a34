/* The state of a call while it runs, and the steps that operations share. Every function that
 * returns bool or a pointer sets the problem when it fails. */
#ifndef PROTO_OPS_RUNNER_H
#define PROTO_OPS_RUNNER_H

#include "core/query/segment_batch.h"
#include "proto/call/call.h"
#include "proto/values/geometry.h"

typedef struct runner {
    const call_world *world;
    buffer *out;
    size_t reply_start; /* where in `out` */
    problem *error;
    const cJSON *culprit;           /* the part of the request that the problem is about, if any */
    bool found;                     /* whether the last read found anything, for "expect" */
    const aabb_version *at, *since; /* of the op that is running; NULL unless it names them */
    const aabb_segment_query *shot; /* its answer, if it is a segment that has had one already */
} runner;

/* What things cost in aabb_work's steps, of which visiting a node is one. */
enum {
    STEPS_TO_LOOK_UP = 4,
    STEPS_TO_PRINT = 8,
    STEPS_TO_EDIT = 16,
};

/* The set as the ops so far have left it. */
static inline const aabb_version *runner_latest(const runner *run) {
    return run->world->draft ? aabb_draft_version(run->world->draft) : run->world->base;
}

/* The set as the op that is running sees it. */
static inline const aabb_version *runner_version(const runner *run) {
    return run->at ? run->at : runner_latest(run);
}

static inline bool runner_check(runner *run, aabb_status status) {
    return status == AABB_OK || problem_check(run->error, status);
}

/* Call it in every loop whose length the request or the set decides. It fails once time is up, or
 * the reply is too long or out of memory. */
bool runner_spend(runner *run, uint64_t steps);
/* The problem of a reply that is too long. Returns false. */
bool runner_too_large(runner *run);

/* Says what the problem, which is already set, is about. Returns false. */
bool runner_blame(runner *run, const cJSON *culprit);

static inline void runner_forget_problem(runner *run) {
    run->error->kind = PROBLEM_NONE;
    run->culprit = NULL;
}

/* The no_such_box for an id. Returns false. */
bool runner_no_such_box(runner *run, const reference *id);

const aabb_entry *runner_find(runner *run, const reference *id);
/* Where a position is at this step, even for an op that looks at the past. */
bool runner_locate(runner *run, const position *point, aabb_vec *vec);
/* Where it is, given the box that it is anchored to. */
bool runner_locate_by(runner *run, const position *point, const aabb_entry *anchor, aabb_vec *vec);
/* The latest version of a set, which is runner_version if it is this one. */
const aabb_version *runner_open_set(runner *run, const reference *set);

/* Append a "box" or a "count" member. */
void runner_write_box(runner *run, aabb_box box);
void runner_write_count(runner *run, size_t count);

#endif
