/* The replies that several writes share. Failures are as in runner.h. */
#ifndef PROTO_RUN_REPLIES_H
#define PROTO_RUN_REPLIES_H

#include "proto/run/op.h"

/* An int64_t, which is `count`, and an aabb_box, which is `box`. */
extern const value_type count_reply_type, box_reply_type;

static inline bool op_reply_count(runner *run, size_t count) {
    return op_reply(run, &(int64_t){(int64_t)count});
}

#endif
