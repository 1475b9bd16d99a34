#include "proto/schema/vector.h"

#include "proto/base/json_number.h"
#include "proto/schema/members.h"
#include "proto/schema/text_form.h"

const value_type coordinate_type = {
    .kind = VALUE_NUMBER,
    .least = -AABB_COORDINATE_MAX,
    .most = AABB_COORDINATE_MAX,
    .expected = "a number of magnitude at most 1e15",
    .name = "Coordinate",
};

static const member vector_members[] = {
    {REQUIRED("x", aabb_vec, x, coordinate_type)},
    {REQUIRED("y", aabb_vec, y, coordinate_type)},
    {REQUIRED("z", aabb_vec, z, coordinate_type)},
    {0},
};

const value_type vector_type = {
    .kind = VALUE_VECTOR,
    .numbers = vector_members,
    .name = "Vector",
    .doc = "x, y and z.",
};

const value_type vector_or_null_type = {
    .kind = VALUE_VECTOR,
    .name = "VectorOrNull",
    .forms = FORMS(&vector_type, &null_type),
};

static const value_type named_vector_form = {.name = "NamedVector", .members = vector_members};

/* Serializers that go by reflection write these properties of Unity's Vector3. */
static const member derived_members[] = {
    {MAYBE("magnitude", null_type)},
    {MAYBE("sqr_magnitude", null_type)},
    {MAYBE("normalized", null_type)},
    {0},
};

static const value_type ignored_form = {.kind = VALUE_DATA, .doc = "Ignored."};

static const value_type unity_vector_form = {
    .members = MEMBERS({INCLUDE(named_vector_form)}, {MAYBE("magnitude", ignored_form)},
                       {MAYBE("sqrMagnitude", ignored_form)}, {MAYBE("normalized", ignored_form)}),
    .name = "UnityVector",
};

static const value_type vector_text_form = {
    .kind = VALUE_TEXT,
    .name = "VectorText",
    .doc = "As Godot prints it: `(1, 2, 3)`.",
    .pattern = "^ *\\([^,]+,[^,]+,[^,]+\\) *$",
};

static bool read_vector_text(aabb_text text, void *vec, problem *error) {
    return text_form_read(text, "(#,#,#)", ((aabb_vec *)vec)->axis) ||
           problem_set(error, PROBLEM_BAD_VALUE,
                       "expected a vector: [x,y,z], {\"x\",\"y\",\"z\"} or the text \"(x, y, z)\", "
                       "of magnitudes at most 1e15, not \"%.64s\"",
                       text.bytes);
}

/* What every vector of a request has. Its C value starts with an aabb_vec. */
#define VECTOR_INPUT                                                                               \
    .kind = VALUE_VECTOR, .other_members = derived_members, .read_text = read_vector_text,         \
    .other_forms = FORMS(&unity_vector_form, &vector_text_form)

const value_type vector_input_type = {
    VECTOR_INPUT,
    .members = vector_members,
    .numbers = vector_members,
    .name = "VectorInput",
    .doc = "Each coordinate is at most 1e15 in magnitude.",
    .forms = FORMS(&vector_type, &named_vector_form),
};

static bool check_on_axis(const void *value, problem *error) {
    const aabb_vec *vec = value;
    return (vec->x != 0) + (vec->y != 0) + (vec->z != 0) == 1 ||
           problem_set(error, PROBLEM_BAD_VALUE,
                       "this vector must be zero on exactly two axes, as [0,-1,0] is");
}

const value_type axis_vector_type = {
    VECTOR_INPUT,
    .members = vector_members,
    .check = check_on_axis,
    .name = "AxisVector",
    .doc = "Zero on exactly two axes.",
    .forms = FORMS(&vector_type, &named_vector_form),
};

static bool position_rule(members *in, void *value) {
    (void)value;
    const char *const *axes = NAMES("x", "y", "z");
    if (!members_any_given(in, NAMES("id", "offset"))) {
        return members_require(in, axes);
    }
    return members_require(in, NAMES("id")) && members_forbid(in, axes, "id");
}

