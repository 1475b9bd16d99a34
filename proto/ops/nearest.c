#include "proto/run/distance_query.h"
#include "proto/run/query_steps.h"
#include "proto/schema/box.h"

typedef struct nearest_request {
    distance_query query;
    aabb_box box;
    reference id; /* its origin is NULL if there is none */
    aabb_vec by;
} nearest_request;

/* From a point */

static aabb_status find(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_nearest(scope, reach->center, reach->radius, (size_t)options->limit, hits);
}

static aabb_status find_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits) {
    return aabb_query_nearest_rows(rows, shapes, limit, hits);
}

static void measure(const void *shape, aabb_box box, double key, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = key;
    measures->point = aabb_box_closest_point(box, reach->center);
}

static aabb_vec viewpoint(const void *shape) {
    return ((const aabb_sphere *)shape)->center;
}

static const query_search point_search = {
    .shape_bytes = sizeof(aabb_sphere),
    .locate = distance_query_locate,
    .find = find,
    .visit = distance_query_visit,
    .find_rows = find_rows,
    .visit_rows = distance_query_visit_rows,
    .measure = measure,
    .key_field = FIELD_DISTANCE,
    .visible_offset = offsetof(distance_query, visible),
    .viewpoint = viewpoint,
};

/* From a box. The shape is an aabb_approach. */

static bool locate_approach(runner *run, const void *argument, void *shape) {
    const nearest_request *request = argument;
    aabb_approach *approach = shape;
    *approach = (aabb_approach){request->box, request->by, request->query.max_distance, NULL};
    if (!request->id.origin) {
        return true;
    }
    approach->self = runner_find(run, &request->id);
    if (approach->self) {
        approach->box = runner_box(run, approach->self);
    }
    return approach->self != NULL;
}

static aabb_status find_clearance(const aabb_scope *scope, const void *shape,
                                  const query_options *options, aabb_hits *hits) {
    return aabb_query_clearance(scope, shape, (size_t)options->limit, hits);
}

static aabb_status visit_clearance(const aabb_scope *scope, const void *shape,
                                   aabb_hit_visitor *visit, void *context) {
    return aabb_visit_clearance(scope, shape, visit, context);
}

static aabb_status find_clearance_rows(const aabb_rows *rows, const void *shapes, size_t limit,
                                       aabb_hits *hits) {
    return aabb_query_clearance_rows(rows, shapes, limit, hits);
}

static aabb_status visit_clearance_rows(const aabb_rows *rows, const void *shapes,
                                        aabb_row_visitor *visit, void *context) {
    return aabb_visit_clearance_rows(rows, shapes, visit, context);
}

/* Of the points that are closest to the moved box, `point` is the one closest to its center. */
static void measure_clearance(const void *shape, aabb_box box, double key,
                              aabb_crossing *measures) {
    const aabb_approach *approach = shape;
    measures->distance = key;
    measures->t = aabb_box_clearance(approach->box, approach->by, box).t;
    aabb_vec center = aabb_box_center(approach->box);
    for (int axis = 0; axis < 3; axis++) {
        center.axis[axis] += measures->t * approach->by.axis[axis];
    }
    measures->point = aabb_box_closest_point(box, center);
}

static const query_search box_search = {
    .shape_bytes = sizeof(aabb_approach),
    .locate = locate_approach,
    .find = find_clearance,
    .visit = visit_clearance,
    .find_rows = find_clearance_rows,
    .visit_rows = visit_clearance_rows,
    .measure = measure_clearance,
    .key_field = FIELD_DISTANCE,
    .visible_offset = offsetof(distance_query, visible),
};

/* The request */

static const member shape_members[] = {
    {OPTIONAL("point", nearest_request, query.point, position_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("box", nearest_request, box, box_input_type), .column = COLUMN_OF_VALUES,
     .doc = "In place of `point`. It may be flat."},
    {OPTIONAL("id", nearest_request, id, id_reference_type), .column = COLUMN_OF_VALUES,
     .doc = "In place of `point`: a box of the set, which does not find itself."},
    {OPTIONAL("by", nearest_request, by, vector_input_type), .column = COLUMN_OF_VALUES,
     .doc = "With `box` or `id`: `distance` is the least during this move, and `t` its earliest "
            "moment."},
    {0},
};

/* It runs before `fields` is read, and so decides which are on offer. */
static bool shape_rule(members *in, void *value) {
    query_options *options = value;
    if (!members_any_given(in, NAMES("box", "id"))) {
        return members_require(in, NAMES("point")) &&
               members_forbid(in, NAMES("by"), "point; give a box, which may have no size");
    }
    options->search = &box_search;
    options->fields = (word_set){
        .chosen = FIELD_ID | FIELD_DISTANCE | (members_given(in, "by") ? FIELD_T : 0),
        .offered = FIELDS_OF_ITEM | FIELD_DISTANCE | FIELD_POINT | FIELD_T,
    };
    return members_choose(in, NAMES("point", "box", "id"), NULL);
}

static const value_type shape_group = {.members = shape_members, .rule = shape_rule};

static const member request_members[] = {
    {INCLUDE(shape_group)},
    {OPTIONAL("max_distance", nearest_request, query.max_distance, distance_type),
     .column = COLUMN_WITH_NULLS, .doc = "Ignore boxes further away."},
    {GROUP(nearest_request, query.options, query_options_group)},
    {GROUP(nearest_request, query.visible, visible_group)},
    {INCLUDE(rows_group)},
    {0},
};

static const value_type request_type = {
    .bytes = sizeof(nearest_request),
    .members = request_members,
    .defaults = &(const nearest_request){.query = DISTANCE_QUERY_DEFAULTS(point_search)},
    .name = "NearestRequest",
    .doc = "Has one of `point`, `box` and `id`.",
};

const op_kind nearest_op = {
    .name = "nearest",
    .takes_expect = true,
    .request = &request_type,
    .reply = &ranked_reply_type,
    .run = query_run,
    .run_rows = query_run_rows,
    .run_steps = query_run_steps,
    .doc.summary = "Find the boxes closest to a point, a box or a move",
    .doc.reply = "The hits, by `distance`, then any `t`, then id.",
    .doc.examples = EXAMPLES(
        {"near",
         "{'point':{'x':3,'y':2,'z':0},'max_distance':2,'limit':2,'min_revision':1798200000000001}",
         "{'hits':[{'id':'crate','distance':1,'point':[4,2,0]},{'id':'floor','distance':2,'point':["
         "3,0,0]}]}"},
        {"clearance", "{'id':'player','by':[7,0,0],'exclude':['floor']}",
         "{'hits':[{'id':'crate','t':0.5,'distance':0}]}"},
        {"visible", "{'point':[8,1,0],'mask':2,'visible':{'mask':1}}", "{'hits':[]}"}),
};
