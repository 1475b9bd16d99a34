/* The vector algebra that faces need, and boxes do not. */
#ifndef TOOLS_IMPORT_VECTOR_H
#define TOOLS_IMPORT_VECTOR_H

#include <aabb/box.h>

#include <math.h>

static inline aabb_vec vector_of_numbers(const double *numbers) {
    return aabb_vec_of(numbers[0], numbers[1], numbers[2]);
}

static inline aabb_vec vector_between(aabb_vec from, aabb_vec to) {
    return aabb_vec_of(to.x - from.x, to.y - from.y, to.z - from.z);
}

static inline double vector_dot(aabb_vec a, aabb_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline aabb_vec vector_add_scaled(aabb_vec to, aabb_vec term, double factor) {
    return aabb_vec_of(to.x + factor * term.x, to.y + factor * term.y, to.z + factor * term.z);
}

static inline aabb_vec vector_interpolate(aabb_vec from, aabb_vec to, double fraction) {
    return vector_add_scaled(from, vector_between(from, to), fraction);
}

static inline aabb_vec vector_cross(aabb_vec u, aabb_vec v) {
    return aabb_vec_of(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
}

/* Out of the triangle's front, and as long as twice its area. */
static inline aabb_vec vector_normal(aabb_vec a, aabb_vec b, aabb_vec c) {
    return vector_cross(vector_between(a, b), vector_between(a, c));
}

static inline int vector_longest_axis(aabb_vec v) {
    int axis = fabs(v.y) >= fabs(v.x) ? 1 : 0;
    return fabs(v.z) > fabs(v.axis[axis]) ? 2 : axis;
}

static inline double vector_longest_part(aabb_vec v) {
    return fabs(v.axis[vector_longest_axis(v)]);
}

#endif
