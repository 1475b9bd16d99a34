#include "proto/call/watch.h"

#include "proto/base/json_string.h"
#include "proto/json/decode.h"
#include "proto/json/encode.h"
#include "proto/ops/watchable.h"
#include "proto/run/op.h"
#include "proto/run/region_query.h"

watch *watch_decode(aabb_text body, arena *memory, problem *error) {
    void *request;
    return json_decode_body(body, &watch_request_type, &request, memory, error) ? request : NULL;
}

uint64_t watch_min_revision(const watch *query) {
    return (uint64_t)query->min_revision;
}

aabb_text watch_anchor(const watch *query) {
    const op_watch *how = query->kind->watch;
    return how->anchor ? how->anchor(query) : (aabb_text){0};
}

aabb_box watch_reach(const watch *query, const aabb_version *version) {
    const op_watch *how = query->kind->watch;
    return how->reach ? how->reach(query, version) : region_all_space();
}

bool watch_is_of_all_space(const watch *query) {
    if (query->kind->watch != &region_query_watch) {
        return false;
    }
    const region *area = &((const region_query *)query)->area;
    return area->shape == REGION_PLANES && area->planes.count == 0;
}

bool watch_write_event(const watch *query, const aabb_version *before, const call_world *world,
                       buffer *out, problem *error) {
    json_reply data = json_reply_to(out, NULL, world->reply_style, world->revision, NULL);
    runner run = runner_start(world, &data.sink, out, error);
    run.request = query;
    buffer_append(out, before ? TEXT("event: change\nid: ") : TEXT("event: snapshot\nid: "));
    buffer_append_uint(out, world->revision);
    buffer_append(out, TEXT("\ndata: "));
    bool answered = query->kind->watch->changes(&run, query, before);
    buffer_append(out, TEXT("\n\n"));
    json_escape_line_separators(out, run.reply_start);
    answered = answered && runner_spend(&run, 0);
    if (!answered || (before && run.found == FINDING_NONE)) {
        out->length = run.reply_start;
    }
    return answered;
}

void watch_write_end(buffer *out, const problem *cause, json_style style) {
    buffer_append(out, TEXT("event: end\ndata: "));
    problem_write(out, cause, style);
    buffer_append(out, TEXT("\n\n"));
}

void watch_write_progress(buffer *out, uint64_t revision) {
    buffer_append(out, TEXT(": revision "));
    buffer_append_uint(out, revision);
    buffer_append(out, TEXT("\n\n"));
}
