/* The state of a call while it runs, and the steps that operations share. Every function that
 * returns bool or a pointer sets the problem when it fails. One thread at a time. */
#ifndef PROTO_RUN_RUNNER_H
#define PROTO_RUN_RUNNER_H

#include "proto/run/tick_cache.h"
#include "proto/schema/vector.h"

/* Whether an op found any box, or is expected to. */
typedef enum finding {
    FINDING_UNSAID = -1,
    FINDING_NONE,
    FINDING_SOME,
} finding;

typedef struct runner {
    const call_world *world;
    value_sink *sink;   /* takes each op's result */
    const buffer *out;  /* what that fills, whose size is limited */
    size_t reply_start; /* where in `out` */
    const buffer *data; /* the rest of a packed reply, which counts too; otherwise NULL */
    problem *error;
    fault_place fault;
    tick_cache *ticks;

    const struct op *request;       /* that is running */
    const aabb_version *at, *since; /* NULL unless it names them */
    aabb_interpolation between;     /* from `at` on; it has a motion only between two ticks */
    finding found;
} runner;

/* For a reply that `sink` appends to `out`. To run steps, it also needs `ticks`. */
static inline runner runner_start(const call_world *world, value_sink *sink, const buffer *out,
                                  problem *error) {
    return (runner){
        .world = world, .sink = sink, .out = out, .reply_start = out->length, .error = error};
}

/* What things cost in aabb_work's steps, of which visiting a node is one. */
enum {
    STEPS_TO_LOOK_UP = 4,
    STEPS_TO_PRINT = 8,
    STEPS_TO_EDIT = 16,
    DATA_BYTES_PER_STEP = 16,
};

/* The set as the ops so far have left it. */
static inline const aabb_version *runner_latest(const runner *run) {
    return world_latest(run->world);
}

/* The set as the op that is running sees it. */
static inline const aabb_version *runner_version(const runner *run) {
    return run->at ? run->at : runner_latest(run);
}

/* What goes with that version in a scope, or NULL. It lasts until the next step or row. */
static inline const aabb_interpolation *runner_interpolation(const runner *run) {
    return run->between.motion ? &run->between : NULL;
}

/* The box of one of its entries. */
static inline aabb_box runner_box(const runner *run, const aabb_entry *entry) {
    return aabb_interpolated_box(runner_interpolation(run), entry);
}

static inline bool runner_check(runner *run, aabb_status status) {
    return status == AABB_OK || problem_check(run->error, status);
}

/* Fails if the reply is out of memory, or would be too long with `extra_bytes`. */
bool runner_check_reply(runner *run, size_t extra_bytes);
/* Call it in every loop whose length the request or the set decides. It fails as the above does, or
 * once time is up. */
bool runner_spend(runner *run, uint64_t steps);
/* The problem of a reply that is too long. Returns false. */
bool runner_too_large(runner *run);

/* Puts an element of a sequence, and spends what that costs. */
static inline bool runner_put(runner *run, value_sink *elements, const value_type *type,
                              const void *value) {
    return sink_put(elements, type, value) && runner_spend(run, STEPS_TO_PRINT);
}

/* Says what the problem, which is already set, is about. Returns false. */
static inline bool runner_point_at(runner *run, const origin *value) {
    run->fault = (fault_place){value, NO_ROW};
    return false;
}

static inline void runner_clear_problem(runner *run) {
    run->error->kind = PROBLEM_NONE;
    run->fault.value = NULL;
}

const aabb_entry *runner_find(runner *run, const reference *id);
/* Where a position is at this step, even for an op that looks at the past. */
bool runner_locate(runner *run, const position *point, aabb_vec *vec);
/* Where it is, given the box that it is anchored to. */
bool runner_locate_by(runner *run, const position *point, const aabb_entry *anchor, aabb_vec *vec);
/* The latest version of a set, which is runner_version if it is this one. */
const aabb_version *runner_open_set(runner *run, const reference *set);

/* The problem of a box that a write has computed for an item, if it is unfit. */
bool runner_check_box(runner *run, aabb_box box, aabb_text id, const origin *cause);

/* Gives an item a new box in the draft, and spends what that costs. */
static inline bool runner_move(runner *run, aabb_text id, aabb_box box) {
    return runner_check(run, aabb_draft_move(run->world->draft, id, box)) &&
           runner_spend(run, STEPS_TO_EDIT);
}

#endif
