#include "proto/values/geometry.h"

#include "proto/json/write.h"

#define AXES (WITH(X) | WITH(Y) | WITH(Z))
#define ANCHOR_MEMBERS (WITH(ID) | WITH(OFFSET))

static bool decode_coordinate(decoder *in, const cJSON *value, double *coordinate) {
    *coordinate = value->valuedouble;
    return (value->type == cJSON_Number && fabs(*coordinate) <= AABB_COORDINATE_MAX) ||
           decoder_expected(in, value, "a number of magnitude at most 1e15");
}

static bool decode_axes(decoder *in, const members *found, aabb_vec *vec) {
    return members_require(in, found, AXES) &&
           decode_coordinate(in, found->value[MEMBER_X], &vec->x) &&
           decode_coordinate(in, found->value[MEMBER_Y], &vec->y) &&
           decode_coordinate(in, found->value[MEMBER_Z], &vec->z);
}

bool decode_vec(decoder *in, const cJSON *value, aabb_vec *vec) {
    if (!value) {
        return true;
    }
    if (value->type == cJSON_Object) {
        members found;
        return members_decode(in, value, AXES, &found) && decode_axes(in, &found, vec);
    }
    const cJSON *x = value->child;
    const cJSON *y = x ? x->next : NULL;
    const cJSON *z = y ? y->next : NULL;
    if (!z || z->next) {
        return decoder_expected(in, value, "a vector, [x,y,z] or {\"x\",\"y\",\"z\"}");
    }
    return decode_coordinate(in, x, &vec->x) && decode_coordinate(in, y, &vec->y) &&
           decode_coordinate(in, z, &vec->z);
}

typedef struct digits {
    char text[DIGITS_MAX_BYTES + 1];
} digits;

static digits digits_of(double number) {
    digits printed = {{0}};
    json_print_number(printed.text, number);
    return printed;
}

static bool box_from_corners(decoder *in, const members *found, aabb_box *box) {
    if (!members_forbid(in, found, BOX_MEMBERS & ~(WITH(MIN) | WITH(MAX)), "min and max") ||
        !members_require(in, found, WITH(MIN) | WITH(MAX)) ||
        !decode_vec(in, found->value[MEMBER_MIN], &box->min) ||
        !decode_vec(in, found->value[MEMBER_MAX], &box->max)) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (box->min.axis[axis] > box->max.axis[axis]) {
            digits min = digits_of(box->min.axis[axis]);
            digits max = digits_of(box->max.axis[axis]);
            problem_set(in->error, PROBLEM_INVERTED_BOX, "min is above max on %c: %s > %s",
                        "xyz"[axis], min.text, max.text);
            return decoder_blame(in, found->object);
        }
    }
    return true;
}

static bool box_from_center(decoder *in, const members *found, aabb_box *box) {
    member form;
    aabb_vec center = {{0}};
    aabb_vec extent = {{0}};
    if (!members_require(in, found, WITH(CENTER)) ||
        !members_forbid(in, found, WITH(POINTS), "center") ||
        !members_choose(in, found, WITH(HALF_EXTENT) | WITH(SIZE), &form) ||
        !decode_vec(in, found->value[MEMBER_CENTER], &center) ||
        !decode_vec(in, found->value[form], &extent)) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (extent.axis[axis] < 0) {
            digits negative = digits_of(extent.axis[axis]);
            problem_set(in->error, PROBLEM_INVERTED_BOX, "\"%.64s\" is negative on %c: %s",
                        found->value[form]->string, "xyz"[axis], negative.text);
            return decoder_blame(in, found->value[form]);
        }
    }
    *box = form == MEMBER_SIZE ? aabb_box_from_size(center, extent)
                               : aabb_box_from_half_extent(center, extent);
    return check_computed_box(*box, TEXT(""), in->error) || decoder_blame(in, found->object);
}

static bool box_from_points(decoder *in, const cJSON *points, aabb_box *box) {
    *box = aabb_box_empty();
    if (points->type != cJSON_Array && points->type != cJSON_NULL) {
        return decoder_expected(in, points, "an array of vectors");
    }
    for (const cJSON *value = points->child; value; value = value->next) {
        aabb_vec point = {{0}};
        if (!decode_vec(in, value, &point)) {
            return false;
        }
        *box = aabb_box_include_point(*box, point);
    }
    return true;
}

static bool box_from_any_form(decoder *in, const members *found, aabb_box *box) {
    if (found->given & (WITH(MIN) | WITH(MAX))) {
        return box_from_corners(in, found, box);
    }
    if (found->given & (WITH(CENTER) | WITH(HALF_EXTENT) | WITH(SIZE))) {
        return box_from_center(in, found, box);
    }
    if (found->named & WITH(POINTS)) {
        return box_from_points(in, found->value[MEMBER_POINTS], box);
    }
    problem_set(in->error, PROBLEM_MISSING_MEMBER,
                "a box needs min and max, center and half_extent, center and size, or points");
    return decoder_blame(in, found->object);
}

bool decode_box_members(decoder *in, const members *found, aabb_box *box) {
    if (!box_from_any_form(in, found, box)) {
        return false;
    }
    return !aabb_box_is_empty(*box) ||
           decoder_expected(in, found->value[MEMBER_POINTS], "at least one point");
}

bool decode_box(decoder *in, const cJSON *value, aabb_box *box) {
    members found;
    return !value ||
           (members_decode(in, value, BOX_MEMBERS, &found) && decode_box_members(in, &found, box));
}

