/* What the calculator's formulas give. Each type is an object whose one member, `result`, is one
 * field of the union. */
#ifndef PROTO_CALCULATOR_ANSWERS_H
#define PROTO_CALCULATOR_ANSWERS_H

#include "proto/schema/type.h"

#include <aabb/box.h>

typedef struct box_measures {
    aabb_vec min, max, center, size, half_extent;
    double width, height, length;
    double outer_radius, outer_radius_sq, inner_radius, inner_radius_sq;
    double volume, surface_area;
    bool empty, has_volume;
} box_measures;

/* NaN stands for null: in a crossing, as its `t`. */
typedef union answer {
    bool flag;
    double number;
    aabb_vec vec;
    aabb_box box;
    aabb_crossing crossing;
    box_measures measures;
} answer;

/* side_answer is a number. */
extern const value_type boolean_answer, number_answer, side_answer, vector_answer, box_answer,
    crossing_answer, measures_answer;

#endif
