#include "proto/schema/box.h"

#include "proto/base/json_number.h"
#include "proto/schema/members.h"
#include "proto/schema/text_form.h"
#include "proto/schema/vector.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const member corner_members[] = {
    {REQUIRED("min", aabb_box, min, vector_type)},
    {REQUIRED("max", aabb_box, max, vector_type)},
    {0},
};

static const member corner_numbers[] = {
    COORDINATES(aabb_box, min), COORDINATES(aabb_box, max), {0}};

const value_type box_type = {
    .bytes = sizeof(aabb_box),
    .members = corner_members,
    .numbers = corner_numbers,
    .name = "Box",
    .doc = "Closed, so two that touch intersect. It may be flat, or a point.",
};

static bool is_empty(const void *box) {
    return aabb_box_is_empty(*(const aabb_box *)box);
}

const value_type box_or_null_type = {
    .bytes = sizeof(aabb_box),
    .members = corner_members,
    .is_null = is_empty,
    .numbers = corner_numbers,
    .name = "BoxOrNull",
    .doc = "`null` is the empty box.",
    .forms = FORMS(&box_type, &null_type),
};

bool box_check_computed(aabb_box box, aabb_text id, problem *error) {
    if (aabb_box_is_valid(box)) {
        return true;
    }
    const char *fault = aabb_box_is_empty(box) ? "be empty" : "reach past 1e15";
    if (id.length == 0) {
        return problem_set(error, PROBLEM_BAD_VALUE, "the box would %s", fault);
    }
    return problem_set(error, PROBLEM_BAD_VALUE, "box \"%.*s\" would %s", TEXT_ARGS(id), fault);
}

static const value_type points_type = {
    .kind = VALUE_HULL,
    .element = &vector_input_type,
};

/* Every form is read straight into the box: a center into `min`, and an extent into `max`. */
static const member input_members[] = {
    {OPTIONAL("min", aabb_box, min, vector_input_type)},
    {OPTIONAL("max", aabb_box, max, vector_input_type)},
    {OPTIONAL("center", aabb_box, min, vector_input_type)},
    {OPTIONAL("half_extent", aabb_box, max, vector_input_type)},
    {OPTIONAL("size", aabb_box, max, vector_input_type)},
    {MAYBE("points", points_type)},
    {0},
};

static bool check_corners(const void *value, problem *error) {
    const aabb_box *box = value;
    for (int axis = 0; axis < 3; axis++) {
        if (box->min.axis[axis] > box->max.axis[axis]) {
            number_text min = number_to_text(box->min.axis[axis]);
            number_text max = number_to_text(box->max.axis[axis]);
            return problem_set(error, PROBLEM_INVERTED_BOX, "min is above max on %c: %s > %s",
                               "xyz"[axis], min.text, max.text);
        }
    }
    return true;
}

static bool from_corners(members *in, const aabb_box *box) {
    return members_forbid(in, NAMES("center", "half_extent", "size", "points"), "min and max") &&
           members_require(in, NAMES("min", "max")) &&
           (check_corners(box, in->error) || members_point_at(in, NULL));
}

typedef aabb_box box_builder(aabb_vec point, aabb_vec extent);

static aabb_box from_least_corner(aabb_vec min, aabb_vec size) {
    return (aabb_box){min, aabb_vec_of(min.x + size.x, min.y + size.y, min.z + size.z)};
}

/* For a box that holds a point and an extent as they were read. */
static bool build(members *in, const char *extent_name, box_builder *builder, aabb_box *box) {
    const aabb_vec extent = box->max;
    for (int axis = 0; axis < 3; axis++) {
        if (extent.axis[axis] < 0) {
            number_text negative = number_to_text(extent.axis[axis]);
            problem_set(in->error, PROBLEM_INVERTED_BOX, "\"%.64s\" is negative on %c: %s",
                        members_named(in, extent_name)->spelling, "xyz"[axis], negative.text);
            return members_point_at(in, extent_name);
        }
    }
    *box = builder(box->min, extent);
    return box_check_computed(*box, TEXT(""), in->error) || members_point_at(in, NULL);
}

