/* The types of a box. Each is an aabb_box. */
#ifndef PROTO_SCHEMA_BOX_H
#define PROTO_SCHEMA_BOX_H

#include "proto/schema/type.h"

#include <aabb/box.h>

/* In replies. The empty box is null. */
extern const value_type box_type, box_or_null_type;
/* In requests, in any of its forms. The second also takes the empty box, as {"points":[]}. */
extern const value_type box_input_type, box_or_empty_input_type;

/* Holds a computed box to the rules for input. The bad_value names `id`, unless that is empty, and
 * has no pointer. */
bool box_check_computed(aabb_box box, aabb_text id, problem *error);

#endif
