#include "proto/run/hit.h"

#include "proto/schema/box.h"
#include "proto/schema/crossing.h"
#include "proto/schema/item.h"
#include "proto/schema/vector.h"

/* In the order of their bits. */
static const char *const field_names[] = {
    "id", "set", "box", "layers", "data", "t", "t_exit", "distance", "point", "normal", "inside",
};

static const value_type field_type = {
    .kind = VALUE_WORD,
    WORDS(field_names),
    .name = "Field",
    .doc = "Every query has the first five. `segment` has all; `nearest` and `furthest` add "
           "`distance` and `point`; `sweep` adds `t` and `normal`.",
};

const value_type fields_type = {
    .kind = VALUE_WORD_SET,
    .element = &field_type,
    .name = "Fields",
    .doc = "The members of each hit, in place of the defaults.",
};

static const member hit_members[] = {
    {OPTIONAL("id", hit_result, item.id, id_type), .when = FIELD_ID},
    {OPTIONAL("set", hit_result, set, set_name_type), .when = FIELD_SET},
    {OPTIONAL("box", hit_result, item.box, box_type), .when = FIELD_BOX},
    {OPTIONAL("layers", hit_result, item.layers, layers_type), .when = FIELD_LAYERS},
    {OPTIONAL("data", hit_result, item.data, data_type), .when = FIELD_DATA},
    {OPTIONAL("t", hit_result, measures.t, entry_time_type), .when = FIELD_T},
    {OPTIONAL("distance", hit_result, measures.distance, number_type), .when = FIELD_DISTANCE},
    {OPTIONAL("point", hit_result, measures.point, vector_type), .when = FIELD_POINT},
    {OPTIONAL("normal", hit_result, measures.normal, face_normal_type), .when = FIELD_NORMAL},
    {OPTIONAL("inside", hit_result, measures.inside, starts_inside_type), .when = FIELD_INSIDE},
    {OPTIONAL("t_exit", hit_result, measures.t_exit, exit_time_type), .when = FIELD_T_EXIT},
    {0},
};

const value_type hit_type = {
    .bytes = sizeof(hit_result),
    .members = hit_members,
    .is_sparse = true,
    .name = "Hit",
    .doc = "Has the members that `fields` names. By default those are `id`; `set` with `also`; "
           "`t`, `point` and `normal` for `segment`; `distance` and `point` for `nearest` and "
           "`furthest`; `t` and `normal` for `sweep`.",
};

const value_type hits_type = {.kind = VALUE_SEQUENCE, .element = &hit_type};
