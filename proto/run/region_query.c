#include "proto/run/region_query.h"

#include "proto/base/names.h"
#include "proto/run/revisions.h"

#include <aabb/changes.h>

/* A client that pages with a string variable starts from "". */
static bool check_after(const void *value, problem *error) {
    const aabb_text *after = value;
    return after->length == 0 || names_check_id(*after, error);
}

static const value_type any_integer_form = {
    .kind = VALUE_INTEGER, .least = -INFINITY, .most = INFINITY};

static const value_type after_type = {
    .kind = VALUE_ID,
    .check = check_after,
    .forms = FORMS(&text_type, &any_integer_form),
};

static const member list_members[] = {
    {INCLUDE(query_options_group)},
    {OPTIONAL("after", query_options, after, after_type), .tags = TAG_CUTS,
     .doc = "Start past this id; an empty string is the first page. Not with `also`."},
    {GROUP(query_options, op, since_group)},
    {0},
};

static bool list_rule(members *in, void *value) {
    const query_options *options = value;
    if (members_given(in, "each")) {
        return members_forbid(in, NAMES("after"), "each");
    }
    return options->after.length == 0 || options->scope.also.count == 0 ||
           members_forbid(in, NAMES("after"), "also");
}

const value_type list_options_group = {
    .bytes = sizeof(query_options),
    .members = list_members,
    .rule = list_rule,
    .is_optional = true,
    .name = "ListOptions",
    .reduced_name = "WatchOptions",
};

bool region_query_rule(members *in, void *request) {
    region *area = &((region_query *)request)->area;
    return region_choose(in, area) && region_check_touching(in, area);
}

static hit_source own_hits(runner *run, const aabb_hits *hits, unsigned fields,
                           const aabb_text names[2]) {
    return (hit_source){run, hits->hit, hits->count, fields, .set_names = names};
}

static bool reply_changes(runner *run, const aabb_changes *changes, unsigned fields,
                          bool is_whole) {
    const aabb_text names[] = {run->world->set_name, run->world->set_name}; /* of both versions */
    const hit_source entered = own_hits(run, &changes->entered, fields, names);
    const hit_source exited = own_hits(run, &changes->exited, FIELD_ID, names);
    const hit_source changed = own_hits(run, &changes->changed, fields, names);
    const query_reply reply = {
        .present = is_whole ? REPLY_HAS_HITS | REPLY_HAS_TRUNCATED : REPLY_HAS_CHANGES,
        .hits = hit_sequence(&entered),
        .entered = hit_sequence(&entered),
        .exited = hit_sequence(&exited),
        .changed = hit_sequence(&changed),
    };
    return op_reply_found(run, &reply, entered.count + exited.count + changed.count > 0);
}

static bool answer_with_changes(runner *run, const void *request, const aabb_version *before) {
    const region_query *query = request;
    const aabb_version *after = runner_version(run);
    aabb_region room[2];
    const aabb_region *was = NULL;
    const aabb_region *is;
    if ((before && !region_follow(run, &query->area, before, &room[0], &was)) ||
        !region_follow(run, &query->area, after, &room[1], &is)) {
        return false;
    }
    aabb_scope scope = scope_filters(run, &query->options.scope, &(box_filter){0});
    scope.versions = (const aabb_version *[]){before ? before : after, after};
    scope.version_count = 2;

    aabb_changes changes = {0};
    bool answered = runner_check(run, aabb_query_changes(&scope, was, is, &changes)) &&
                    reply_changes(run, &changes, query->options.fields.chosen, !before);
    aabb_changes_free(&changes);
    return answered;
}

static aabb_status find_in_region(const aabb_scope *scope, const void *shape,
                                  const query_options *options, aabb_hits *hits) {
    return aabb_query_region(scope, shape, options->after, (size_t)options->limit, hits);
}

static aabb_status visit_region(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                                void *context) {
    return aabb_visit_region(scope, shape, visit, context);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    return aabb_query_region_rows(rows, shapes, limit, hits);
}

static aabb_status visit_rows(const aabb_rows *rows, const void *shapes, aabb_row_visitor *visit,
                              void *context) {
    return aabb_visit_region_rows(rows, shapes, visit, context);
}

static bool locate(runner *run, const void *request, void *shape) {
    return region_locate(run, &((const region_query *)request)->area, shape);
}

/* A point is a box with no size. */
static aabb_vec viewpoint(const void *shape) {
    const aabb_region *area = shape;
    return area->shape == AABB_SHAPE_SPHERE ? area->sphere.center : area->box.min;
}

const query_search region_search = {
    .by_id = true,
    .shape_bytes = sizeof(aabb_region),
    .locate = locate,
    .find = find_in_region,
    .visit = visit_region,
    .find_rows = find_rows,
    .visit_rows = visit_rows,
    .visible_offset = offsetof(region_query, visible),
    .viewpoint = viewpoint,
};

bool region_query_run(runner *run, const void *request) {
    return run->since ? answer_with_changes(run, request, run->since) : query_run(run, request);
}

static aabb_text anchor_of(const void *request) {
    return region_anchor(&((const region_query *)request)->area);
}

static aabb_box reach_of(const void *request, const aabb_version *version) {
    return region_reach(&((const region_query *)request)->area, version);
}

const op_watch region_query_watch = {answer_with_changes, anchor_of, reach_of};
