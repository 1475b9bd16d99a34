/* The operations that answer with hits. */
#include "proto/ops/changes.h"
#include "proto/ops/operations.h"

/* containing, within, intersecting */

static aabb_status find_in_region(const aabb_scope *scope, const void *shape,
                                  const listing *options, aabb_hits *hits) {
    return aabb_query_region(scope, shape, options->after, options->limit, hits);
}

static aabb_status visit_region(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                                void *context) {
    return aabb_visit_region(scope, shape, visit, context);
}

static const search region_search = {
    .by_id = true,
    .default_limit = 1000,
    .default_fields = FIELD_ID,
    .find = find_in_region,
    .visit = visit_region,
};

static bool decode_region_query(decoder *in, const members *found, member_set shapes,
                                aabb_relation relation, op *decoded) {
    region_query *query = op_new_arguments(in, decoded, sizeof *query);
    member shape;
    return query && members_choose(in, found, shapes, &shape) &&
           region_decode(in, found, shape, relation, &query->area) &&
           listing_decode(in, found, &region_search, &query->options);
}

bool containing_decode(decoder *in, const members *found, op *decoded) {
    return decode_region_query(in, found, WITH(POINT) | WITH(BOX), AABB_CONTAINING, decoded);
}

bool within_decode(decoder *in, const members *found, op *decoded) {
    return decode_region_query(in, found, REGION_SHAPES, AABB_WITHIN, decoded);
}

bool intersecting_decode(decoder *in, const members *found, op *decoded) {
    return decode_region_query(in, found, REGION_SHAPES, AABB_INTERSECTING, decoded);
}

bool region_query_run(runner *run, const void *arguments) {
    const region_query *query = arguments;
    if (run->since) {
        return changes_of_region(run, query, run->since);
    }
    aabb_region area;
    return region_locate(run, &query->area, &area) && listing_answer(run, &query->options, &area);
}

/* segment */

typedef struct segment_query {
    listing options;
    position from, to;
    bool skip_inside, touching;
} segment_query;

static aabb_status find_on_segment(const aabb_scope *scope, const void *shape,
                                   const listing *options, aabb_hits *hits) {
    return aabb_query_segment(scope, shape, options->limit, hits);
}

static aabb_status visit_segment(const aabb_scope *scope, const void *shape,
                                 aabb_hit_visitor *visit, void *context) {
    return aabb_visit_segment(scope, shape, visit, context);
}

static void measure_crossing(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_segment *segment = shape;
    aabb_box_segment(aabb_entry_box(hit->entry), segment->from, segment->to, measures);
}

static const search segment_search = {
    .default_limit = 1,
    .default_fields = FIELD_ID | FIELD_T | FIELD_POINT | FIELD_NORMAL,
    .own_fields = FIELDS_OF_CROSSING,
    .find = find_on_segment,
    .visit = visit_segment,
    .measure = measure_crossing,
};

bool segment_decode(decoder *in, const members *found, op *decoded) {
    segment_query *query = op_new_arguments(in, decoded, sizeof *query);
    if (!query) {
        return false;
    }
    query->touching = true;
    return members_require(in, found, WITH(FROM) | WITH(TO)) &&
           decode_position(in, found->value[MEMBER_FROM], &query->from) &&
           decode_position(in, found->value[MEMBER_TO], &query->to) &&
           decode_bool(in, members_get(found, MEMBER_SKIP_INSIDE), &query->skip_inside) &&
           decode_bool(in, members_get(found, MEMBER_TOUCHING), &query->touching) &&
           listing_decode(in, found, &segment_search, &query->options);
}

static bool segment_locate(runner *run, const segment_query *query, aabb_segment *segment) {
    *segment = (aabb_segment){.skip_inside = query->skip_inside, .skip_touching = !query->touching};
    return runner_locate(run, &query->from, &segment->from) &&
           runner_locate(run, &query->to, &segment->to);
}

