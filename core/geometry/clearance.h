/* How close a moving box comes to another. */
#ifndef CORE_GEOMETRY_CLEARANCE_H
#define CORE_GEOMETRY_CLEARANCE_H

#include <aabb/query.h>

/* aabb_box_clearance, by pointer. */
aabb_clearance aabb_clearance_find(const aabb_box *box, const aabb_vec *by, const aabb_box *other);

#endif