static const member position_members[] = {
    {OPTIONAL("id", position, anchor, id_reference_type)},
    {OPTIONAL("x", position, vec.x, coordinate_type)},
    {OPTIONAL("y", position, vec.y, coordinate_type)},
    {OPTIONAL("z", position, vec.z, coordinate_type)},
    {OPTIONAL("offset", position, vec, vector_input_type)},
    {0},
};

static const value_type anchor_form = {
    .members = MEMBERS({ALWAYS("id", id_input_type)}, {MAYBE("offset", vector_input_type)}),
    .name = "Anchor",
    .doc = "The center of the box with this id, plus the offset.",
};

const value_type position_type = {
    VECTOR_INPUT,
    .bytes = sizeof(position),
    .members = position_members,
    .rule = position_rule,
    .numbers = MEMBERS(COORDINATES(position, vec)),
    .name = "PointInput",
    .forms = FORMS(&vector_type, &named_vector_form, &anchor_form),
};

const value_type query_sphere_type = {
    .bytes = sizeof(query_sphere),
    .members = MEMBERS({REQUIRED("center", query_sphere, center, position_type)},
                       {REQUIRED("radius", query_sphere, radius, distance_type)}),
    .numbers = MEMBERS(COORDINATES(query_sphere, center.vec),
                       {REQUIRED("radius", query_sphere, radius, distance_type)}),
    .name = "QuerySphere",
};

const value_type sphere_type = {
    .bytes = sizeof(aabb_sphere),
    .members = MEMBERS({REQUIRED("center", aabb_sphere, center, vector_input_type)},
                       {REQUIRED("radius", aabb_sphere, radius, distance_type)}),
    .name = "Sphere",
};

static bool plane_rule(members *in, void *value) {
    const aabb_vec normal = ((const aabb_plane *)value)->normal;
    return normal.x != 0 || normal.y != 0 || normal.z != 0 ||
           members_refuse(in, "normal", "a plane's normal cannot be zero");
}

const value_type plane_type = {
    .bytes = sizeof(aabb_plane),
    .members = MEMBERS({REQUIRED("normal", aabb_plane, normal, vector_input_type)},
                       {REQUIRED("offset", aabb_plane, offset, number_type)}),
    .rule = plane_rule,
    .name = "Plane",
    .doc = "The points p where normal·p = offset. The normal has any length but zero.",
};

/* Inverting or multiplying matrices leaves such errors. A transform never reads that row. */
static bool is_near(double cell, double wanted) {
    const double tolerance = 1e-6;
    return cell >= wanted - tolerance && cell <= wanted + tolerance;
}

static bool check_affine(const void *matrix, problem *error) {
    const double *cell = ((const aabb_matrix *)matrix)->cell;
    if (is_near(cell[3], 0) && is_near(cell[7], 0) && is_near(cell[11], 0) &&
        is_near(cell[15], 1)) {
        return true;
    }
    const number_text row[] = {number_to_text(cell[3]), number_to_text(cell[7]),
                               number_to_text(cell[11]), number_to_text(cell[15])};
    return problem_set(error, PROBLEM_BAD_VALUE,
                       "the matrix's last row must be within 1e-6 of 0 0 0 1, not %s %s %s %s; it "
                       "is read column-major, so transpose one that is row-major",
                       row[0].text, row[1].text, row[2].text, row[3].text);
}

static const value_type elements_type = {.kind = VALUE_MATRIX};
static const member matrix_members[] = {{ALWAYS("elements", elements_type)}, {0}};
static const value_type by_elements_form = {.members = matrix_members, .name = "MatrixByElements"};

const value_type matrix_type = {
    .kind = VALUE_MATRIX,
    .members = matrix_members,
    .check = check_affine,
    .name = "Matrix",
    .doc = "Column by column, as in glTF. The bottom row must be within 1e-6 of 0 0 0 1.",
    .forms = FORMS(&elements_type),
    .other_forms = FORMS(&by_elements_form),
};
