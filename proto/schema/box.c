#include "proto/schema/box.h"

#include "proto/base/json_number.h"
#include "proto/schema/members.h"
#include "proto/schema/vector.h"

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

static bool from_center(members *in, aabb_box *box) {
    const char *const *extents = NAMES("half_extent", "size");
    int form;
    if (!members_require(in, NAMES("center")) || !members_forbid(in, NAMES("points"), "center") ||
        !members_choose(in, extents, &form)) {
        return false;
    }
    const aabb_vec center = box->min;
    const aabb_vec extent = box->max;
    for (int axis = 0; axis < 3; axis++) {
        if (extent.axis[axis] < 0) {
            number_text negative = number_to_text(extent.axis[axis]);
            problem_set(in->error, PROBLEM_INVERTED_BOX, "\"%.64s\" is negative on %c: %s",
                        members_named(in, extents[form])->spelling, "xyz"[axis], negative.text);
            return members_point_at(in, extents[form]);
        }
    }
    *box =
        form == 0 ? aabb_box_from_half_extent(center, extent) : aabb_box_from_size(center, extent);
    return box_check_computed(*box, TEXT(""), in->error) || members_point_at(in, NULL);
}

static bool box_or_empty_rule(members *in, void *value) {
    aabb_box *box = value;
    if (members_any_given(in, NAMES("min", "max"))) {
        return from_corners(in, box);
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

static const value_type by_corners_form = {
    .members = MEMBERS({ALWAYS("min", vector_input_type)}, {ALWAYS("max", vector_input_type)}),
    .name = "BoxByCorners",
};

static const value_type by_size_form = {
    .members = MEMBERS({ALWAYS("center", vector_input_type)}, {ALWAYS("size", vector_input_type)}),
    .name = "BoxBySize",
};

static const value_type by_half_extent_form = {
    .members =
        MEMBERS({ALWAYS("center", vector_input_type)}, {ALWAYS("half_extent", vector_input_type)}),
    .name = "BoxByHalfExtent",
};

static const value_type by_points_form = {
    .members = MEMBERS({ALWAYS("points", points_type)}),
    .name = "BoxByPoints",
    .doc = "The hull of the points. Only the calculator accepts none.",
};

const value_type box_input_type = {
    .bytes = sizeof(aabb_box),
    .members = input_members,
    .rule = box_rule,
    .numbers = corner_numbers,
    .check_numbers = check_corners,
    .name = "BoxInput",
    .forms = FORMS(&by_corners_form, &by_size_form, &by_half_extent_form, &by_points_form),
};

const value_type box_or_empty_input_type = {
    .bytes = sizeof(aabb_box),
    .members = input_members,
    .rule = box_or_empty_rule,
    .name = "BoxInputOrNull",
    .doc = "`null` is the empty box.",
    .forms = FORMS(&box_input_type, &null_type),
};
