#include "proto/run/region_query.h"

static const member request_members[] = {
    {GROUP(region_query, area, region_group)},
    {OPTIONAL("touching", region_query, area.touching, touching_type)},
    {GROUP(region_query, options, list_options_group)},
    {GROUP(region_query, visible, visible_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(region_query),
    .members = request_members,
    .defaults = REGION_QUERY_DEFAULTS(AABB_INTERSECTING),
    .rule = region_query_rule,
    .name = "IntersectingRequest",
};

const op_kind intersecting_op = {
    .name = "intersecting",
    .takes_expect = true,
    .request = &request_type,
    .reply = &list_reply_type,
    .run = region_query_run,
    .run_rows = query_run_rows,
    .watch = &region_query_watch,
    .doc.summary = "Find the boxes that meet a region",
    .doc.reply = "The hits, by id.",
    .doc.examples = EXAMPLES(
        {"around",
         "{'sphere':{'center':{'id':'player'},'radius':5},'exclude':['player'],'also':['props']}",
         "{'hits':[{'id':'barrel','set':'props'},{'id':'crate','set':'yard'},{'id':'floor','set':'"
         "yard'}],'truncated':false}"},
        {"any", "{'box':{'min':[1,0,0],'max':[4,1,1]},'touching':false,'result':'any'}",
         "{'any':false}"},
        {"rows",
         "{'box':{'min':[0,1,0],'max':[5,2,1]},'fields':['id','id_number','layers','data'],"
         "'each':{'mask':[2,null]}}",
         "{'counts':[1,2],'columns':{'id':['player','crate','player'],'id_number':[null,null,null],"
         "'layers':[2,1,2],'data':[null,{'hp':40},null]},'truncated':false}"},
        {"changes", "{'box':{'min':[-2,0,-2],'max':[8,4,2]},'mask':2,'since':1798200000000000}",
         "{'entered':[{'id':'player'}],'exited':[],'changed':[]}"}),
};
