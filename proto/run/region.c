#include "proto/run/region.h"

#include "proto/base/limits.h"
#include "proto/schema/box.h"

static const value_type planes_type = {
    .kind = VALUE_ARRAY,
    .element = &plane_type,
    .most = LIMIT_PLANES,
};

static const member region_members[] = {
    {OPTIONAL("box", region, box, box_input_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("sphere", region, sphere, query_sphere_type), .column = COLUMN_OF_VALUES},
    {OPTIONAL("planes", region, planes, planes_type),
     .doc = "A convex region: the side normal·p ≥ offset of every plane."},
    {0},
};

const value_type region_group = {
    .bytes = sizeof(region),
    .members = region_members,
    .name = "Region",
    .doc = "One of the three.",
};

bool region_choose(members *in, region *area) {
    return members_choose(in, NAMES(REGION_SHAPES), &area->shape);
}

static bool point_or_box_rule(members *in, void *value) {
    region *area = value;
    area->shape = members_given(in, "point") ? REGION_POINT : REGION_BOX;
    return members_choose(in, NAMES("point", "box"), NULL);
}

const value_type point_or_box_group = {
    .bytes = sizeof(region),
    .members = MEMBERS(
        {OPTIONAL("point", region, sphere.center, position_type), .column = COLUMN_OF_VALUES},
        {OPTIONAL("box", region, box, box_input_type), .column = COLUMN_OF_VALUES}),
    .rule = point_or_box_rule,
    .name = "Contained",
    .doc = "One of the two.",
};

const value_type touching_type = {
    .kind = VALUE_BOOLEAN,
    .name = "Touching",
    .doc = "If false, mere contact does not count. Default true. False is refused with `sphere`, "
           "`planes` or a `max_distance` above 0.",
};

bool region_check_touching(members *in, region *area) {
    if (area->touching) {
        return true;
    }
    area->relation = AABB_OVERLAPPING;
    return area->shape == REGION_BOX ||
           members_refuse(in, "touching", "touching:false goes only with a box");
}

static aabb_region centered_on(const region *area, aabb_vec center) {
    aabb_region placed = {.relation = area->relation, .shape = AABB_SHAPE_BOX};
    switch (area->shape) {
    case REGION_SPHERE:
        placed.shape = AABB_SHAPE_SPHERE;
        placed.sphere = (aabb_sphere){center, area->sphere.radius};
        break;
    case REGION_PLANES:
        placed.shape = AABB_SHAPE_PLANES;
        placed.planes = area->planes.elements;
        placed.plane_count = area->planes.count;
        break;
    default:
        placed.box = area->shape == REGION_POINT ? (aabb_box){center, center} : area->box;
    }
    return placed;
}

bool region_locate(runner *run, const region *area, aabb_region *located) {
    aabb_vec center;
    bool found = runner_locate(run, &area->sphere.center, &center);
    *located = centered_on(area, center);
    return found;
}

aabb_text region_anchor(const region *area) {
    return area->sphere.center.anchor.name;
}

bool region_follow(runner *run, const region *area, const aabb_version *version, aabb_region *room,
                   const aabb_region **located) {
    const position *point = &area->sphere.center;
    const aabb_text id = point->anchor.name;
    const aabb_entry *anchor = id.length > 0 ? aabb_version_find(version, id) : NULL;
    aabb_vec center = point->vec;
    if (anchor && !runner_locate_by(run, point, anchor, &center)) {
        return false;
    }
    *room = centered_on(area, center);
    *located = anchor || id.length == 0 ? room : NULL;
    return true;
}

/* A little wider than the sphere, since a distance can round, or its square underflow, to less. */
static aabb_box around(aabb_sphere sphere) {
    double reach = sphere.radius * (1 + 1e-9) + 1e-150;
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = fmax(sphere.center.axis[axis] - reach, -AABB_COORDINATE_MAX);
        box.max.axis[axis] = fmin(sphere.center.axis[axis] + reach, AABB_COORDINATE_MAX);
    }
    return box;
}

aabb_box region_reach(const region *area, const aabb_version *version) {
    problem ignored; /* whoever runs the query next reports it */
    aabb_region room;
    const aabb_region *located;
    if (!region_follow(&(runner){.error = &ignored}, area, version, &room, &located)) {
        return region_all_space();
    }
    if (!located) {
        return aabb_box_empty();
    }
    if (located->shape == AABB_SHAPE_BOX) {
        return located->box;
    }
    return located->shape == AABB_SHAPE_SPHERE ? around(located->sphere) : region_all_space();
}
