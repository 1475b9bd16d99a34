/* The operation table, which routes, batches, permissions and metrics all go by. */
#include "proto/ops/formula.h"
#include "proto/ops/operations.h"
#include "proto/ops/region.h"

/* In a batch only: there, a row with `expect` takes it, and every row takes `op` and `optional`. */
#define READ_OPTIONS (WITH(EXPECT) | WITH(AT) | WITH(MIN_REVISION))
#define SCOPE_OPTIONS (WITH(MASK) | WITH(EXCLUDE) | WITH(ALSO))
#define QUERY_OPTIONS (READ_OPTIONS | SCOPE_OPTIONS | WITH(LIMIT) | WITH(FIELDS) | WITH(RESULT))
#define REGION_OPTIONS (QUERY_OPTIONS | WITH(AFTER) | WITH(SINCE))
#define MOVER_MEMBERS (WITH(BOX) | WITH(ID) | WITH(BY) | WITH(SKIN))

static const op_kind kinds[] = {
    {"containing", containing_decode, region_query_run, OP_READS,
     REGION_OPTIONS | WITH(POINT) | WITH(BOX), OP_COST_REQUEST},
    {"within", within_decode, region_query_run, OP_READS, REGION_OPTIONS | REGION_SHAPES,
     OP_COST_REQUEST},
    {"intersecting", intersecting_decode, region_query_run, OP_READS,
     REGION_OPTIONS | REGION_SHAPES | WITH(TOUCHING), OP_COST_REQUEST},
    {"segment", segment_decode, segment_run, OP_READS,
     QUERY_OPTIONS | WITH(FROM) | WITH(TO) | WITH(SKIP_INSIDE) | WITH(TOUCHING), OP_COST_REQUEST},
    {"nearest", nearest_decode, distance_query_run, OP_READS,
     QUERY_OPTIONS | WITH(POINT) | WITH(MAX_DISTANCE), OP_COST_REQUEST},
    {"furthest", furthest_decode, distance_query_run, OP_READS, QUERY_OPTIONS | WITH(POINT),
     OP_COST_REQUEST},
    {"sweep", sweep_decode, sweep_run, OP_READS, QUERY_OPTIONS | MOVER_MEMBERS, OP_COST_REQUEST},
    {"get", get_decode, get_run, OP_READS, READ_OPTIONS | WITH(IDS), OP_COST_REQUEST},
    {"hull", hull_decode, hull_run, OP_READS,
     READ_OPTIONS | REGION_SHAPES | WITH(TOUCHING) | WITH(IDS) | WITH(MASK), OP_COST_REQUEST},
    {"pairs", pairs_decode, pairs_run, OP_READS,
     READ_OPTIONS | WITH(MASK) | WITH(OTHER_MASK) | WITH(MAX_DISTANCE) | WITH(TOUCHING) |
         WITH(LIMIT) | WITH(SINCE),
     OP_COST_REQUEST},

    {"put", put_decode, put_run, OP_STORES, WITH(ITEMS), OP_COST_REQUEST},
    {"delete", delete_decode, delete_run, OP_DELETES, WITH(IDS) | WITH(ID_PREFIX) | WITH(WITHIN),
     OP_COST_REQUEST},
    {"move", move_decode, move_run, OP_STORES, WITH(MOVES), OP_COST_REQUEST},
    {"slide", slide_decode, slide_run, OP_STORES,
     SCOPE_OPTIONS | MOVER_MEMBERS | WITH(STEP) | WITH(APPLY), OP_COST_REQUEST},
    {"edit", edit_decode, edit_run, OP_STORES, WITH(ID) | WITH(HOW) | BOX_FORMULA_MEMBERS,
     OP_COST_REQUEST},
    {"merge", merge_decode, merge_run, OP_STORES, WITH(IDS) | WITH(INTO), OP_COST_REQUEST},
    {"merge_sets", merge_sets_decode, merge_sets_run, OP_STORES,
     WITH(FROM) | WITH(ADD_PREFIX) | WITH(MATRIX) | WITH(ON_CONFLICT), OP_COST_REQUEST},
    {"coalesce", coalesce_decode, coalesce_run, OP_STORES, WITH(MASK) | WITH(IDS), OP_COST_BULK},

    {"batch", batch_decode, batch_run, OP_READS, WITH(OPS) | WITH(MIN_REVISION), OP_COST_REQUEST},
};

size_t op_kind_count(void) {
    return sizeof kinds / sizeof *kinds;
}

const op_kind *op_kind_at(size_t index) {
    return &kinds[index];
}

size_t op_kind_index(const op_kind *kind) {
    return (size_t)(kind - kinds);
}

const char *op_kind_name(const op_kind *kind) {
    return kind->name;
}

const op_kind *op_kind_named(aabb_text name) {
    for (size_t i = 0; name.length > 0 && i < op_kind_count(); i++) {
        if (name.bytes[0] == kinds[i].name[0] &&
            aabb_text_equals(name, aabb_text_of(kinds[i].name))) {
            return &kinds[i];
        }
    }
    return NULL;
}

const op_kind *op_kind_decode(decoder *in, const cJSON *name) {
    for (size_t i = 0; name->type == cJSON_String && i < op_kind_count(); i++) {
        if (name_matches(name->valuestring, kinds[i].name) && kinds[i].run != batch_run) {
            return &kinds[i];
        }
    }
    name_list choices = {{0}};
    for (size_t i = 0; i < op_kind_count(); i++) {
        if (kinds[i].run != batch_run) {
            name_list_add(&choices, kinds[i].name);
        }
    }
    decoder_expected_one_of(in, name, &choices);
    return NULL;
}
