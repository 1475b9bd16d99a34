/* A call is one request's operations: decoded once, then run against whatever world the caller
 * provides. It can be run again, on any thread, since running changes nothing in it. This is where
 * operations meet their encoding.
 *
 * Every function that returns bool or a pointer sets the problem when it fails. */
#ifndef PROTO_CALL_CALL_H
#define PROTO_CALL_CALL_H

#include "proto/run/world.h"

/* The operations that have a route of their own: those of proto/ops/list.h, and "batch". NULL if
 * there is none of that name. */
const op_kind *op_kind_named(aabb_text name);
/* They are numbered from 0, for those who count by operation. */
size_t op_kind_count(void);
const op_kind *op_kind_at(size_t index);
size_t op_kind_index(const op_kind *kind);
const char *op_kind_name(const op_kind *kind);
/* Whether every call of it is one of call_only_deletes. */
bool op_kind_only_deletes(const op_kind *kind);

typedef struct call call;

/* These allocate the call in the arena. It borrows nothing from their other arguments. `set` is
 * the name in the path. */
call *call_decode(const op_kind *kind, aabb_text set, aabb_text body, arena *memory,
                  problem *error);
/* The same for a packed body, but this call borrows the body's data for as long as it lives. */
call *call_decode_packed(const op_kind *kind, aabb_text set, aabb_text body, arena *memory,
                         problem *error);
/* The routes of one item, whose id comes from the path and has passed names_check_id. */
call *call_decode_item_put(aabb_text id, aabb_text body, arena *memory, problem *error);
call *call_decode_item_get(aabb_text id, arena *memory, problem *error);
call *call_decode_item_delete(aabb_text id, arena *memory, problem *error);
/* For a route that takes no members, but would do harm if it ignored them. Uses the arena. */
bool call_refuse_members(aabb_text body, arena *memory, problem *error);

/* Whether it needs a draft. */
bool call_writes(const call *self);
/* Whether all its writes are deletes, which are let through when memory is short. */
bool call_only_deletes(const call *self);

op_cost call_cost(const call *self);
/* The steps of a batch, and otherwise 1. */
size_t call_op_count(const call *self);
/* The rows of all its `each` members. */
size_t call_row_count(const call *self);

/* The revision that the set must have reached before it runs; 0 for any. */
uint64_t call_min_revision(const call *self);

typedef struct other_set {
    aabb_text name;
    bool is_copied; /* some op copies boxes from it */
} other_set;

/* Every set but the path's that the call may open, each once, sorted by aabb_text_compare. They
 * live in the call's arena. */
const other_set *call_other_sets(const call *self, size_t *count);

/* Appends the reply's body, in the world's `reply_form` and `reply_style`. On failure the caller
 * discards both that and the draft. If `work` stopped it, the problem is too_much_work; "optional"
 * never covers that, nor out_of_memory or set_elsewhere. */
bool call_run(const call *self, const call_world *world, buffer *out, problem *error);

#endif
