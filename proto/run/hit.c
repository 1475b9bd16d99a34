#include "proto/run/hit.h"

#include "proto/schema/box.h"
#include "proto/schema/crossing.h"
#include "proto/schema/item.h"
#include "proto/schema/vector.h"

/* In the order of their bits. */
static const char *const field_names[] = {
    "id",     "set",      "box",   "layers", "data",   "t",
    "t_exit", "distance", "point", "normal", "inside", "id_number",
};

static const value_type field_type = {
    .kind = VALUE_WORD,
    WORDS(field_names),
    .name = "Field",
    .doc = "Every query has `id`, `id_number`, `set`, `box`, `layers` and `data`. `segment` has "
           "all the rest. `furthest` and `nearest` add `distance` and `point`, and "
           "`nearest` to a box also `t`; `sweep` adds `t` and `normal`; the "
           "contacts of `slide` add `normal`.",
};

const value_type fields_type = {
    .kind = VALUE_WORD_SET,
    .element = &field_type,
    .name = "Fields",
    .doc = "The members of each hit, in place of the defaults.",
};

static const value_type id_number_type = {
    .kind = VALUE_NUMBER,
    .schema = "'type':['integer','null'],'format':'int64'",
    .name = "IdNumber",
    .doc = "The id as a number, if it is an integer below 2^53 in magnitude as that is printed.",
};

static const value_type hit_time_type = {
    .kind = VALUE_NUMBER,
    .doc = "From 0 to 1: when it is met, or for `nearest` when it is first closest.",
};

/* X(index, name, bit, field of hit_result, type) */
#define HIT_MEMBERS(X)                                                                             \
    X(0, "id", FIELD_ID, item.id, id_type)                                                         \
    X(1, "id_number", FIELD_ID_NUMBER, id_number, id_number_type)                                  \
    X(2, "set", FIELD_SET, set, set_name_type)                                                     \
    X(3, "box", FIELD_BOX, item.box, box_type)                                                     \
    X(4, "layers", FIELD_LAYERS, item.layers, layers_type)                                         \
    X(5, "data", FIELD_DATA, item.data, data_type)                                                 \
    X(6, "t", FIELD_T, measures.t, hit_time_type)                                                  \
    X(7, "distance", FIELD_DISTANCE, measures.distance, number_type)                               \
    X(8, "point", FIELD_POINT, measures.point, vector_type)                                        \
    X(9, "normal", FIELD_NORMAL, measures.normal, face_normal_type)                                \
    X(10, "inside", FIELD_INSIDE, measures.inside, starts_inside_type)                             \
    X(11, "t_exit", FIELD_T_EXIT, measures.t_exit, exit_time_type)

#define HIT_LINE(index, name, bit, field, type)                                                    \
    {OPTIONAL(name, hit_result, field, type), .when = (bit)},
#define COLUMN_LINE(index, name, bit, field, type)                                                 \
    {OPTIONAL(name, hit_columns, column[index], CELLS_OF(type)), .when = (bit)},

static const member hit_members[FIELD_COUNT + 1] = {HIT_MEMBERS(HIT_LINE)};
static const member column_members[FIELD_COUNT + 1] = {HIT_MEMBERS(COLUMN_LINE)};

const value_type hit_type = {
    .bytes = sizeof(hit_result),
    .members = hit_members,
    .is_sparse = true,
    .name = "Hit",
    .doc = "Has the members that `fields` names. The default is `id`, and `set` with `also`. To "
           "that `segment` adds `t`, `point` and `normal`; `furthest`, and `nearest` to a point, "
           "`distance` and `point`; `nearest` to a box `distance`, and `t` with `by`; `sweep` `t` "
           "and `normal`.",
};

const value_type hits_type = {.kind = VALUE_SEQUENCE, .element = &hit_type};

const value_type hit_columns_type = {
    .bytes = sizeof(hit_columns),
    .members = column_members,
    .is_sparse = true,
    .name = "HitColumns",
    .doc = "An array for each of `fields`, with the hits of all rows end to end.",
};
