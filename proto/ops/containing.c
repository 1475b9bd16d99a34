#include "proto/run/region_query.h"

static const member request_members[] = {
    {GROUP(region_query, area, point_or_box_group)},
    {GROUP(region_query, options, list_options_group)},
    {GROUP(region_query, visible, visible_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(region_query),
    .members = request_members,
    .defaults = REGION_QUERY_DEFAULTS(AABB_CONTAINING),
    .name = "ContainingRequest",
};

const op_kind containing_op = {
    .name = "containing",
    .takes_expect = true,
    .request = &request_type,
    .reply = &list_reply_type,
    .run = region_query_run,
    .run_rows = query_run_rows,
    .watch = &region_query_watch,
    .doc.summary = "Find the boxes that contain a point or a box",
    .doc.reply = "The hits, by id.",
    .doc.examples =
        EXAMPLES({"point", "{'point':[5,0,0]}",
                  "{'hits':[{'id':'crate'},{'id':'floor'}],'truncated':false}"},
                 {"page", "{'box':{'min':[5,0,0],'max':[5,0,1]},'after':'crate','limit':1}",
                  "{'hits':[{'id':'floor'}],'truncated':false}"}),
};
