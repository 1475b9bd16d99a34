/* What an operation is made of, for this folder alone. To add one, write its decoder and its
 * function, declare them in operations.h and give it a row in table.c. */
#ifndef PROTO_OPS_OP_H
#define PROTO_OPS_OP_H

#include "proto/ops/runner.h"
#include "proto/values/members.h"

typedef enum op_effect {
    OP_READS = 0,
    OP_DELETES = 1 << 0,
    OP_STORES = 1 << 1,
} op_effect;

/* A revision that a request names. */
typedef struct moment {
    int64_t revision;
    const cJSON *source; /* NULL if it names none */
} moment;

/* One operation of a request, decoded. It lives in the request's arena. */
typedef struct op {
    const op_kind *kind;
    const cJSON *source;   /* NULL if the request has no body */
    const void *arguments; /* of a type that the kind's two functions agree on */
    unsigned effects;      /* of op_effect: the kind's, unless its decoder knows better */
    moment at, since;
    int64_t min_revision; /* for a batch, the greatest of its own and its ops' */
} op;

/* Sets the op's arguments. Failures are as in decoder.h. */
typedef bool op_decoder(decoder *in, const members *found, op *decoded);
/* Appends the members of the result to an object that is open, or sets the problem. */
typedef bool op_function(runner *run, const void *arguments);

struct op_kind {
    const char *name;
    op_decoder *decode;
    op_function *run;
    op_effect effect;
    member_set members; /* all that it accepts */
    op_cost cost;
};

/* Like op_kind_named, for the "op" of a batch. It cannot be another batch. */
const op_kind *op_kind_decode(decoder *in, const cJSON *name);

/* Decodes from members that members_decode has accepted. */
bool op_decode(decoder *in, const op_kind *kind, const members *found, op *decoded);
/* Sets the runner to the revisions that it names. Either way op_close_moments must follow. */
bool op_open_moments(runner *run, const op *decoded);
void op_close_moments(runner *run);
/* Runs its kind's function, at the revisions that it names. */
bool op_run(runner *run, const op *decoded);

/* What would leave part of an answer out, and so goes with neither `since` nor a watch. */
#define CUTTING_OPTIONS (WITH(LIMIT) | WITH(AFTER) | WITH(RESULT) | WITH(ALSO))

/* For a decoder: zeroed memory that becomes the op's arguments. */
static inline void *op_new_arguments(decoder *in, op *decoded, size_t bytes) {
    void *arguments = decoder_alloc(in, bytes);
    decoded->arguments = arguments;
    return arguments ? memset(arguments, 0, bytes) : NULL;
}

#endif
