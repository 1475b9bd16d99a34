#include "proto/run/region_query.h"

static const member request_members[] = {
    {GROUP(region_query, area, region_group)},
    {GROUP(region_query, options, list_options_group)},
    {GROUP(region_query, visible, visible_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(region_query),
    .members = request_members,
    .defaults = REGION_QUERY_DEFAULTS(AABB_WITHIN),
    .rule = region_query_rule,
    .name = "WithinRequest",
};

const op_kind within_op = {
    .name = "within",
    .takes_expect = true,
    .request = &request_type,
    .reply = &list_reply_type,
    .run = region_query_run,
    .run_rows = query_run_rows,
    .watch = &region_query_watch,
    .doc.summary = "Find the boxes that lie wholly inside a region",
    .doc.reply = "The hits, by id.",
    .doc.examples = EXAMPLES(
        {"box", "{'box':{'min':[-2,0,-2],'max':[8,4,2]},'fields':['id','box','layers','data']}",
         "{'hits':[{'id':'crate','box':{'min':[4,0,-1],'max':[6,2,1]},'layers':1,'data':{'hp':40}},"
         "{'id':'player','box':{'min':[-0.5,0,-0.5],'max':[0.5,2,0.5]},'layers':2,'data':null}],'"
         "truncated':false}"},
        {"count", "{'planes':[{'normal':[0,1,0],'offset':0}],'result':'count'}", "{'count':2}"}),
};
