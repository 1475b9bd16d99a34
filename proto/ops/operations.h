/* The two halves of each row of the operation table. */
#ifndef PROTO_OPS_OPERATIONS_H
#define PROTO_OPS_OPERATIONS_H

#include "proto/ops/op.h"

/* queries.c */
op_decoder containing_decode, within_decode, intersecting_decode;
op_function region_query_run;
op_decoder segment_decode, nearest_decode, furthest_decode;
op_function segment_run, distance_query_run;
/* Readies a segment for a volley. False if it is none that suits one, or would fail; but it sets
 * no problem. */
bool segment_aim(runner *run, const op *decoded, aabb_segment_query *shot);

/* movement.c */
op_decoder sweep_decode, slide_decode;
op_function sweep_run, slide_run;

/* reads.c */
op_decoder get_decode, hull_decode;
op_function get_run, hull_run;

/* pairs.c */
op_decoder pairs_decode;
op_function pairs_run;

/* writes.c */
op_decoder put_decode, delete_decode, move_decode, edit_decode;
op_function put_run, delete_run, move_run, edit_run;

/* merges.c */
op_decoder merge_decode, merge_sets_decode;
op_function merge_run, merge_sets_run;

/* coalesce.c */
op_decoder coalesce_decode;
op_function coalesce_run;

/* batch.c */
op_decoder batch_decode;
op_function batch_run;

#endif
