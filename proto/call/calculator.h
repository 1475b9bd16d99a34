/* Requests to the box calculator, which need no set. Safe on any thread. */
#ifndef PROTO_CALL_CALCULATOR_H
#define PROTO_CALL_CALCULATOR_H

#include "proto/base/arena.h"
#include "proto/base/problem.h"

typedef struct formula calculator_op;

/* NULL if there is none. */
const calculator_op *calculator_op_named(aabb_text name);

/* Decodes the body, using the arena, and appends the reply; or sets the problem. */
bool calculator_run(const calculator_op *how, aabb_text body, json_style style, arena *memory,
                    buffer *out, problem *error);

#endif
