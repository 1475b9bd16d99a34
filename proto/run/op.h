/* What an operation is made of, and how it is run. docs/architecture.md shows how to add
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

/* A number that a request may leave out. */
typedef struct sent_number {
    double number;
    const origin *origin; /* NULL if it does */
} sent_number;

/* The start of every op's request struct. It lives in the request's arena, and running it changes
 * nothing in it. */
typedef struct op {
    const op_kind *kind;
    const origin *origin; /* of a step in a batch; otherwise NULL */
    revision_ref at, since;
    sent_number at_time_ms, max_jump;
    int64_t min_revision; /* for a batch, the greatest of its own and its steps' */
    unsigned effects;     /* of op_effect: the kind's, unless its rule knows better */
    int expected;         /* of finding */
    bool optional;
    bool skip_failed;
    const input_columns *each; /* NULL unless it has rows */
} op;

/* Requests that each give one result: a lone op, or the steps of a batch. Those from `next` to
 * `end` are of one kind, and are yet to run. */
typedef struct op_steps {
    const op *const *step;
    size_t next, end;
    const origin *origin; /* of the array that they came in; NULL for a lone op */
} op_steps;

/* Runs one request, and gives its result by op_reply or op_reply_found. From then on, only a limit
 * of the whole call may make it fail. */
typedef bool op_function(runner *run, const void *request);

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
    bool takes_expect;         /* then it must say what it found */
    const char *sought;        /* what that is, for messages, if it is not a "box" */
    const value_type *request; /* an object whose struct starts with an `op` */
    const value_type *reply;   /* an object, without `revision` */

    op_function *run;
    op_function *run_rows; /* for a request with `each`; see rows.h */
    /* Optional, for an op that is quicker over many steps than over each. It ends each of them in
     * turn, by op_run_next or op_run_next_with. */
    bool (*run_steps)(runner *run, op_steps *steps);
    const op_watch *watch; /* NULL if it cannot be watched */

    route_doc doc;
};

/* A request struct with its defaults, in the arena. NULL without memory. */
op *op_new(const op_kind *kind, const origin *step, arena *memory);

/* The entry point of every op: runs the steps in order, and puts a result for each into the
 * runner's sink. An optional step that fails is undone, and its failure is its result. */
bool op_run(runner *run, op_steps *steps);
/* These run just the next step: as its kind does, or by calling `function` with `argument`. */
bool op_run_next(runner *run, op_steps *steps);
bool op_run_next_with(runner *run, op_steps *steps, op_function *function, const void *argument);

/* Sets the runner to the revisions or the time that a request names, as those do for one without
 * rows. */
bool op_open_revisions(runner *run, const op *request);
/* The revision that the reply to a lone op carries. */
uint64_t op_reply_revision(const op *request, const call_world *world);

/* Whether a problem is with the call as a whole, so that no step or row can be skipped for it. */
bool op_problem_ends_call(problem_kind kind);

/* Gives the result of the request that is running, of its kind's type of reply. */
static inline bool op_reply(runner *run, const void *result) {
    return sink_put(run->sink, run->request->kind->reply, result);
}

static inline void op_note_found(runner *run, bool found) {
    run->found = found ? FINDING_SOME : FINDING_NONE;
}

/* Both at once, for an op that knows beforehand whether it found any box. */
static inline bool op_reply_found(runner *run, const void *result, bool found) {
    op_note_found(run, found);
    return op_reply(run, result);
}

/* The result of an optional step that failed. */
extern const value_type op_failure_type;

#endif
