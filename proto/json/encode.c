#include "proto/json/encode.h"

#include "proto/json/match.h"
#include "proto/json/pointer.h"
#include "proto/json/write.h"
#include "proto/packed/slice.h"

#include <aabb/box.h>
#include <assert.h>

/* As a sink, it takes the elements of an array that is open. */
typedef struct encoder {
    value_sink sink;
    buffer *out;
    buffer *data; /* of a packed reply; otherwise NULL */
    json_style style;
    const origin *body;
    size_t last_element_start; /* in `out` */
} encoder;

typedef bool value_encoder(encoder *to, const value_type *type, const void *value);

static bool encode_nothing(encoder *to, const value_type *type, const void *value) {
    (void)type;
    (void)value;
    buffer_append(to->out, TEXT("null"));
    return true;
}

static bool encode_boolean(encoder *to, const value_type *type, const void *value) {
    (void)type;
    json_write_bool(to->out, *(const bool *)value);
    return true;
}

static bool encode_number(encoder *to, const value_type *type, const void *value) {
    (void)type;
    json_write_number(to->out, *(const double *)value);
    return true;
}

static bool encode_integer(encoder *to, const value_type *type, const void *value) {
    (void)type;
    assert(*(const int64_t *)value >= 0);
    buffer_append_uint(to->out, *(const uint64_t *)value);
    return true;
}

static bool encode_revision(encoder *to, const value_type *type, const void *value) {
    (void)type;
    json_write_revision(to->out, *(const uint64_t *)value, to->style);
    return true;
}

static bool encode_bits(encoder *to, const value_type *type, const void *value) {
    (void)type;
    buffer_append_uint(to->out, *(const uint32_t *)value);
    return true;
}

static bool encode_text(encoder *to, const value_type *type, const void *value) {
    (void)type;
    json_write_string(to->out, *(const aabb_text *)value);
    return true;
}

static bool encode_word(encoder *to, const value_type *type, const void *value) {
    json_write_string(to->out, aabb_text_of(word_at(&type->words, (size_t) * (const int *)value)));
    return true;
}

static bool encode_data(encoder *to, const value_type *type, const void *value) {
    (void)type;
    const aabb_text *data = value;
    buffer_append(to->out, data->length > 0 ? *data : TEXT("null"));
    return true;
}

static void write_named_vector(buffer *out, const aabb_vec *vec) {
    buffer_append(out, TEXT("{\"x\":"));
    json_write_number(out, vec->x);
    buffer_append(out, TEXT(",\"y\":"));
    json_write_number(out, vec->y);
    buffer_append(out, TEXT(",\"z\":"));
    json_write_number(out, vec->z);
    buffer_append_char(out, '}');
}

static bool encode_vector(encoder *to, const value_type *type, const void *value) {
    const aabb_vec *vec = value;
    buffer *out = to->out;
    if (isnan(vec->x)) {
        return encode_nothing(to, type, value);
    }
    if (to->style.vectors_are_objects) {
        write_named_vector(out, vec);
        return true;
    }
    char *room = buffer_room(out, 3 * DIGITS_MAX_BYTES + 4);
    if (!room) {
        return true;
    }
    char *at = room;
    *at++ = '[';
    at = json_print_number(at, vec->x);
    *at++ = ',';
    at = json_print_number(at, vec->y);
    *at++ = ',';
    at = json_print_number(at, vec->z);
    *at++ = ']';
    out->length += (size_t)(at - room);
    return true;
}

static bool encode_failure(encoder *to, const value_type *type, const void *value) {
    (void)type;
    const step_failure *failure = value;
    problem *error = failure->error;
    if (json_pointer_add_path(error, node_at(to->body), node_at(failure->steps)) &&
        json_pointer_add_index(error, failure->index)) {
        json_pointer_add_fault(error, node_at(failure->step), node_at(failure->fault.value),
                               failure->fault.row);
    }
    problem_write(to->out, error, to->style);
    return true;
}

static bool encode_sequence(encoder *to, const value_type *type, const void *value) {
    (void)type;
    const sequence *elements = value;
    buffer_append_char(to->out, '[');
    bool encoded = elements->produce(elements->source, &to->sink);
    buffer_append_char(to->out, ']');
    return encoded;
}

static value_encoder encode_object, encode_array, encode_map, encode_cells;

static value_encoder *const encoders[VALUE_KIND_COUNT] = {
    [VALUE_OBJECT] = encode_object,     [VALUE_BOOLEAN] = encode_boolean,
    [VALUE_NUMBER] = encode_number,     [VALUE_INTEGER] = encode_integer,
    [VALUE_BITS] = encode_bits,         [VALUE_TEXT] = encode_text,
    [VALUE_DATA] = encode_data,         [VALUE_VECTOR] = encode_vector,
    [VALUE_ARRAY] = encode_array,       [VALUE_NOTHING] = encode_nothing,
    [VALUE_SEQUENCE] = encode_sequence, [VALUE_MAP] = encode_map,
    [VALUE_FAILURE] = encode_failure,   [VALUE_WORD] = encode_word,
    [VALUE_CELLS] = encode_cells,       [VALUE_REVISION] = encode_revision,
};

static bool encode_value(encoder *to, const value_type *type, const void *value) {
    assert(encoders[type->kind]);
    return encoders[type->kind](to, type, value);
}

