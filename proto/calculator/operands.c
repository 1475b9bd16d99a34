#include "proto/calculator/operands.h"

#include "proto/schema/box.h"
#include "proto/schema/vector.h"

/* The type that has `box`, and then these lines. */
#define BOX_AND(...)                                                                               \
    .bytes = sizeof(operands),                                                                     \
    .members = MEMBERS({NULLABLE("box", operands, box, box_or_empty_input_type)}, __VA_ARGS__)

const value_type box_alone = {
    .bytes = sizeof(operands),
    .members = MEMBERS({NULLABLE("box", operands, box, box_or_empty_input_type)}),
    .name = "BoxAlone",
};

static const char *const corner_names[] = {
    [AABB_LEFT_TOP_NEAR] = "left_top_near",       [AABB_RIGHT_TOP_NEAR] = "right_top_near",
    [AABB_LEFT_BOTTOM_NEAR] = "left_bottom_near", [AABB_RIGHT_BOTTOM_NEAR] = "right_bottom_near",
    [AABB_LEFT_TOP_FAR] = "left_top_far",         [AABB_RIGHT_TOP_FAR] = "right_top_far",
    [AABB_LEFT_BOTTOM_FAR] = "left_bottom_far",   [AABB_RIGHT_BOTTOM_FAR] = "right_bottom_far",
};

static const value_type corner_index_form = {.kind = VALUE_INTEGER, .most = AABB_RIGHT_BOTTOM_FAR};
static const value_type corner_name_form = {.kind = VALUE_WORD, WORDS(corner_names)};

static const value_type corner_type = {
    .kind = VALUE_WORD,
    WORDS(corner_names),
    .by_index = true,
    .name = "Corner",
    .doc =
        "Left, bottom and near are the `min` of x, y and z. Numbers go in the order of the names.",
    .forms = FORMS(&corner_index_form, &corner_name_form),
};

const value_type box_and_corner = {
    BOX_AND({REQUIRED("corner", operands, corner, corner_type)}),
    .name = "BoxAndCorner",
};

const value_type box_and_point = {
    BOX_AND({REQUIRED("point", operands, vec, vector_input_type)}),
    .name = "BoxAndPoint",
};

const value_type box_and_direction = {
    BOX_AND({REQUIRED("direction", operands, vec, vector_input_type)}),
    .name = "BoxAndDirection",
};

const value_type box_and_vector = {
    BOX_AND({REQUIRED("by", operands, vec, vector_input_type)}),
    .name = "BoxAndVector",
};

const value_type box_and_segment = {
    BOX_AND({REQUIRED("from", operands, from, vector_input_type)},
            {REQUIRED("to", operands, to, vector_input_type)}),
    .name = "BoxAndSegment",
};

const value_type box_and_plane = {
    BOX_AND({REQUIRED("plane", operands, plane, plane_type)}),
    .name = "BoxAndPlane",
};

const value_type box_and_matrix = {
    BOX_AND({REQUIRED("matrix", operands, matrix, matrix_type)}),
    .name = "BoxAndMatrix",
};

const value_type box_and_other = {
    BOX_AND({NULLABLE("other", operands, other, box_or_empty_input_type)}),
    .name = "BoxAndOther",
};

/* Exactly one of the two. With no `rival`, a null `other` counts, as the empty box. */
static bool choose_other_or(members *in, const char *rival) {
    return (members_named(in, "other") && !members_given(in, rival)) ||
           members_choose(in, NAMES(rival, "other"), NULL);
}

static bool other_or_point_rule(members *in, void *value) {
    operands *with = value;
    if (members_given(in, "point")) {
        with->other = aabb_box_of(with->vec, with->vec);
    }
    return choose_other_or(in, "point");
}

const value_type box_and_other_or_point = {
    BOX_AND({OPTIONAL("other", operands, other, box_or_empty_input_type)},
            {OPTIONAL("point", operands, vec, vector_input_type)}),
    .rule = other_or_point_rule,
    .name = "BoxAndOtherOrPoint",
    .doc = "With one of `other` and `point`.",
};

static bool other_or_sphere_rule(members *in, void *value) {
    operands *with = value;
    with->has_sphere = members_given(in, "sphere");
    return choose_other_or(in, "sphere");
}

const value_type box_and_other_or_sphere = {
    BOX_AND({OPTIONAL("other", operands, other, box_or_empty_input_type)},
            {OPTIONAL("sphere", operands, sphere, sphere_type)}),
    .rule = other_or_sphere_rule,
    .name = "BoxAndOtherOrSphere",
    .doc = "With one of `other` and `sphere`.",
};

static const member edit_members[] = {
    {OPTIONAL("by", operands, vec, vector_input_type)},
    {OPTIONAL("matrix", operands, matrix, matrix_type)},
    {OPTIONAL("point", operands, vec, vector_input_type)},
    {OPTIONAL("other", operands, other, box_or_empty_input_type)},
    {0},
};

const value_type edit_operands_group = {.bytes = sizeof(operands), .members = edit_members};

bool edit_operands_check(members *in, const value_type *wanted, const char *formula_name,
                         operands *with) {
    for (const member *line = edit_members; line->type; line++) {
        if (!type_has_member(wanted, line->name.bytes) &&
            !members_forbid(in, NAMES(line->name.bytes), formula_name)) {
            return false;
        }
    }
    for (const member *after_box = wanted->members + 1; after_box->type; after_box++) {
        if (!members_check_presence(in, after_box)) {
            return false;
        }
    }
    if (!members_given(in, "other")) {
        with->other = aabb_box_empty();
    }
    return !wanted->rule || wanted->rule(in, with);
}
