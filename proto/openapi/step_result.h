/* Describes the result of a step of a batch as one object, with the members of every op's reply, so
 * that a typed client can read it without a cast. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_STEP_RESULT_H
#define PROTO_OPENAPI_STEP_RESULT_H

#include "proto/openapi/writer.h"

/* Defines step_result_type. Sets the writer's problem if two replies have a member of one name, and
 * no type here covers both. */
void step_result_write(api_writer *to);

/* A sequence that is of hits for some ops, and of pairs for others. */
extern const value_type hits_or_pairs_type;

#endif
