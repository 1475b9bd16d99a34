/* A call is one request's operations: decoded once, then run against whatever world the caller
 * provides. It can be run again, on any thread, since running changes nothing in it.
 *
 * Every function that returns bool or a pointer sets the problem when it fails. */
#ifndef PROTO_CALL_CALL_H
#define PROTO_CALL_CALL_H

#include "proto/base/arena.h"
#include "proto/base/problem.h"

#include <aabb/draft.h>
#include <aabb/query.h>

/* A row of the operation table. */
typedef struct op_kind op_kind;

/* NULL if there is none. "batch" is a row too. */
const op_kind *op_kind_named(aabb_text name);
/* Rows are numbered from 0, for those who count by operation. */
size_t op_kind_count(void);
const op_kind *op_kind_at(size_t index);
size_t op_kind_index(const op_kind *kind);
const char *op_kind_name(const op_kind *kind);

typedef struct call call;

/* These allocate the call in the arena. It borrows nothing from their other arguments. */
call *call_decode(const op_kind *kind, aabb_text body, arena *memory, problem *error);
/* The routes of one item, whose id comes from the path and has passed names_check_id. */
call *call_decode_item_put(aabb_text id, aabb_text body, arena *memory, problem *error);
call *call_decode_item_get(aabb_text id, arena *memory, problem *error);
call *call_decode_item_delete(aabb_text id, arena *memory, problem *error);
/* For a route that takes no members, but would do harm if it ignored them. Uses the arena. */
bool call_refuse_members(aabb_text body, arena *memory, problem *error);

/* Whether it needs a draft. */
bool call_writes(const call *request);
/* Whether all its writes are deletes, which are let through when memory is short. */
bool call_only_deletes(const call *request);

typedef enum op_cost {
    OP_COST_REQUEST, /* held to the time limit of a request */
    OP_COST_BULK,    /* follows the size of the set, as a bulk load does, and has no time limit */
} op_cost;

op_cost call_cost(const call *request);

/* The revision that the set must have reached before it runs; 0 for any. */
uint64_t call_min_revision(const call *request);

/* Memory that a thread lends to one call after another. Zero it first. */
typedef struct call_scratch {
    aabb_hits hits;
    arena memory;
} call_scratch;

void call_scratch_free(call_scratch *scratch);

/* What a call runs against. Versions stay pinned until call_run returns. */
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

/* Appends the reply's body. On failure the caller discards both that and the draft. If `work`
 * stopped it, the problem is too_much_work; neither that nor out_of_memory is ever excused by
 * "optional". */
bool call_run(const call *request, const call_world *world, buffer *out, problem *error);

#endif