bool decode_box_or_empty(decoder *in, const cJSON *value, aabb_box *box) {
    members found;
    return !value ||
           (members_decode(in, value, BOX_MEMBERS, &found) && box_from_any_form(in, &found, box));
}

bool decode_plane(decoder *in, const cJSON *value, aabb_plane *plane) {
    if (!value) {
        return true;
    }
    members found;
    if (!members_decode(in, value, WITH(NORMAL) | WITH(OFFSET), &found) ||
        !members_require(in, &found, WITH(NORMAL) | WITH(OFFSET)) ||
        !decode_vec(in, found.value[MEMBER_NORMAL], &plane->normal) ||
        !decode_number(in, found.value[MEMBER_OFFSET], &plane->offset)) {
        return false;
    }
    if (plane->normal.x == 0 && plane->normal.y == 0 && plane->normal.z == 0) {
        problem_set(in->error, PROBLEM_BAD_VALUE, "a plane's normal cannot be zero");
        return decoder_blame(in, found.value[MEMBER_NORMAL]);
    }
    return true;
}

bool decode_matrix(decoder *in, const cJSON *value, aabb_matrix *matrix) {
    if (!value) {
        return true;
    }
    if (value->type != cJSON_Array || cJSON_GetArraySize(value) != 16) {
        return decoder_expected(in, value, "an array of 16 numbers, column by column");
    }
    double *cell = matrix->cell;
    size_t filled = 0;
    for (const cJSON *number = value->child; number; number = number->next) {
        if (!decode_coordinate(in, number, &cell[filled++])) {
            return false;
        }
    }
    if (cell[3] != 0 || cell[7] != 0 || cell[11] != 0 || cell[15] != 1) {
        problem_set(in->error, PROBLEM_BAD_VALUE,
                    "the matrix's last row must be 0 0 0 1, not %g %g %g %g; it is read "
                    "column-major, so transpose one that is row-major",
                    cell[3], cell[7], cell[11], cell[15]);
        return decoder_blame(in, value);
    }
    return true;
}

/* All but the center, which the caller reads in its own way. */
static const cJSON *decode_radius(decoder *in, const cJSON *sphere, double *radius) {
    members found;
    bool decoded = members_decode(in, sphere, WITH(CENTER) | WITH(RADIUS), &found) &&
                   members_require(in, &found, WITH(CENTER) | WITH(RADIUS)) &&
                   decode_distance(in, found.value[MEMBER_RADIUS], radius);
    return decoded ? found.value[MEMBER_CENTER] : NULL;
}

bool decode_sphere(decoder *in, const cJSON *value, aabb_sphere *sphere) {
    if (!value) {
        return true;
    }
    const cJSON *center = decode_radius(in, value, &sphere->radius);
    return center && decode_vec(in, center, &sphere->center);
}

bool decode_sphere_at(decoder *in, const cJSON *value, position *center, double *radius) {
    if (!value) {
        return true;
    }
    const cJSON *point = decode_radius(in, value, radius);
    return point && decode_position(in, point, center);
}

bool decode_position(decoder *in, const cJSON *value, position *point) {
    if (!value) {
        return true;
    }
    *point = (position){0};
    if (value->type != cJSON_Object) {
        return decode_vec(in, value, &point->vec);
    }
    members found;
    if (!members_decode(in, value, AXES | ANCHOR_MEMBERS, &found)) {
        return false;
    }
    if (!(found.given & ANCHOR_MEMBERS)) {
        return decode_axes(in, &found, &point->vec);
    }
    return members_require(in, &found, WITH(ID)) && members_forbid(in, &found, AXES, "id") &&
           decode_id_reference(in, found.value[MEMBER_ID], &point->anchor) &&
           decode_vec(in, members_get(&found, MEMBER_OFFSET), &point->vec);
}

bool check_computed_box(aabb_box box, aabb_text id, problem *error) {
    if (aabb_box_is_valid(box)) {
        return true;
    }
    const char *fault = aabb_box_is_empty(box) ? "be empty" : "reach past 1e15";
    if (id.length == 0) {
        return problem_set(error, PROBLEM_BAD_VALUE, "the box would %s", fault);
    }
    return problem_set(error, PROBLEM_BAD_VALUE, "box \"%.*s\" would %s", TEXT_ARGS(id), fault);
}

void write_vec(buffer *out, aabb_vec vec) {
    if (isnan(vec.x)) {
        buffer_append(out, TEXT("null"));
        return;
    }
    char *room = buffer_room(out, 3 * DIGITS_MAX_BYTES + 4);
    if (!room) {
        return;
    }
    char *at = room;
    for (int axis = 0; axis < 3; axis++) {
        *at++ = axis == 0 ? '[' : ',';
        at = json_print_number(at, vec.axis[axis]);
    }
    *at++ = ']';
    out->length += (size_t)(at - room);
}

void write_box_members(buffer *out, aabb_box box) {
    json_write_name(out, "min");
    write_vec(out, box.min);
    json_write_name(out, "max");
    write_vec(out, box.max);
}

void write_box(buffer *out, aabb_box box) {
    if (aabb_box_is_empty(box)) {
        buffer_append(out, TEXT("null"));
        return;
    }
    buffer_append_char(out, '{');
    write_box_members(out, box);
    buffer_append_char(out, '}');
}
