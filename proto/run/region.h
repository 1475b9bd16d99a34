/* A region as a request gives it, perhaps around a box that is looked up when it runs. */
#ifndef PROTO_RUN_REGION_H
#define PROTO_RUN_REGION_H

#include "proto/run/runner.h"
#include "proto/schema/members.h"

/* The first three are in the order of REGION_SHAPES. */
typedef enum region_shape {
    REGION_BOX,
    REGION_SPHERE,
    REGION_PLANES,
    REGION_POINT,
} region_shape;

#define REGION_SHAPES "box", "sphere", "planes"

typedef struct region {
    aabb_relation relation;
    int shape; /* of region_shape: says which of the last three counts */
    bool touching;
    aabb_box box;
    query_sphere sphere; /* or the point, as its center */
    array planes;        /* of aabb_plane */
} region;

/* Until a shape is read, it is all of space. */
#define REGION_DEFAULTS(how)                                                                       \
    { .relation = (how), .shape = REGION_PLANES, .touching = true }

/* `box`, `sphere` and `planes`. The rule of the table that includes it must call region_choose. */
extern const value_type region_group;
/* `point` or `box`, which needs no further rule. */
extern const value_type point_or_box_group;
/* A bool. */
extern const value_type touching_type;

/* For rules: exactly one of REGION_SHAPES must be given. */
bool region_choose(members *in, region *area);
/* For rules, once the shape is known. */
bool region_check_touching(members *in, region *area);

/* Where it is now. Sets the problem when it fails. */
bool region_locate(runner *run, const region *area, aabb_region *located);
/* Where it is in `version`. `*located` is `room`, or NULL if the box that it follows is missing.
 * Sets the problem when it fails. */
bool region_follow(runner *run, const region *area, const aabb_version *version, aabb_region *room,
                   const aabb_region **located);
/* The id of the box that it follows; empty if it stays where it is. */
aabb_text region_anchor(const region *area);
/* Every box that it can select in `version` meets this one, which may be empty. */
aabb_box region_reach(const region *area, const aabb_version *version);

/* What every valid box lies in. */
static inline aabb_box region_all_space(void) {
    const double far = AABB_COORDINATE_MAX;
    return (aabb_box){aabb_vec_of(-far, -far, -far), aabb_vec_of(far, far, far)};
}

#endif
