/* The exact verdict on one box and a region, inline for the walks. */
#ifndef CORE_QUERY_REGION_MATCH_H
#define CORE_QUERY_REGION_MATCH_H

#include "core/geometry/kernel.h"
#include "core/index/simd.h"

#include <aabb/query.h>

static inline bool relation_suits_shape(const aabb_region *region) {
    if (region->relation == AABB_OVERLAPPING || region->relation == AABB_CONTAINING) {
        return region->shape == AABB_SHAPE_BOX;
    }
    return region->relation == AABB_INTERSECTING || region->relation == AABB_WITHIN;
}

ALWAYS_INLINE bool relation_holds(aabb_relation relation, const aabb_box *box,
                                  const aabb_box *shape) {
    switch (relation) {
    case AABB_INTERSECTING:
        return kernel_intersects(box, shape);
    case AABB_OVERLAPPING:
        return kernel_overlaps(box, shape);
    case AABB_CONTAINING:
        return kernel_contains(box, shape);
    case AABB_WITHIN:
        return kernel_contains(shape, box);
    }
    return false;
}

/* The relation must suit the shape, and no box may be empty. */
ALWAYS_INLINE bool region_matches(const aabb_region *region, const aabb_box *box) {
    bool within = region->relation == AABB_WITHIN;
    switch (region->shape) {
    case AABB_SHAPE_BOX:
        return relation_holds(region->relation, box, &region->box);
    case AABB_SHAPE_SPHERE:
        return within ? kernel_within_sphere(box, &region->sphere)
                      : kernel_intersects_sphere(box, &region->sphere);
    case AABB_SHAPE_PLANES:
        return within ? kernel_within_planes(box, region->planes, region->plane_count)
                      : kernel_intersects_planes(box, region->planes, region->plane_count);
    }
    return false;
}

#endif
