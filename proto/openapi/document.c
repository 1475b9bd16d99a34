#include "proto/openapi/document.h"

#include "proto/openapi/layout.h"
#include "proto/openapi/operation.h"
#include "proto/openapi/paths.h"
#include "proto/openapi/problems.h"
#include "proto/openapi/schema.h"
#include "proto/openapi/step_result.h"
#include "proto/ops/batch.h"
#include "proto/schema/item.h"

static void write_info(api_writer *to) {
    api_open(to, "info", '{');
    api_string(to, "title", "aabbd");
    api_string(to, "version", AABB_VERSION);
    api_string(to, "summary", "Exact spatial queries on named sets of 3D axis-aligned boxes.");
    api_string(to, "description",
               "Every success is a 200, and every failure a `Problem`. Any body may be sent with "
               "`Content-Encoding: gzip`, and HEAD works wherever GET does. A write with "
               "`Content-Range` is a `bad_request`.\n\n"
               "The schemas give the usual spelling of a request. The daemon also ignores letter "
               "case and underscores in member names, and takes `null` for an absent member or an "
               "empty list. Outside `data` and bulk bodies, `{}` and `[]` stand for each other. It "
               "refuses members that it does not know. Replies may gain members.\n\n"
               "Op and batch routes also take and give packed bodies, of the media type "
               "`" PACKED_MEDIA_TYPE "`, whose columns are typed arrays. JSON Schema cannot "
               "describe those; the API reference does.\n\n"
               "Each example starts from the set `yard`, made with a `history` of 8 at revision "
               "1798200000000000 and then filled with the JSON example of a bulk body. The set "
               "`props` holds the JSON Lines example.");
    api_close(to, '}');
}

static void write_tags(api_writer *to) {
    static const struct {
        const char *name, *doc;
    } tags[] = {
        {"sets", "Whole sets, and their content in bulk."},
        {"items", "One item at a time."},
        {"queries", "Reads, each of exactly one revision."},
        {"writes", "Each makes one revision, or changes nothing."},
        {"live", "A whole tick in one request, and streams of changes."},
        {"calculator", "Box arithmetic with no set. Here alone a box may be empty."},
        {"daemon", "Probes and pages."},
    };
    api_open(to, "tags", '[');
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        api_open(to, NULL, '{');
        api_string(to, "name", tags[i].name);
        api_string(to, "description", tags[i].doc);
        api_close(to, '}');
    }
    api_close(to, ']');
}

static const value_type key_type = {.kind = VALUE_TEXT, .least = 1, .most = 255};
static const value_type window_type = {.kind = VALUE_INTEGER, .least = 1, .most = 600};
static const char *const encodings[] = {"gzip", "identity"};
static const value_type encoding_type = {.kind = VALUE_WORD, WORDS(encodings)};

static const char *const vector_styles[] = {"array", "object"};
static const value_type vector_style_type = {.kind = VALUE_WORD, WORDS(vector_styles)};
static const char *const revision_styles[] = {"number", "string"};
static const value_type revision_style_type = {.kind = VALUE_WORD, WORDS(revision_styles)};

static const struct parameter {
    const char *entry, *name, *place;
    const value_type *type;
    const char *example; /* JSON */
    const char *doc;
} parameters[] = {
    {"Set", "set", "path", &set_name_type, "'yard'", NULL},
    {"Id", "id", "path", &id_type, "'crate'", NULL},
    {"IfRevision", "if_revision", "query", &revision_type, EXAMPLE_REVISION,
     "Fail with `revision_conflict` unless the set is at this revision."},
    {"MinRevision", "min_revision", "query", &revision_type, EXAMPLE_REVISION,
     "Wait up to 5 s for this daemon to have that revision."},
    {"At", "at", "query", &revision_type, EXAMPLE_REVISION,
     "Export this kept revision in place of the current one."},
    {"Vectors", "vectors", "query", &vector_style_type, NULL,
     "With `object`, the reply has a `NamedVector` wherever its schema has a `Vector`."},
    {"Revisions", "revisions", "query", &revision_style_type, NULL,
     "With `string`, the reply's JSON has a `RevisionText` in place of each revision."},
    {"IdempotencyKey", "Idempotency-Key", "header", &key_type, "'tick-81'",
     "Within the retry window, a retry of a success under this key gets the first reply, or "
     "`reply_gone` if that was given up for room."},
    {"RetryWindow", "Aabbd-Retry-Window", "header", &window_type, NULL,
     "How many seconds the `Idempotency-Key` must be kept. Default 600."},
    {"IfMatch", "If-Match", "header", &text_type, NULL,
     "With `*`, fail with `precondition_failed` unless the item in the path, or else the set, "
     "exists. Nothing has an entity tag, so any other value fails."},
    {"IfNoneMatch", "If-None-Match", "header", &text_type, NULL,
     "With `*`, fail with `precondition_failed` if the item in the path, or else the set, exists."},
    {"ContentEncoding", "Content-Encoding", "header", &encoding_type, NULL, NULL},
    {"ItemCount", "Aabbd-Count", "header", &count_type, NULL,
     "Fail with `bad_value` unless the body has this many items."},
    {"LastEventId", "Last-Event-ID", "header", &text_type, NULL,
     "Resume with one `change` since this revision, or if it is not kept a `snapshot`."},
};