static inline bool encode_members(encoder *to, const value_type *type, const char *value) {
    unsigned unwritten = type->is_sparse ? *(const unsigned *)value : ~0U;
    for (const member *line = type->members; line->type && unwritten; line++) {
        if (line->when && !(*(const unsigned *)value & line->when)) {
            continue;
        }
        unwritten &= ~line->when;
        if (!line->name.bytes) {
            if (!encode_members(to, line->type, value + line->offset)) {
                return false;
            }
            continue;
        }
        json_write_name_text(to->out, line->name);
        if (!encode_value(to, line->type, value + line->offset)) {
            return false;
        }
    }
    return true;
}

static bool encode_object(encoder *to, const value_type *type, const void *value) {
    if (type->is_null && type->is_null(value)) {
        return encode_nothing(to, type, value);
    }
    buffer_append_char(to->out, '{');
    bool encoded = encode_members(to, type, value);
    buffer_append_char(to->out, '}');
    return encoded;
}

static bool put_element(value_sink *sink, const value_type *type, const void *value) {
    encoder *to = (encoder *)sink;
    const size_t start = to->out->length;
    json_write_comma(to->out);
    bool encoded = encode_value(to, type, value);
    to->last_element_start = start; /* only now, as the value's own elements set it too */
    return encoded;
}

static void retract_element(value_sink *sink) {
    encoder *to = (encoder *)sink;
    to->out->length = to->last_element_start;
}

static bool encode_array(encoder *to, const value_type *type, const void *value) {
    const array *all = value;
    const char *elements = all->elements;
    const size_t element_bytes = type_bytes(type->element);
    bool encoded = true;
    buffer_append_char(to->out, '[');
    for (size_t i = 0; encoded && i < all->count; i++) {
        encoded = put_element(&to->sink, type->element, elements + i * element_bytes);
    }
    buffer_append_char(to->out, ']');
    return encoded;
}

static bool encode_map(encoder *to, const value_type *type, const void *value) {
    const array *all = value;
    const map_entry *entries = all->elements;
    bool encoded = true;
    buffer_append_char(to->out, '{');
    for (size_t i = 0; encoded && i < all->count; i++) {
        json_write_comma(to->out);
        json_write_string(to->out, entries[i].key);
        buffer_append_char(to->out, ':');
        encoded = encode_value(to, type->element, &entries[i].value);
    }
    buffer_append_char(to->out, '}');
    return encoded;
}

/* Every cell of a piece follows a comma. */
static bool encode_cells(encoder *to, const value_type *type, const void *value) {
    if (to->data && packed_holds(type->element)) {
        const packed_slice slice = packed_slice_add(to->data, type->element, value);
        return encode_object(to, &packed_slice_type, &slice);
    }
    buffer_append_char(to->out, '[');
    cell_pieces_join(value, strlen(","), to->out);
    buffer_append_char(to->out, ']');
    return true;
}

static inline void write_cells_in(json_style style, buffer *piece, const value_type *type,
                                  const void *first, size_t stride_bytes, size_t count) {
    encoder to = {.out = piece, .style = style};
    value_encoder *const encode_cell = encoders[type->kind];
    assert(encode_cell);
    for (size_t i = 0; i < count; i++) {
        buffer_append_char(piece, ',');
        encode_cell(&to, type, (const char *)first + i * stride_bytes);
    }
}

static void write_json_cells(buffer *piece, const value_type *type, const void *first,
                             size_t stride_bytes, size_t count) {
    write_cells_in((json_style){0}, piece, type, first, stride_bytes, count);
}

static void write_cells_with_named_vectors(buffer *piece, const value_type *type, const void *first,
                                           size_t stride_bytes, size_t count) {
    write_cells_in((json_style){.vectors_are_objects = true}, piece, type, first, stride_bytes,
                   count);
}

static void write_packed_cells(buffer *piece, const value_type *type, const void *first,
                               size_t stride_bytes, size_t count) {
    (packed_holds(type) ? packed_write_cells : write_json_cells)(piece, type, first, stride_bytes,
                                                                 count);
}

/* No column holds a revision, and a packed reply has all its columns of vectors in its data. */
static cell_writer *cell_writer_for(const buffer *data, json_style style) {
    return data                        ? write_packed_cells
           : style.vectors_are_objects ? write_cells_with_named_vectors
                                       : write_json_cells;
}

static encoder encoder_of(buffer *out, buffer *data, json_style style, const origin *body) {
    return (encoder){{put_element, retract_element, cell_writer_for(data, style)},
                     out,
                     data,
                     style,
                     .body = body};
}

bool json_encode(buffer *out, const value_type *type, const void *value, json_style style) {
    encoder to = encoder_of(out, NULL, style, NULL);
    return encode_value(&to, type, value);
}

bool json_encode_members(buffer *out, const value_type *type, const void *value, json_style style) {
    encoder to = encoder_of(out, NULL, style, NULL);
    return encode_members(&to, type, value);
}

static bool put_reply(value_sink *sink, const value_type *type, const void *value) {
    const json_reply *reply = (const json_reply *)sink;
    buffer_append(reply->out, TEXT("{\"revision\":"));
    json_write_revision(reply->out, reply->revision, reply->style);
    encoder to = encoder_of(reply->out, reply->data, reply->style, reply->body);
    bool encoded = encode_members(&to, type, value);
    buffer_append_char(reply->out, '}');
    return encoded;
}

json_reply json_reply_to(buffer *out, buffer *data, json_style style, uint64_t revision,
                         const origin *body) {
    return (json_reply){
        {put_reply, .write_cells = cell_writer_for(data, style)}, out, data, style, revision, body};
}
