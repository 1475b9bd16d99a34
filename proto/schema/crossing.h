/* The types of where a segment meets a box, in replies. */
#ifndef PROTO_SCHEMA_CROSSING_H
#define PROTO_SCHEMA_CROSSING_H

#include "proto/schema/type.h"

/* Of aabb_crossing's t_exit, normal and inside. */
extern const value_type exit_time_type, face_normal_type, starts_inside_type;

/* An aabb_crossing, which is null if its `t` is NaN. */
extern const value_type crossing_or_null_type;

#endif
