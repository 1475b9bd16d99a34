/* The members by which a request has rows. They are read into its `op`. */
#ifndef PROTO_RUN_ROW_OPTIONS_H
#define PROTO_RUN_ROW_OPTIONS_H

#include "proto/run/op.h"

/* `each` and `skip_failed`. Include it in the op's own table, since what `each` may hold is
 * described from that. */
extern const value_type rows_group;

/* For the rule of an op that takes `each` in place of a list: one of the two must be named, and
 * the members of a row go only with `each`. */
bool rows_choose(members *in, const char *list);

#endif
