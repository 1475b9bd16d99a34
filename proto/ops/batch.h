/* Many operations as one: in order, each seeing those before it, all or nothing. */
#ifndef PROTO_OPS_BATCH_H
#define PROTO_OPS_BATCH_H

#include "proto/run/op.h"

extern const op_kind batch_op;

enum {
    /* A step lies in the list of ops, in the request. */
    BATCH_STEP_DEPTH = 2
};

/* Of a request of that kind. */
size_t batch_step_count(const op *request);

/* What its reply lists. Each is in fact of some op's type of reply, or of op_failure_type. */
extern const value_type step_result_type;

#endif
