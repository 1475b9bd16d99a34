/* The body of a watch: one of the ops that can be watched, less what would cut its answer or fix
 * its revision. */
#ifndef PROTO_OPS_WATCHABLE_H
#define PROTO_OPS_WATCHABLE_H

#include "proto/schema/type.h"

/* A pointer to an op, whose kind has a `watch`. */
extern const value_type watch_request_type;

#endif
