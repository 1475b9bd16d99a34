/* What an operation is made of, and how its rows are run. docs/architecture.md shows how to add
 * one. Failures are as in runner.h. */
#ifndef PROTO_RUN_OP_H
#define PROTO_RUN_OP_H

#include "proto/run/runner.h"
#include "proto/schema/doc.h"
#include "proto/schema/members.h"

typedef enum op_effect {
    OP_READS = 0,
    OP_DELETES = 1 << 0,
    OP_STORES = 1 << 1,
} op_effect;

/* A revision that a request names. */
typedef struct revision_ref {
    int64_t revision;
    const origin *origin; /* NULL if it names none */
} revision_ref;

/* The start of every op's request struct. It lives in the request's arena, and running it changes
 * nothing in it. */
typedef struct op {
    const op_kind *kind;
    const origin *origin; /* of a step in a batch; otherwise NULL */
    revision_ref at, since;
    int64_t min_revision; /* for a batch, the greatest of its own and its steps' */
    unsigned effects;     /* of op_effect: the kind's, unless its rule knows better */
    int expected;         /* of finding */
    bool optional;
} op;

/* A row is one request struct, which gives one result. Rows `next` to `end` are of one kind, and
 * are yet to run. */
typedef struct op_rows {
    const op *const *row;
    size_t next, end;
    const origin *origin; /* of the array that they came in; NULL for a lone op */
} op_rows;

/* Runs one row, and gives its result by op_reply or op_reply_found. From then on, only a limit of
 * the whole call may make it fail. */
typedef bool op_row_function(runner *run, const void *request);

/* What a watch needs of an op. */
typedef struct op_watch {
    /* Replies with what has changed from `before` to the runner's version, or with NULL the whole
     * answer. Neither is ever cut. */
    bool (*changes)(runner *run, const void *request, const aabb_version *before);
    /* These two are as in proto/call/watch.h. NULL for an answer that no region bounds. */
    aabb_text (*anchor)(const void *request);
    aabb_box (*reach)(const void *request, const aabb_version *version);
} op_watch;

struct op_kind {
    const char *name;
    unsigned effects; /* of op_effect: the most that it may do */
    op_cost cost;
    bool takes_expect;         /* then each row must say what it found */
    const value_type *request; /* an object whose struct starts with an `op` */
    const value_type *reply;   /* an object, without `revision` */

    op_row_function *run_row;
    /* In place of `run_row`, for an op that is quicker over many rows than over each. It ends each
     * of them in turn by op_run_next. */
    bool (*run_rows)(runner *run, op_rows *rows);
    const op_watch *watch; /* NULL if it cannot be watched */

    route_doc doc;
};

/* A request struct with its defaults, in the arena. NULL without memory. */
op *op_new(const op_kind *kind, const origin *step, arena *memory);

/* The entry point of every op: runs the rows in order, and puts a result for each into the runner's
 * sink. An optional row that fails is undone, and its failure is its result. */
bool op_run(runner *run, op_rows *rows);
/* Runs just the next row, by calling `function` with `argument`. */
bool op_run_next(runner *run, op_rows *rows, op_row_function *function, const void *argument);

/* Sets the runner to the revisions that a row names, as op_run_next does. */
bool op_open_revisions(runner *run, const op *row);

/* Gives the result of the row that is running, of its kind's type of reply. */
static inline bool op_reply(runner *run, const void *result) {
    return sink_put(run->sink, run->row->kind->reply, result);
}

static inline void op_note_found(runner *run, bool found) {
    run->found = found ? FINDING_SOME : FINDING_NONE;
}

/* Both at once, for a row that knows beforehand whether it found any box. */
static inline bool op_reply_found(runner *run, const void *result, bool found) {
    op_note_found(run, found);
    return op_reply(run, result);
}

/* The result of an optional row that failed. */
extern const value_type op_failure_type;

#endif
