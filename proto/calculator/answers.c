#include "proto/calculator/answers.h"

#include "proto/schema/box.h"
#include "proto/schema/crossing.h"
#include "proto/schema/vector.h"

static const member measure_members[] = {
    {REQUIRED("min", box_measures, min, vector_or_null_type)},
    {REQUIRED("max", box_measures, max, vector_or_null_type)},
    {REQUIRED("center", box_measures, center, vector_or_null_type)},
    {REQUIRED("size", box_measures, size, vector_type)},
    {REQUIRED("half_extent", box_measures, half_extent, vector_type)},
    {REQUIRED("width", box_measures, width, number_type), .doc = "Along x."},
    {REQUIRED("height", box_measures, height, number_type), .doc = "Along y."},
    {REQUIRED("length", box_measures, length, number_type), .doc = "Along z."},
    {REQUIRED("outer_radius", box_measures, outer_radius, number_type),
     .doc = "Of the smallest sphere around it."},
    {REQUIRED("outer_radius_sq", box_measures, outer_radius_sq, number_type)},
    {REQUIRED("inner_radius", box_measures, inner_radius, number_type),
     .doc = "Of the largest sphere inside it."},
    {REQUIRED("inner_radius_sq", box_measures, inner_radius_sq, number_type)},
    {REQUIRED("volume", box_measures, volume, number_type)},
    {REQUIRED("surface_area", box_measures, surface_area, number_type)},
    {REQUIRED("empty", box_measures, empty, boolean_type)},
    {REQUIRED("has_volume", box_measures, has_volume, boolean_type)},
    {0},
};

static const value_type measures_type = {
    .bytes = sizeof(box_measures),
    .members = measure_members,
    .name = "Measures",
    .doc = "The empty box has zero size and no position.",
};

static const value_type number_or_null_type = {
    .kind = VALUE_NUMBER,
    .schema = "'type':['number','null']",
};

static const value_type side_type = {
    .kind = VALUE_NUMBER,
    .doc = "1 on the normal's side, -1 on the other, 0 if it touches.",
    .schema = "'type':['integer','null'],'enum':[-1,0,1,null]",
};

#define RESULT(field, of_type)                                                                     \
    .bytes = sizeof(answer), .members = MEMBERS({REQUIRED("result", answer, field, of_type)})

const value_type boolean_answer = {RESULT(flag, boolean_type), .name = "BooleanAnswer"};
const value_type number_answer = {RESULT(number, number_or_null_type), .name = "NumberAnswer"};
const value_type side_answer = {RESULT(number, side_type), .name = "SideAnswer"};
const value_type vector_answer = {RESULT(vec, vector_or_null_type), .name = "VectorAnswer"};
const value_type box_answer = {RESULT(box, box_or_null_type), .name = "BoxAnswer"};
const value_type measures_answer = {RESULT(measures, measures_type), .name = "MeasuresAnswer"};
const value_type crossing_answer = {RESULT(crossing, crossing_or_null_type),
                                    .name = "CrossingAnswer"};
