#include "proto/json/decode.h"

#include "proto/json/columns.h"
#include "proto/json/data.h"
#include "proto/json/match.h"
#include "proto/json/pattern.h"
#include "proto/json/pointer.h"
#include "proto/json/scalars.h"
#include "proto/schema/scalars.h"

#include <aabb/box.h>
#include <assert.h>

static value_decoder decode_object, decode_vector, decode_matrix, decode_variant, decode_array,
    decode_hull;

static bool decode_nothing(decoder *in, const cJSON *json, const value_type *type, void *value) {
    (void)in, (void)json, (void)type, (void)value;
    return true;
}

static value_decoder *const decoders[VALUE_KIND_COUNT] = {
    [VALUE_OBJECT] = decode_object,     [VALUE_BOOLEAN] = decode_boolean,
    [VALUE_NUMBER] = decode_number,     [VALUE_INTEGER] = decode_integer,
    [VALUE_REVISION] = decode_revision, [VALUE_BITS] = decode_bits,
    [VALUE_TEXT] = decode_text,         [VALUE_DATA] = decode_data,
    [VALUE_VECTOR] = decode_vector,     [VALUE_ARRAY] = decode_array,
    [VALUE_NOTHING] = decode_nothing,   [VALUE_ID] = decode_id,
    [VALUE_TRUE] = decode_true,         [VALUE_WORD] = decode_word,
    [VALUE_WORD_SET] = decode_word_set, [VALUE_MATRIX] = decode_matrix,
    [VALUE_HULL] = decode_hull,         [VALUE_PATTERN] = decode_pattern,
    [VALUE_VARIANT] = decode_variant,
};

static bool note_mention(decoder *in, const aabb_text *name, set_use use) {
    set_mention *mention = decoder_alloc(in, sizeof *mention);
    if (mention) {
        *mention = (set_mention){in->mentions, *name, use};
        in->mentions = mention;
    }
    return mention != NULL;
}

static inline bool decode_value(decoder *in, const cJSON *json, const value_type *type,
                                void *value) {
    assert(decoders[type->kind]);
    if (!decoders[type->kind](in, json, type, value)) {
        return false;
    }
    if (type->origin_offset > 0) {
        *(const origin **)((char *)value + type->origin_offset) =
            in->column ? in->column : origin_of(json);
        if (type->set_use != SET_USE_NONE && !note_mention(in, value, type->set_use)) {
            return false;
        }
    }
    return !type->check || type->check(value, in->error) || decoder_point_at(in, json);
}

static const sent_member *decode_table(decoder *in, members *found, const sent_member *next,
                                       const value_type *type, char *value);

static const sent_member *decode_group(decoder *in, members *found, const sent_member *next,
                                       const value_type *group, char *value) {
    bool is_idle = group->is_optional && next == found->sent + found->count;
    return is_idle ? next : decode_table(in, found, next, group, value);
}

/* A column's cells wait for the end of the object, so here it only learns its field. */
static inline bool decode_member(decoder *in, const members *found, const sent_member *sent,
                                 char *field) {
    if (sent->column) {
        sent->column->offset = (size_t)(field - (const char *)found->columns->common);
        return true;
    }
    if (sent->value == found->each) {
        *(const input_columns **)field = found->columns;
        return true;
    }
    return decode_value(in, node_at(sent->value), sent->line->type, field);
}

/* Walks a table and the members that were sent side by side, since both are in the table's order.
 * So which of several faults is reported does not depend on how a client ordered its members.
 * Returns the first of them that is left, or NULL on failure. */
static const sent_member *decode_table(decoder *in, members *found, const sent_member *next,
                                       const value_type *type, char *value) {
    const sent_member *end = found->sent + found->count;
    for (const member *line = type->members; line->type && next; line++) {
        const sent_member *sent = next != end && next->line == line ? next++ : NULL;
        if (sent && !sent->is_null) {
            if (!decode_member(in, found, sent, value + line->offset)) {
                return NULL;
            }
        } else if (!line->name.bytes) {
            next = decode_group(in, found, next, line->type, value + line->offset);
        } else if (line->presence != PRESENCE_OPTIONAL && !members_check_presence(found, line)) {
            match_point_at_fault(in, found);
            return NULL;
        }
    }
    if (next && type->rule && !type->rule(found, value)) {
        match_point_at_fault(in, found);
        return NULL;
    }
    return next;
}

static inline bool begin_object(decoder *in, const cJSON *json, const member *table,
                                const member *others, void *value, size_t bytes, members *found) {
    return match_members(in, json, table, others, found) &&
           (!found->each || columns_match(in, found, table, value, bytes));
}

static inline bool end_object(decoder *in, const members *found) {
    return !found->columns || columns_decode(in, found->columns, decode_value);
}

static bool decode_object(decoder *in, const cJSON *json, const value_type *type, void *value) {
    if (json->type == cJSON_String && type->read_text) {
        return decode_text_form(in, json, type, value);
    }
    members found;
    return begin_object(in, json, type->members, type->other_members, value, type->bytes, &found) &&
           decode_table(in, &found, found.sent, type, value) && end_object(in, &found);
}

