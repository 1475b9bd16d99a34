#include "proto/schema/crossing.h"

#include "proto/schema/vector.h"

static const value_type entry_time_type = {.kind = VALUE_NUMBER,
                                           .doc = "When it is entered, from 0 to 1."};
const value_type exit_time_type = {.kind = VALUE_NUMBER, .doc = "When it is left, from 0 to 1."};

const value_type face_normal_type = {
    .kind = VALUE_VECTOR,
    .doc = "Out of the face that is met; zero if `inside`.",
    .forms = FORMS(&vector_type),
};

const value_type starts_inside_type = {
    .kind = VALUE_BOOLEAN,
    .doc = "Whether the segment starts in the box.",
};

static const member crossing_members[] = {
    {REQUIRED("t", aabb_crossing, t, entry_time_type)},
    {REQUIRED("distance", aabb_crossing, distance, number_type)},
    {REQUIRED("point", aabb_crossing, point, vector_type)},
    {REQUIRED("normal", aabb_crossing, normal, face_normal_type)},
    {REQUIRED("inside", aabb_crossing, inside, starts_inside_type)},
    {REQUIRED("t_exit", aabb_crossing, t_exit, exit_time_type)},
    {0},
};

static const value_type crossing_form = {.members = crossing_members, .name = "Crossing"};

static bool is_miss(const void *crossing) {
    return isnan(((const aabb_crossing *)crossing)->t);
}

const value_type crossing_or_null_type = {
    .bytes = sizeof(aabb_crossing),
    .members = crossing_members,
    .is_null = is_miss,
    .doc = "`null` is a miss.",
    .forms = FORMS(&crossing_form, &null_type),
};
