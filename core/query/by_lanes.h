/* The queries that are compiled for each width of lanes. */
#ifndef CORE_QUERY_BY_LANES_H
#define CORE_QUERY_BY_LANES_H

#include "core/index/lanes.h"
#include "core/query/row_call.h"

LANES_DECLARE(aabb_visit_region);
LANES_DECLARE(aabb_query_nearest);
LANES_DECLARE(aabb_query_furthest);
LANES_DECLARE(aabb_query_segment);
LANES_DECLARE(aabb_visit_segment);

/* Regions have only a visitor, and distances only lists. */
row_walk aabb_walk_regions_narrow, aabb_walk_regions_wide;
row_walk aabb_walk_segments_narrow, aabb_walk_segments_wide;
row_walk aabb_walk_nearest_narrow, aabb_walk_nearest_wide;
row_walk aabb_walk_furthest_narrow, aabb_walk_furthest_wide;

/* These leave a key below 0 in some hits whose distance is 0. */
row_walk aabb_walk_clearances_narrow, aabb_walk_clearances_wide;
row_answerer aabb_answer_clearance_narrow, aabb_answer_clearance_wide;

#endif
