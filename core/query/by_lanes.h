/* The public queries that are compiled for each width of lanes. */
#ifndef CORE_QUERY_BY_LANES_H
#define CORE_QUERY_BY_LANES_H

#include "core/index/lanes.h"

#include <aabb/query.h>

LANES_DECLARE(aabb_visit_region);
LANES_DECLARE(aabb_query_nearest);
LANES_DECLARE(aabb_query_furthest);
LANES_DECLARE(aabb_query_segment);
LANES_DECLARE(aabb_visit_segment);

#endif
