/* What else needs of `pairs`: the types by which it reports them. */
#ifndef PROTO_OPS_PAIRS_H
#define PROTO_OPS_PAIRS_H

#include "proto/schema/type.h"

/* A sequence of pairs of ids. */
extern const value_type pairs_type;

#endif