static bool decode_vector(decoder *in, const cJSON *json, const value_type *type, void *value) {
    const bool is_other_form = json->type & (cJSON_Object | cJSON_String);
    return (is_other_form ? decode_object : decode_triple)(in, json, type, value);
}

static bool decode_matrix(decoder *in, const cJSON *json, const value_type *type, void *value) {
    const bool is_object = json->type == cJSON_Object && type->members;
    return (is_object ? decode_object : decode_elements)(in, json, type, value);
}

static bool decode_variant(decoder *in, const cJSON *json, const value_type *type, void *value) {
    const variant *cases = type->variant;
    const cJSON *tag = match_tag(in, json, cases->tag);
    int index = 0;
    if (!tag || !decode_word(in, tag, type, &index)) {
        return false;
    }
    void *chosen = cases->start((size_t)index, origin_of(json), in->memory);
    if (!chosen) {
        return problem_no_memory(in->error);
    }
    *(void **)value = chosen;
    const member table[] = {
        {.name.bytes = cases->tag, .type = &null_type},
        {.type = cases->body((size_t)index)},
        {.type = cases->options((size_t)index)},
        {0},
    };
    members found;
    if (!begin_object(in, json, table, NULL, chosen, table[1].type->bytes, &found)) {
        return false;
    }
    const sent_member *after_tag = found.sent + 1;
    const sent_member *rest = decode_table(in, &found, after_tag, table[1].type, chosen);
    return rest && decode_group(in, &found, rest, table[2].type, chosen) && end_object(in, &found);
}

static bool decode_array(decoder *in, const cJSON *json, const value_type *type, void *value) {
    array *decoded = value;
    if (!json_stands_for_array(json)) {
        return decoder_expected(in, json, "an array");
    }
    const size_t count = (size_t)cJSON_GetArraySize(json);
    if (type_is_bounded(type) && (double)count > type->most) {
        problem_set(in->error, PROBLEM_TOO_LARGE, "\"%.64s\" has %zu elements; the limit is %.0f",
                    json->string, count, type->most);
        return decoder_point_at(in, json);
    }
    const size_t element_bytes = type_bytes(type->element);
    char *element = decoder_alloc(in, count * element_bytes);
    if (!element) {
        return false;
    }
    *decoded = (array){element, count};
    for (const cJSON *child = json->child; child; child = child->next) {
        type_set_defaults(type->element, element);
        if (!decode_value(in, child, type->element, element)) {
            return false;
        }
        element += element_bytes;
    }
    return true;
}

static bool decode_hull(decoder *in, const cJSON *json, const value_type *type, void *value) {
    aabb_box *hull = value;
    if (!json_stands_for_array(json)) {
        return decoder_expected(in, json, "an array of vectors");
    }
    *hull = aabb_box_empty();
    for (const cJSON *child = json->child; child; child = child->next) {
        aabb_vec point = {{0}};
        if (!decode_value(in, child, type->element, &point)) {
            return false;
        }
        *hull = aabb_box_include_point(*hull, point);
    }
    return true;
}

static bool read_for_rule(value_source *source, const origin *sent, const value_type *type,
                          void *value) {
    return decode_value((decoder *)source, node_at(sent), type, value);
}

static bool decode_root(decoder *in, const value_type *type, void *value) {
    in->source.read = read_for_rule;
    bool decoded = in->root && decode_value(in, in->root, type, value);
    if (in->scratch.bytes) {
        buffer_free(&in->scratch);
    }
    return decoded;
}

const origin *json_decode_ops(json_ops *body, const value_type *type, void *value, arena *memory,
                              problem *error) {
    decoder in = {
        .root = json_parse_body(body->text, body->op_depth, memory, error),
        .memory = memory,
        .error = error,
        .text = body->text,
        .data = body->data,
    };
    bool decoded = decode_root(&in, type, value);
    body->sets = in.mentions;
    body->row_count = in.row_count;
    return decoded ? origin_of(in.root) : NULL;
}

const origin *json_decode_body(aabb_text body, const value_type *type, void *value, arena *memory,
                               problem *error) {
    return json_decode_ops(&(json_ops){body, .op_depth = JSON_NO_OPS}, type, value, memory, error);
}

bool json_decode(aabb_text text, const value_type *type, void *value, arena *memory,
                 size_t *fault_offset, problem *error) {
    const cJSON *root = json_parse(text, memory, fault_offset, error);
    decoder in = {.root = root, .memory = memory, .error = error};
    return decode_root(&in, type, value);
}

bool json_decode_nothing(aabb_text body, arena *memory, problem *error) {
    static const member none[] = {{0}};
    const cJSON *root = json_parse_body(body, JSON_NO_OPS, memory, error);
    decoder in = {.root = root, .memory = memory, .error = error};
    members found;
    return root && (root->type == cJSON_NULL || match_members(&in, root, none, NULL, &found));
}

void json_point_at(problem *error, const origin *body, fault_place at) {
    json_pointer_add_fault(error, node_at(body), node_at(at.value), at.row);
}
