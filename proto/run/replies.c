#include "proto/run/replies.h"

#include "proto/run/row_results.h"
#include "proto/schema/box.h"

const value_type count_reply_type = {
    .bytes = sizeof(int64_t),
    .members = MEMBERS({ALWAYS("count", count_type)}),
    .rows_members = MEMBERS({INCLUDE(row_failures_group)}),
    .name = "CountReply",
};

const value_type box_reply_type = {
    .bytes = sizeof(aabb_box),
    .members = MEMBERS({ALWAYS("box", box_type)}),
    .name = "BoxReply",
};
