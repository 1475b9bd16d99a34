#include "proto/calculator/formula.h"

static answer describe(const operands *with) {
    const aabb_box box = with->box;
    const bool empty = aabb_box_is_empty(box);
    const aabb_vec none = aabb_vec_of(NAN, NAN, NAN);
    const box_measures measures = {
        .min = empty ? none : box.min,
        .max = empty ? none : box.max,
        .center = aabb_box_center(box),
        .size = aabb_box_size(box),
        .half_extent = aabb_box_half_extent(box),
        .width = aabb_box_width(box),
        .height = aabb_box_height(box),
        .length = aabb_box_length(box),
        .outer_radius = aabb_box_outer_radius(box),
        .outer_radius_sq = aabb_box_outer_radius_sq(box),
        .inner_radius = aabb_box_inner_radius(box),
        .inner_radius_sq = aabb_box_inner_radius_sq(box),
        .volume = aabb_box_volume(box),
        .surface_area = aabb_box_surface_area(box),
        .empty = empty,
        .has_volume = aabb_box_has_volume(box),
    };
    return (answer){.measures = measures};
}

static answer corner(const operands *with) {
    return (answer){.vec = aabb_box_corner(with->box, (aabb_corner)with->corner)};
}

static answer contains(const operands *with) {
    return (answer){.flag = aabb_box_contains(with->box, with->other)};
}

static answer within(const operands *with) {
    return (answer){.flag = aabb_box_within(with->box, with->other)};
}

static answer intersects(const operands *with) {
    return (answer){.flag = with->has_sphere ? aabb_box_intersects_sphere(with->box, with->sphere)
                                             : aabb_box_intersects(with->box, with->other)};
}

static answer equals(const operands *with) {
    return (answer){.flag = aabb_box_equals(with->box, with->other)};
}

static answer segment(const operands *with) {
    answer result;
    if (!aabb_box_segment(with->box, with->from, with->to, &result.crossing)) {
        result.crossing.t = NAN;
    }
    return result;
}

static answer closest_point(const operands *with) {
    return (answer){.vec = aabb_box_closest_point(with->box, with->vec)};
}

static answer furthest_point(const operands *with) {
    return (answer){.vec = aabb_box_furthest_point(with->box, with->vec)};
}

static answer distance(const operands *with) {
    return (answer){.number = aabb_box_distance(with->box, with->vec)};
}

static answer support_point(const operands *with) {
    return (answer){.vec = aabb_box_support_point(with->box, with->vec)};
}

static answer plane_side(const operands *with) {
    return (answer){.number = aabb_box_is_empty(with->box)
                                  ? NAN
                                  : (double)aabb_box_plane_side(with->box, with->plane)};
}

static answer translate(const operands *with) {
    return (answer){.box = aabb_box_translate(with->box, with->vec)};
}

static answer scale(const operands *with) {
    return (answer){.box = aabb_box_scale(with->box, with->vec)};
}

static answer scale_from_center(const operands *with) {
    return (answer){.box = aabb_box_scale_from_center(with->box, with->vec)};
}

static answer transform(const operands *with) {
    return (answer){.box = aabb_box_transform(with->box, &with->matrix)};
}

static answer include(const operands *with) {
    return (answer){.box = aabb_box_include(with->box, with->other)};
}

static answer intersection(const operands *with) {
    return (answer){.box = aabb_box_intersection(with->box, with->other)};
}

static answer clamp(const operands *with) {
    return (answer){.box = aabb_box_clamp(with->box, with->other)};
}

const formula formulas[] = {
    {"describe", &box_alone, &measures_answer, describe, "Measure a box", "",
     "{'min':[0,0,0],'max':[2,2,2],'center':[1,1,1],'size':[2,2,2],'half_extent':[1,1,1],'width':2,"
     "'height':2,'length':2,'outer_radius':1.7320508075688772,'outer_radius_sq':3,'inner_radius':1,"
     "'inner_radius_sq':1,'volume':8,'surface_area':24,'empty':false,'has_volume':true}"},
    {"corner", &box_and_corner, &vector_answer, corner, "Find a corner",
     "'corner':'right_top_near'", "[2,2,0]"},
    {"contains", &box_and_other_or_point, &boolean_answer, contains,
     "Ask whether a box holds a point or another box", "'point':[1,1,2]", "true"},
    {"within", &box_and_other, &boolean_answer, within, "Ask whether a box lies in another",
     "'other':{'min':[1,1,1],'max':[3,3,3]}", "false"},
    {"intersects", &box_and_other_or_sphere, &boolean_answer, intersects,
     "Ask whether a box meets another, or a sphere", "'sphere':{'center':[3,1,1],'radius':1}",
     "true"},
    {"equals", &box_and_other, &boolean_answer, equals,
     "Ask whether two boxes are exactly the same", "'other':{'min':[1,1,1],'max':[3,3,3]}",
     "false"},
    {"segment", &box_and_segment, &crossing_answer, segment, "Find where a segment crosses a box",
     "'from':[-2,1,1],'to':[6,1,1]",
     "{'t':0.25,'distance':2,'point':[0,1,1],'normal':[-1,0,0],'inside':false,'t_exit':0.5}"},
    {"closest_point", &box_and_point, &vector_answer, closest_point,
     "Find the box's point that is closest to a point", "'point':[5,6,1]", "[2,2,1]"},
    {"furthest_point", &box_and_point, &vector_answer, furthest_point,
     "Find the box's point that is furthest from a point", "'point':[5,6,1]", "[0,0,2]"},
    {"distance", &box_and_point, &number_answer, distance, "Measure the distance to a point",
     "'point':[5,6,1]", "5"},
    {"support_point", &box_and_direction, &vector_answer, support_point,
     "Find the corner that is furthest in a direction", "'direction':[1,-1,0]", "[2,0,2]"},
    {"plane_side", &box_and_plane, &side_answer, plane_side,
     "Ask which side of a plane a box is on", "'plane':{'normal':[0,1,0],'offset':3}", "-1"},
    {"translate", &box_and_vector, &box_answer, translate, "Move a box", "'by':[-1,2,2]",
     "{'min':[-1,2,2],'max':[1,4,4]}"},
    {"scale", &box_and_vector, &box_answer, scale,
     "Scale a box about the origin; a negative factor mirrors", "'by':[3,2,0.5]",
     "{'min':[0,0,0],'max':[6,4,1]}"},
    {"scale_from_center", &box_and_vector, &box_answer, scale_from_center,
     "Scale a box about its center", "'by':[-1,2,2]", "{'min':[0,-1,-1],'max':[2,3,3]}"},
    {"transform", &box_and_matrix, &box_answer, transform,
     "Find the hull of a box's transformed corners", "'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,8,1]",
     "{'min':[0,0,8],'max':[2,2,10]}"},
    {"include", &box_and_other_or_point, &box_answer, include,
     "Grow a box to hold a point or another box", "'point':[5,6,1]",
     "{'min':[0,0,0],'max':[5,6,2]}"},
    {"intersection", &box_and_other, &box_answer, intersection, "Find the box that two share",
     "'other':{'min':[1,1,1],'max':[3,3,3]}", "{'min':[1,1,1],'max':[2,2,2]}"},
    {"clamp", &box_and_other, &box_answer, clamp,
     "Cut a box to another on each axis where their ranges meet",
     "'other':{'min':[1,1,1],'max':[3,3,3]}", "{'min':[1,1,1],'max':[2,2,2]}"},
};
