/* A call of rows.h, in the one form that the walks of many rows take. */
#ifndef CORE_QUERY_ROW_CALL_H
#define CORE_QUERY_ROW_CALL_H

#include <aabb/rows.h>

enum {
    /* Fewer rows than this are quicker one by one. */
    ROWS_WORTH_INTERLEAVING = 4
};

typedef struct row_call {
    const aabb_rows *rows;
    const void *questions;   /* an array of the kind's own type */
    aabb_row_visitor *visit; /* NULL if the hits go to lists */
    void *context;
    size_t limit;
    aabb_hits *hits;
} row_call;

static inline row_call row_call_listing(const aabb_rows *rows, const void *questions, size_t limit,
                                        aabb_hits *hits) {
    return (row_call){rows, questions, .limit = limit, .hits = hits};
}

static inline row_call row_call_visiting(const aabb_rows *rows, const void *questions,
                                         aabb_row_visitor *visit, void *context) {
    return (row_call){rows, questions, .visit = visit, .context = context};
}

static inline const aabb_scope *rows_scope(const aabb_rows *rows, size_t row) {
    return rows->scopes ? &rows->scopes[row] : rows->scope;
}

/* Up to `most` of the rows, from `first` on. */
static inline aabb_rows rows_from(const aabb_rows *rows, size_t first, size_t most) {
    size_t rest = rows->count - first;
    return (aabb_rows){rest < most ? rest : most, rows->scope,
                       rows->scopes ? rows->scopes + first : NULL};
}

/* The context of row_relay_hit, which shows a lone walk's hits to a call's visitor. */
typedef struct row_relay {
    const row_call *call;
    size_t row;
} row_relay;

static inline bool row_relay_hit(void *context, const aabb_hit *hit) {
    const row_relay *relay = context;
    return relay->call->visit(relay->call->context, relay->row, hit);
}

/* Answers one row of a call by the lone query. */
typedef aabb_status row_answerer(const row_call *call, const aabb_scope *scope, size_t row);

static inline aabb_status row_call_one_by_one(const row_call *call, row_answerer *answer) {
    aabb_status status = AABB_OK;
    for (size_t row = 0; status == AABB_OK && row < call->rows->count; row++) {
        status = answer(call, rows_scope(call->rows, row), row);
    }
    return status;
}

/* Answers all its rows together. */
typedef aabb_status row_walk(const row_call *call);

static inline aabb_status row_call_run(const row_call *call, row_walk *walk, row_answerer *answer) {
    return call->rows->count < ROWS_WORTH_INTERLEAVING ? row_call_one_by_one(call, answer)
                                                       : walk(call);
}

#endif