bool segment_run(runner *run, const void *arguments) {
    const segment_query *query = arguments;
    const aabb_segment_query *shot = run->shot;
    if (shot) {
        return listing_write_hits(run, &query->options, &shot->segment, &shot->hit,
                                  shot->hit.entry ? 1 : 0, &run->world->set_name);
    }
    aabb_segment segment;
    return segment_locate(run, query, &segment) && listing_answer(run, &query->options, &segment);
}

bool segment_aim(runner *run, const op *decoded, aabb_segment_query *shot) {
    const segment_query *query = decoded->arguments;
    if (decoded->kind->run != segment_run || !listing_wants_one_own_hit(&query->options)) {
        return false;
    }
    bool aimed = op_open_moments(run, decoded) && segment_locate(run, query, &shot->segment);
    shot->version = runner_version(run);
    shot->scope = scope_filters(&query->options.scope);
    op_close_moments(run);
    runner_forget_problem(run);
    return aimed;
}

/* nearest and furthest, whose shape is the sphere of max_distance around the point */

typedef struct distance_query {
    listing options;
    position point;
    double max_distance;
} distance_query;

static aabb_status find_nearest(const aabb_scope *scope, const void *shape, const listing *options,
                                aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_nearest(scope, reach->center, reach->radius, options->limit, hits);
}

static aabb_status find_furthest(const aabb_scope *scope, const void *shape, const listing *options,
                                 aabb_hits *hits) {
    const aabb_sphere *reach = shape;
    return aabb_query_furthest(scope, reach->center, options->limit, hits);
}

static aabb_status visit_in_reach(const aabb_scope *scope, const void *shape,
                                  aabb_hit_visitor *visit, void *context) {
    const aabb_sphere *reach = shape;
    aabb_region area = region_everywhere();
    if (isfinite(reach->radius)) {
        area.shape = AABB_SHAPE_SPHERE;
        area.sphere = *reach;
    }
    return aabb_visit_region(scope, &area, visit, context);
}

static void measure_nearest(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = hit->key;
    measures->point = aabb_box_closest_point(aabb_entry_box(hit->entry), reach->center);
}

static void measure_furthest(const void *shape, const aabb_hit *hit, aabb_crossing *measures) {
    const aabb_sphere *reach = shape;
    measures->distance = hit->key;
    measures->point = aabb_box_furthest_point(aabb_entry_box(hit->entry), reach->center);
}

static const search nearest_search = {
    .default_limit = 1,
    .default_fields = FIELD_ID | FIELD_DISTANCE | FIELD_POINT,
    .own_fields = FIELD_DISTANCE | FIELD_POINT,
    .find = find_nearest,
    .visit = visit_in_reach,
    .measure = measure_nearest,
};

static const search furthest_search = {
    .default_limit = 1,
    .default_fields = FIELD_ID | FIELD_DISTANCE | FIELD_POINT,
    .own_fields = FIELD_DISTANCE | FIELD_POINT,
    .find = find_furthest,
    .visit = visit_in_reach,
    .measure = measure_furthest,
};

static bool decode_distance_query(decoder *in, const members *found, const search *method,
                                  op *decoded) {
    distance_query *query = op_new_arguments(in, decoded, sizeof *query);
    if (!query) {
        return false;
    }
    query->max_distance = INFINITY;
    return members_require(in, found, WITH(POINT)) &&
           decode_position(in, found->value[MEMBER_POINT], &query->point) &&
           decode_distance(in, members_get(found, MEMBER_MAX_DISTANCE), &query->max_distance) &&
           listing_decode(in, found, method, &query->options);
}

bool nearest_decode(decoder *in, const members *found, op *decoded) {
    return decode_distance_query(in, found, &nearest_search, decoded);
}

bool furthest_decode(decoder *in, const members *found, op *decoded) {
    return decode_distance_query(in, found, &furthest_search, decoded);
}

bool distance_query_run(runner *run, const void *arguments) {
    const distance_query *query = arguments;
    aabb_sphere reach = {.radius = query->max_distance};
    return runner_locate(run, &query->point, &reach.center) &&
           listing_answer(run, &query->options, &reach);
}
