/* What operations run against, and what their host needs to know of them. A world and its
 * scratch memory belong to one thread while a call runs. */
#ifndef PROTO_RUN_WORLD_H
#define PROTO_RUN_WORLD_H

#include "proto/base/arena.h"
#include "proto/base/body_form.h"
#include "proto/base/problem.h"

#include <aabb/draft.h>
#include <aabb/rows.h>

/* The descriptor of an operation. */
typedef struct op_kind op_kind;

typedef enum op_cost {
    OP_COST_REQUEST, /* held to the time limit of a request */
    OP_COST_BULK,    /* follows the size of the set, as a bulk load does, and has no time limit */
} op_cost;

/* Memory that a thread lends to one call after another. Zero it first. */
typedef struct call_scratch {
    aabb_hits hits[AABB_ROWS_PER_CALL]; /* a lone query uses the first */
    bool has_run_rows; /* since the last trim, so the other lists may have grown too */
    arena memory;      /* an op that uses it resets it */
} call_scratch;

/* Frees what one large call would otherwise leave behind. */
void call_scratch_trim(call_scratch *scratch);
void call_scratch_free(call_scratch *scratch);

/* Does one part of a job, if any is left, with the `work` and the scratch memory of the thread that
 * calls it. Returns whether more may be left. Any number of threads may call it at once. */
typedef bool call_part_function(void *job, aabb_work *work, call_scratch *scratch);

/* The whole milliseconds that a set's deadlines go by: of its own clock, or else of the wall's. */
static inline int64_t set_clock_ms(const aabb_version *version, int64_t unix_ms) {
    return aabb_version_has_clock(version) ? (int64_t)aabb_version_time_ms(version) : unix_ms;
}

/* Versions stay pinned until the call has run. */
typedef struct call_world {
    aabb_text set_name;
    const aabb_version *base; /* the set as the call finds it */
    aabb_draft *draft;        /* begun from `base` if the call writes, else NULL */
    uint64_t revision;        /* for the reply: the one that the draft will become, or base's */
    int64_t unix_ms;          /* the wall clock, if the call writes */
    aabb_work *work;
    bool must_be_quick; /* so long work that `work` cannot stop is too_much_work beforehand */
    body_form reply_form;
    json_style reply_style;
    size_t max_reply_bytes;
    call_scratch *scratch;

    /* Another set's latest version, the same one each time that a call asks. */
    const aabb_version *(*open_set)(void *context, aabb_text name, problem *error);
    /* This set at a revision before base's. Fails with revision_gone if that is not kept. */
    const aabb_version *(*open_revision)(void *context, uint64_t revision, problem *error);
    /* Optional, for a job that only reads. Calls `do_part` until it returns false, on this thread
     * and on any idle ones, and returns once every call has. Meanwhile they may all read the call's
     * versions and use open_revision, but not open_set. A part that `work` stops fails the job. */
    void (*share_job)(void *context, call_part_function *do_part, void *job);
    void *context;
} call_world;

/* The set as the ops so far have left it. */
static inline const aabb_version *world_latest(const call_world *world) {
    return world->draft ? aabb_draft_version(world->draft) : world->base;
}

/* What a write's lifetimes count from. A batch's `time_ms` and a restore change it. */
static inline int64_t world_now_ms(const call_world *world) {
    return set_clock_ms(world_latest(world), world->unix_ms);
}

/* Fails with bad_value for a revision after that of `latest`. */
bool revision_check_made(const aabb_version *latest, uint64_t revision, problem *error);

/* As `open_revision`, for any revision up to base's. */
static inline const aabb_version *world_open_revision(const call_world *world, uint64_t revision,
                                                      problem *error) {
    return revision == aabb_version_revision(world->base)
               ? world->base
               : world->open_revision(world->context, revision, error);
}

#endif
