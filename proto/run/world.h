/* What operations run against, and what their host needs to know of them. A world and its
 * scratch memory belong to one thread while a call runs. */
#ifndef PROTO_RUN_WORLD_H
#define PROTO_RUN_WORLD_H

#include "proto/base/arena.h"
#include "proto/base/problem.h"

#include <aabb/draft.h>
#include <aabb/query.h>

/* The descriptor of an operation. */
typedef struct op_kind op_kind;

typedef enum op_cost {
    OP_COST_REQUEST, /* held to the time limit of a request */
    OP_COST_BULK,    /* follows the size of the set, as a bulk load does, and has no time limit */
} op_cost;

/* Memory that a thread lends to one call after another. Zero it first. */
typedef struct call_scratch {
    aabb_hits hits;
    arena memory; /* an op that uses it resets it */
} call_scratch;

static inline void call_scratch_free(call_scratch *scratch) {
    aabb_hits_free(&scratch->hits);
    arena_free(&scratch->memory);
}

/* Versions stay pinned until the call has run. */
typedef struct call_world {
    aabb_text set_name;
    const aabb_version *base; /* the set as the call finds it */
    aabb_draft *draft;        /* begun from `base` if the call writes, else NULL */
    uint64_t revision;        /* for the reply: the one that the draft will become, or base's */
    int64_t now_ms;           /* Unix time */
    aabb_work *work;
    size_t max_reply_bytes;
    call_scratch *scratch;

    /* Another set's latest version, the same one each time that a call asks. */
    const aabb_version *(*open_set)(void *context, aabb_text name, problem *error);
    /* This set at a revision before base's. Fails with revision_gone if that is not kept. */
    const aabb_version *(*open_revision)(void *context, uint64_t revision, problem *error);
    void *context;
} call_world;

#endif
