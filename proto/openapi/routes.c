#include "proto/openapi/routes.h"

#include "proto/openapi/step_result.h"
#include "proto/ops/one_item.h"
#include "proto/ops/pairs.h"
#include "proto/ops/watchable.h"
#include "proto/run/hit.h"
#include "proto/schema/set.h"
#include "proto/schema/stats.h"

#define AT(kind, verb, where) .route = (kind), .method = (verb), .path = (where)

#define YARD(revision, history)                                                                    \
    "{'name':'yard','count':4,'bounds':{'min':[-10,-1,-10],'max':[12,2,10]},'revision':" revision  \
    ",'durable':true,'history':" #history "}"
#define PROPS                                                                                      \
    "{'name':'props','count':1,'bounds':{'min':[1,0,3],'max':[2,1,4]},'revision'"                  \
    ":" EXAMPLE_REVISION ",'durable':true,'history':0}"
#define PROPS_STATS                                                                                \
    "{'name':'props','memory_bytes':10048,'oldest_revision':" EXAMPLE_REVISION                     \
    ",'watches':0,'requests':1,'busy_ms':0.147}"
#define YARD_STATS                                                                                 \
    "{'name':'yard','memory_bytes':14384,'oldest_revision':1798200000000000,'watches':0,'"         \
    "requests':2,'busy_ms':0.07}"
#define YARD_EXPORT                                                                                \
    "{'id':'crate','min':[4,0,-1],'max':[6,2,1],'layers':1,'data':{'hp':40}}\n"                    \
    "{'id':'floor','min':[-10,-1,-10],'max':[10,0,10],'layers':1}\n"                               \
    "{'id':'player','min':[-0.5,0,-0.5],'max':[0.5,2,0.5],'layers':2}\n"                           \
    "{'id':'porch','min':[10,-1,-10],'max':[12,0,10],'layers':1}\n"

static const value_type infos_type = {.kind = VALUE_ARRAY, .element = &set_info_type};

static const value_type set_list_type = {
    .members = MEMBERS({ALWAYS("sets", infos_type), .doc = "Sorted by name."}),
    .name = "SetList",
};

static const value_type all_stats_type = {.kind = VALUE_ARRAY, .element = &set_stats_type};

static const value_type stats_list_type = {
    .members = MEMBERS({ALWAYS("sets", all_stats_type), .doc = "Sorted by name."}),
    .name = "Stats",
};

static const value_type export_headers = {
    .members =
        MEMBERS({ALWAYS("Aabbd-Revision", revision_type)}, {ALWAYS("Aabbd-Count", count_type)}),
};

const api_operation set_operations[] = {
    {
        AT(ROUTE_LIST_SETS, "get", "/v1/sets"),
        .tag = "sets",
        .doc.summary = "List the sets",
        .doc.reply = "Each set's info.",
        .doc.examples = EXAMPLE(NULL, "{'sets':[" PROPS "," YARD(EXAMPLE_REVISION, 8) "]}"),
        .reply = &set_list_type,
    },
    {
        AT(ROUTE_STATS, "get", "/v1/stats"),
        .tag = "sets",
        .doc.operation_id = "getStats",
        .doc.summary = "Show what each set costs this daemon",
        .doc.reply = "The sets that are in this daemon's memory.",
        .doc.examples = EXAMPLE(NULL, "{'sets':[" PROPS_STATS "," YARD_STATS "]}"),
        .reply = &stats_list_type,
    },
    {
        AT(ROUTE_PUT_SET, "put", "/v1/sets/{set}"),
        .tag = "sets",
        .doc.summary = "Create or configure a set",
        .doc.reply = "The set's info.",
        .doc.examples = EXAMPLE("{'history':30}", YARD(EXAMPLE_REVISION, 30)),
        .request = &sent_set_options_type,
        .body_is_optional = true,
        .reply = &set_info_type,
    },
    {
        AT(ROUTE_GET_SET, "get", "/v1/sets/{set}"),
        .tag = "sets",
        .doc.summary = "Describe a set",
        .doc.reply = "The set's info.",
        .doc.examples = EXAMPLE(NULL, YARD(EXAMPLE_REVISION, 8)),
        .reply = &set_info_type,
    },
    {
        AT(ROUTE_DELETE_SET, "delete", "/v1/sets/{set}"),
        .tag = "sets",
        .doc.summary = "Drop a set",
        .doc.reply = "The last info that it had.",
        .doc.examples = EXAMPLE(NULL, YARD(EXAMPLE_REVISION, 8)),
        .reply = &set_info_type,
    },
    {
        AT(ROUTE_BULK_REPLACE, "put", "/v1/sets/{set}/boxes"),
        .tag = "sets",
        .doc.operation_id = "replaceBoxes",
        .doc.summary = "Replace a set's content, creating the set if need be",
        .doc.reply = "The set's info.",
        .doc.examples = EXAMPLE(NULL, YARD(EXAMPLE_NEXT_REVISION, 8)),
        .reply = &set_info_type,
    },
    {
        AT(ROUTE_BULK_UPSERT, "post", "/v1/sets/{set}/boxes"),
        .tag = "sets",
        .doc.operation_id = "upsertBoxes",
        .doc.summary = "Add or replace many items, creating the set if need be",
        .doc.reply = "The set's info.",
        .doc.examples = EXAMPLE(NULL, YARD(EXAMPLE_NEXT_REVISION, 8)),
        .reply = &set_info_type,
    },
    {
        AT(ROUTE_EXPORT, "get", "/v1/sets/{set}/boxes"),
        .tag = "sets",
        .doc.operation_id = "exportBoxes",
        .doc.summary = "Export one revision",
        .doc.reply = "JSON Lines, each an `Item`, sorted by id. An empty set is `[]`.",
        .doc.examples = EXAMPLE(NULL, YARD_EXPORT),
        .reply = &text_type,
        .media_type = "application/x-ndjson",
        .headers = &export_headers,
    },
    {AT(ROUTE_PUT_ITEM, "put", "/v1/sets/{set}/boxes/{id}"), .tag = "items", .op = &put_item_op},
    {AT(ROUTE_GET_ITEM, "get", "/v1/sets/{set}/boxes/{id}"), .tag = "items", .op = &get_item_op},
    {AT(ROUTE_DELETE_ITEM, "delete", "/v1/sets/{set}/boxes/{id}"), .tag = "items",
     .op = &delete_item_op},
    {0},
};

