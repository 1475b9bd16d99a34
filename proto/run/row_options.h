/* The members by which a request has rows. They are read into its `op`. */
#ifndef PROTO_RUN_ROW_OPTIONS_H
#define PROTO_RUN_ROW_OPTIONS_H

#include "proto/run/op.h"

/* `each` and `skip_failed`, for an op whose own members may be columns. Include it in the op's own
 * table, since what `each` may hold is described from that. */
extern const value_type rows_group;

/* `skip_failed` alone, for an op that takes `each` in place of a list. */
extern const value_type skip_failed_group;
/* For such an op's rule: one of the two must be named. */
bool rows_choose(members *in, const char *list);

#endif