static bool from_center(members *in, aabb_box *box) {
    const char *const *extents = NAMES("half_extent", "size");
    int form;
    return members_require(in, NAMES("center")) && members_forbid(in, NAMES("points"), "center") &&
           members_choose(in, extents, &form) &&
           build(in, extents[form], form == 0 ? aabb_box_from_half_extent : aabb_box_from_size,
                 box);
}

/* The forms that engines write */

static const value_type true_type = {.kind = VALUE_TRUE};

static const member engine_members[] = {
    {MAYBE("position", vector_input_type)},
    {MAYBE("extents", vector_input_type)},
    {MAYBE("m_center", vector_input_type)},
    {MAYBE("m_extent", vector_input_type)},
    {MAYBE("is_valid", true_type)},
    {MAYBE("is_box3", true_type)},
    {0},
};

static bool from_pair(members *in, const char *point, const char *extent, box_builder *builder,
                      aabb_box *box) {
    for (const char *const *name = NAMES("min", "max", "center", "half_extent", "size", "points",
                                         "position", "extents", "m_center", "m_extent");
         *name; name++) {
        if (members_given(in, *name) && !names_are_equal(*name, point) &&
            !names_are_equal(*name, extent)) {
            char pair[32];
            snprintf(pair, sizeof pair, "%s and %s", point, extent);
            return members_forbid(in, NAMES(*name), pair);
        }
    }
    return members_require(in, NAMES(point, extent)) && members_read(in, point, &box->min) &&
           members_read(in, extent, &box->max) && build(in, extent, builder, box);
}

/* To the precision of the floats that they were computed in. */
static bool boxes_agree(aabb_box a, aabb_box b) {
    bool agree = true;
    for (int axis = 0; axis < 3; axis++) {
        const double slack = 4 * FLT_EPSILON * fmax(fabs(a.min.axis[axis]), fabs(a.max.axis[axis]));
        agree &= fabs(a.min.axis[axis] - b.min.axis[axis]) <= slack &&
                 fabs(a.max.axis[axis] - b.max.axis[axis]) <= slack;
    }
    return agree;
}

/* Serializers that go by reflection write all five properties of Unity's Bounds. */
static bool from_all_properties(members *in, aabb_box *box) {
    aabb_vec center = {{0}};
    aabb_vec size = {{0}};
    aabb_vec extents = {{0}};
    if (!members_forbid(in, NAMES("half_extent", "points", "position", "m_center", "m_extent"),
                        "extents") ||
        !members_read(in, "min", &box->min) || !members_read(in, "max", &box->max) ||
        !members_read(in, "center", &center) || !members_read(in, "size", &size) ||
        !members_read(in, "extents", &extents)) {
        return false;
    }
    if (!boxes_agree(*box, aabb_box_from_size(center, size)) ||
        !boxes_agree(*box, aabb_box_from_half_extent(center, extents))) {
        return members_refuse(in, NULL,
                              "min, max, center, size and extents tell of different boxes");
    }
    return check_corners(box, in->error) || members_point_at(in, NULL);
}

static bool from_engine_form(members *in, aabb_box *box) {
    if (members_given(in, "position")) {
        return from_pair(in, "position", "size", from_least_corner, box);
    }
    if (!members_given(in, "extents")) {
        return from_pair(in, "m_center", "m_extent", aabb_box_from_half_extent, box);
    }
    const bool has_all = members_given(in, "min") && members_given(in, "max") &&
                         members_given(in, "center") && members_given(in, "size");
    return has_all ? from_all_properties(in, box)
                   : from_pair(in, "center", "extents", aabb_box_from_half_extent, box);
}

/* Godot 4 and Godot 3 print the least corner and then the size. */
static bool read_box_text(aabb_text text, void *value, problem *error) {
    aabb_box *box = value;
    double n[6];
    const bool is_read =
        text_form_read(text, "[P:(#,#,#),S:(#,#,#)]", n) || text_form_read(text, "#,#,#-#,#,#", n);
    if (!is_read || n[3] < 0 || n[4] < 0 || n[5] < 0) {
        return problem_set(
            error, PROBLEM_BAD_VALUE,
            "expected a box: an object, or the text \"[P: (x, y, z), S: (x, y, z)]\" "
            "with no negative size, not \"%.64s\"",
            text.bytes);
    }
    *box = from_least_corner(aabb_vec_of(n[0], n[1], n[2]), aabb_vec_of(n[3], n[4], n[5]));
    return box_check_computed(*box, TEXT(""), error);
}

