/* The operations that a set has, alone or as steps of a batch. Routes, permissions, metrics and the
 * OpenAPI document all go by this list. */
#ifndef PROTO_OPS_LIST_H
#define PROTO_OPS_LIST_H

#include "proto/run/op.h"

/* Each NAME stands for NAME_op, in NAME.c. A batch tries them in this order. */
#define OP_LIST(X)                                                                                 \
    X(containing)                                                                                  \
    X(within)                                                                                      \
    X(intersecting)                                                                                \
    X(segment)                                                                                     \
    X(nearest)                                                                                     \
    X(furthest)                                                                                    \
    X(sweep)                                                                                       \
    X(get)                                                                                         \
    X(hull)                                                                                        \
    X(pairs)                                                                                       \
    X(put)                                                                                         \
    X(delete)                                                                                      \
    X(move)                                                                                        \
    X(slide)                                                                                       \
    X(fit)                                                                                         \
    X(push)                                                                                        \
    X(edit)                                                                                        \
    X(patch)                                                                                       \
    X(merge)                                                                                       \
    X(merge_sets)                                                                                  \
    X(restore)                                                                                     \
    X(carve)                                                                                       \
    X(coalesce)

#define OP_INDEX(name) OP_INDEX_##name,

enum {
    OP_LIST(OP_INDEX) OP_COUNT
};

extern const op_kind *const op_list[OP_COUNT];

/* For the variants whose cases are these ops, by index. */
const char *op_list_name(size_t index);
const value_type *op_list_request(size_t index);

#endif