static const value_type false_type = {.schema = "'type':'boolean','const':false"};

static const value_type snapshot_event_type = {
    .members = MEMBERS({ALWAYS("revision", revision_type)}, {MAYBE("hits", hits_type)},
                       {MAYBE("pairs", pairs_type)}, {ALWAYS("truncated", false_type)}),
    .name = "SnapshotEvent",
    .doc = "The whole answer, as `hits` or `pairs`.",
};

static const value_type change_event_type = {
    .members = MEMBERS({ALWAYS("revision", revision_type)}, {ALWAYS("entered", hits_or_pairs_type)},
                       {ALWAYS("exited", hits_or_pairs_type)}, {MAYBE("changed", hits_type)}),
    .name = "ChangeEvent",
    .doc = "A watch of `pairs` has no `changed`.",
};

static const value_type watch_events = {
    .members = MEMBERS({MAYBE("snapshot", snapshot_event_type)},
                       {MAYBE("change", change_event_type)}, {MAYBE("end", problem_type)}),
};

#define SNAPSHOT(answer)                                                                           \
    "event: snapshot\nid: " EXAMPLE_REVISION "\ndata: {'revision':" EXAMPLE_REVISION "," answer    \
    ",'truncated':false}\n\n"

static const route_example watch_examples[] = {
    {"interest",
     "{'op':'intersecting','sphere':{'center':{'id':'player'},'radius':5},'exclude':['player']}",
     SNAPSHOT("'hits':[{'id':'crate'},{'id':'floor'}]")},
    {"triggers", "{'op':'pairs','mask':2,'other_mask':1}",
     SNAPSHOT("'pairs':[{'a':'player','b':'floor'}]")},
    {0},
};

const api_operation watch_operations[] = {
    {
        AT(ROUTE_WATCH, "post", "/v1/sets/{set}/watch"),
        .tag = "live",
        .doc.summary = "Stream a query's answer, and then each change to it",
        .doc.description =
            "First comes a `snapshot`, then a `change` for each revision that alters "
            "the answer, and last an `end`. The `id` of the first two kinds is their "
            "revision. Read the reply as a stream.",
        .doc.reply = "Server-sent events. `x-events` gives the schema of each one's `data`.",
        .doc.examples = watch_examples,
        .request = &watch_request_type,
        .reply = &text_type,
        .media_type = "text/event-stream",
        .events = &watch_events,
    },
    {0},
};

static const char *const statuses[] = {"ok"};
static const value_type status_type = {.kind = VALUE_WORD, WORDS(statuses)};

static const value_type health_type = {
    .members = MEMBERS({ALWAYS("status", status_type)}),
    .name = "Health",
};

static const value_type any_object_type = {.schema = "'type':'object','additionalProperties':true"};

const api_operation page_operations[] = {
    {
        AT(ROUTE_HEALTH, "get", "/healthz"),
        .tag = "daemon",
        .doc.summary = "Ask whether the daemon is alive",
        .doc.reply = "It is.",
        .doc.examples = EXAMPLE(NULL, "{'status':'ok'}"),
        .reply = &health_type,
    },
    {
        AT(ROUTE_READY, "get", "/readyz"),
        .tag = "daemon",
        .doc.summary = "Ask whether the daemon takes requests",
        .doc.reply = "It does. Once it is stopping, the reply is `unavailable`. A cluster's proxy "
                     "adds `?role=fallback`, `preferred` or `witness`, and gets status 404 from a "
                     "daemon that does not fill that role.",
        .doc.examples = EXAMPLE(NULL, "{'status':'ok'}"),
        .reply = &health_type,
    },
    {
        AT(ROUTE_METRICS, "get", "/metrics"),
        .tag = "daemon",
        .doc.summary = "Read the counters",
        .doc.reply = "Prometheus's text format.",
        .reply = &text_type,
        .media_type = "text/plain",
    },
    {
        AT(ROUTE_OPENAPI, "get", "/openapi.json"),
        .tag = "daemon",
        .doc.summary = "Read this document",
        .doc.reply = "OpenAPI 3.1.",
        .reply = &any_object_type,
    },
    {
        AT(ROUTE_VIEWER, "get", "/"),
        .tag = "daemon",
        .doc.summary = "Open the viewer",
        .doc.reply =
            "A page for a browser. Its own files, under `/viewer/`, are no part of the API.",
        .reply = &text_type,
        .media_type = "text/html",
    },
    {0},
};