/* Any form */

static bool box_or_empty_rule(members *in, void *value) {
    aabb_box *box = value;
    if (members_have_others(in)) {
        if (!members_read(in, "is_valid", NULL) || !members_read(in, "is_box3", NULL)) {
            return false;
        }
        if (members_any_given(in, NAMES("position", "extents", "m_center", "m_extent"))) {
            return from_engine_form(in, box);
        }
    }
    if (members_given(in, "max")) {
        return from_corners(in, box);
    }
    if (members_given(in, "min")) {
        return members_given(in, "size") ? from_pair(in, "min", "size", from_least_corner, box)
                                         : from_corners(in, box);
    }
    if (members_any_given(in, NAMES("center", "half_extent", "size"))) {
        return from_center(in, box);
    }
    const sent_member *points = members_named(in, "points");
    if (!points) {
        problem_set(in->error, PROBLEM_MISSING_MEMBER,
                    "a box needs min and max, center and half_extent, center and size, or points");
        return members_point_at(in, NULL);
    }
    if (points->is_null) {
        *box = aabb_box_empty();
    }
    return true;
}

static bool box_rule(members *in, void *value) {
    return box_or_empty_rule(in, value) &&
           (!is_empty(value) || members_refuse(in, "points", "a box needs at least one point"));
}

#define VECTOR(name)                                                                               \
    { ALWAYS(name, vector_input_type) }
#define PAIR(first, second) .members = MEMBERS(VECTOR(first), VECTOR(second))

static const value_type by_corners_form = {PAIR("min", "max"), .name = "BoxByCorners"};
static const value_type by_size_form = {PAIR("center", "size"), .name = "BoxBySize"};
static const value_type by_half_extent_form = {PAIR("center", "half_extent"),
                                               .name = "BoxByHalfExtent"};

static const value_type by_points_form = {
    .members = MEMBERS({ALWAYS("points", points_type)}),
    .name = "BoxByPoints",
    .doc = "The hull of the points. Only the calculator accepts none.",
};

static const value_type by_min_form = {PAIR("min", "size"), .name = "BoxByMinAndSize"};
static const value_type by_position_form = {PAIR("position", "size"), .name = "BoxByPosition"};
static const value_type by_extents_form = {PAIR("center", "extents"), .name = "BoxByExtents"};
static const value_type by_fields_form = {PAIR("m_Center", "m_Extent"),
                                          .name = "UnityBoundsFields"};

static const value_type by_properties_form = {
    .members =
        MEMBERS(VECTOR("min"), VECTOR("max"), VECTOR("center"), VECTOR("size"), VECTOR("extents")),
    .name = "UnityBoundsProperties",
    .doc = "The box from `min` to `max`, with which the others must agree.",
};

static const value_type marked_form = {
    .members = MEMBERS({INCLUDE(by_corners_form)}, {MAYBE("isValid", true_type)},
                       {MAYBE("isBox3", true_type)}),
    .name = "MarkedBox",
    .doc = "As Unreal and three.js write it.",
};

static const value_type box_text_form = {
    .kind = VALUE_TEXT,
    .name = "BoxText",
    .doc = "As Godot prints it: `[P: (0, 0, 0), S: (1, 2, 3)]`, or `0, 0, 0 - 1, 2, 3`.",
};

#define BOX_INPUT                                                                                  \
    .bytes = sizeof(aabb_box), .members = input_members, .other_members = engine_members,          \
    .read_text = read_box_text

const value_type box_input_type = {
    BOX_INPUT,
    .rule = box_rule,
    .numbers = corner_numbers,
    .check_numbers = check_corners,
    .name = "BoxInput",
    .forms = FORMS(&by_corners_form, &by_size_form, &by_half_extent_form, &by_points_form),
    .other_forms = FORMS(&by_min_form, &by_position_form, &by_extents_form, &by_fields_form,
                         &by_properties_form, &marked_form, &box_text_form),
};

const value_type box_or_empty_input_type = {
    BOX_INPUT,
    .rule = box_or_empty_rule,
    .name = "BoxInputOrNull",
    .doc = "`null` is the empty box.",
    .forms = FORMS(&box_input_type, &null_type),
};
