/* The types of vectors, and of the shapes that are little more: points, planes, spheres and
 * matrices. */
#ifndef PROTO_SCHEMA_VECTOR_H
#define PROTO_SCHEMA_VECTOR_H

#include "proto/schema/scalars.h"

#include <aabb/box.h>

/* double: a number that may be a coordinate. */
extern const value_type coordinate_type;

/* The three lines of a vector, in a type's `numbers`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `vec` is the name of a field. */
#define COORDINATES(owner, vec)                                                                    \
    {REQUIRED("x", owner, vec.x, coordinate_type)},                                                \
        {REQUIRED("y", owner, vec.y, coordinate_type)}, {                                          \
        REQUIRED("z", owner, vec.z, coordinate_type)                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* aabb_vec: the first two in replies, and the third in requests. */
extern const value_type vector_type, vector_or_null_type, vector_input_type;
/* aabb_vec, in requests: zero on exactly two axes. */
extern const value_type axis_vector_type;

/* A point in a query: a vector, or an offset from the center of a box that is looked up later. */
typedef struct position {
    aabb_vec vec;
    reference anchor; /* its origin is NULL if there is none */
} position;

extern const value_type position_type;

typedef struct query_sphere {
    position center;
    double radius;
} query_sphere;

extern const value_type query_sphere_type;

/* aabb_sphere, aabb_plane and aabb_matrix. */
extern const value_type sphere_type, plane_type, matrix_type;

#endif
