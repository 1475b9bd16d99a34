#include "core/query/region_match.h"

bool aabb_region_matches(const aabb_region *region, aabb_box box) {
    bool is_void = region->shape == AABB_SHAPE_BOX && aabb_box_is_empty(region->box);
    return !is_void && !aabb_box_is_empty(box) && relation_suits_shape(region) &&
           region_matches(region, &box);
}