static void write_parameters(api_writer *to) {
    api_open(to, "parameters", '{');
    for (const struct parameter *each = parameters; each != parameters + COUNT_OF(parameters);
         each++) {
        api_open(to, each->entry, '{');
        api_string(to, "name", each->name);
        api_string(to, "in", each->place);
        if (strcmp(each->place, "path") == 0) {
            api_json(to, "required", "true");
        }
        api_string(to, "description", each->doc);
        schema_write(to, "schema", each->type, NULL);
        if (each->example) {
            api_json(to, "example", each->example);
        }
        api_close(to, '}');
    }
    api_close(to, '}');
}

static void write_bulk_body(api_writer *to) {
    static const value_type items_type = {.kind = VALUE_ARRAY, .element = &sent_item_type};
    api_open(to, "Bulk", '{');
    api_string(to, "description",
               "Any sequence of items and arrays of items, applied as one revision. No id may "
               "appear twice.");
    api_json(to, "required", "true");
    api_open(to, "content", '{');
    api_open(to, "application/json", '{');
    schema_write(to, "schema", &items_type, NULL);
    api_json(to, "example",
             "[{'id':'floor','min':[-10,-1,-10],'max':[10,0,10]},"
             "{'id':'porch','min':[10,-1,-10],'max':[12,0,10]},"
             "{'id':'crate','min':[4,0,-1],'max':[6,2,1],'data':{'hp':40}},"
             "{'id':'player','center':[0,1,0],'size':[1,2,1],'layers':2}]");
    api_close(to, '}');
    api_open(to, "application/x-ndjson", '{');
    schema_write(to, "schema", &text_type, "Each line is an `ItemInput`.");
    api_quoted_json(to, "example", "{'id':'barrel','points':[[1,0,3],[2,1,4]]}\n");
    api_close(to, '}');
    api_close(to, '}');
    api_close(to, '}');
}

static void write_problem_response(api_writer *to) {
    api_open(to, "Problem", '{');
    api_string(to, "description", "After any error but `outcome_unknown`, nothing has changed.");
    api_json(to, "headers",
             "{'Allow':{'description':'With a 405.','schema':{'type':'string'}},"
             "'Retry-After':{'description':'With a 503, in seconds.','schema':{'type':'integer'}},"
             "'WWW-Authenticate':{'description':'With a 401.','schema':{'type':'string'}}}");
    api_open(to, "content", '{');
    api_open(to, "application/problem+json", '{');
    schema_write(to, "schema", &problem_type, NULL);
    api_json(to, "example",
             "{'status':400,'code':'bad_value','title':'Bad value',"
             "'detail':'expected a number of magnitude at most 1e15, not \\'1\\'',"
             "'pointer':'/point/1'}");
    api_close(to, '}');
    api_close(to, '}');
    api_close(to, '}');
}

/* Defining one may refer to more, which then join the end of the list. */
static void write_schemas(api_writer *to) {
    api_open(to, "schemas", '{');
    const component *next;
    for (size_t i = 0; (next = api_component_at(to, i)); i++) {
        if (next->type == &problem_type) {
            problems_write(to);
        } else if (next->type == &step_result_type) {
            step_result_write(to);
        } else {
            schema_write_component(to, *next);
        }
    }
    api_close(to, '}');
}

static void write_components(api_writer *to) {
    api_open(to, "components", '{');
    api_json(to, "securitySchemes",
             "{'bearer':{'type':'http','scheme':'bearer','description':'Needed once the daemon has "
             "a token. The read token allows whatever does not write, and a token with a prefix "
             "only the sets whose names start with it.'}}");
    write_parameters(to);
    api_open(to, "requestBodies", '{');
    write_bulk_body(to);
    api_close(to, '}');
    api_open(to, "responses", '{');
    write_problem_response(to);
    api_close(to, '}');
    write_schemas(to);
    api_close(to, '}');
}

static void write_document(api_writer *to) {
    api_open(to, NULL, '{');
    api_string(to, "openapi", "3.1.0");
    write_info(to);
    api_json(to, "servers",
             "[{'url':'/','description':'The daemon that serves this document.'},"
             "{'url':'http://127.0.0.1:7411','description':'The default address.'}]");
    api_json(to, "security", "[{'bearer':[]},{}]");
    write_tags(to);
    paths_write(to);
    write_components(to);
    api_close(to, '}');
}

bool openapi_write(buffer *out, problem *error) {
    api_writer writer = {.error = error};
    error->kind = PROBLEM_NONE;
    write_document(&writer);
    bool has_memory = !writer.out.failed && !writer.components.failed;
    if (has_memory) {
        layout_json(out, buffer_text(&writer.out));
    }
    buffer_free(&writer.out);
    buffer_free(&writer.components);
    return has_memory && !out->failed ? error->kind == PROBLEM_NONE : problem_no_memory(error);
}
