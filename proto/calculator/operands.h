/* What the calculator's formulas take. Each type is of the one struct, with other members. */
#ifndef PROTO_CALCULATOR_OPERANDS_H
#define PROTO_CALCULATOR_OPERANDS_H

#include "proto/schema/members.h"

#include <aabb/box.h>

typedef struct operands {
    aabb_box box;
    aabb_vec vec; /* `point`, `by` or `direction`, whichever the formula takes */
    aabb_vec from, to;
    aabb_box other; /* a `point` too, as the box that is just that */
    bool has_sphere;
    aabb_sphere sphere;
    aabb_plane plane;
    aabb_matrix matrix;
    int corner;
} operands;

/* Before any is read. Both boxes are empty, which is what null gives. */
static inline operands operands_none(void) {
    return (operands){.box = aabb_box_empty(), .other = aabb_box_empty()};
}

extern const value_type box_alone, box_and_corner, box_and_point, box_and_direction, box_and_vector,
    box_and_segment, box_and_plane, box_and_matrix, box_and_other, box_and_other_or_point,
    box_and_other_or_sphere;

/* All that the formulas that give a box take between them, but `box`. */
extern const value_type edit_operands_group;
/* For the rule of a table that includes that group: the operands must be just those of `wanted`,
 * which is one of the types above. Fails as in members.h. */
bool edit_operands_check(members *in, const value_type *wanted, const char *formula_name,
                         operands *with);

#endif
