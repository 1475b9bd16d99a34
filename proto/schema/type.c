#include "proto/schema/type.h"

#include <aabb/box.h>

size_t type_bytes(const value_type *type) {
    static const size_t usual[VALUE_KIND_COUNT] = {
        [VALUE_BOOLEAN] = sizeof(bool),         [VALUE_NUMBER] = sizeof(double),
        [VALUE_INTEGER] = sizeof(int64_t),      [VALUE_BITS] = sizeof(uint32_t),
        [VALUE_TEXT] = sizeof(aabb_text),       [VALUE_DATA] = sizeof(aabb_text),
        [VALUE_VECTOR] = sizeof(aabb_vec),      [VALUE_ARRAY] = sizeof(array),
        [VALUE_ID] = sizeof(aabb_text),         [VALUE_WORD] = sizeof(int),
        [VALUE_WORD_SET] = sizeof(word_set),    [VALUE_MATRIX] = sizeof(aabb_matrix),
        [VALUE_HULL] = sizeof(aabb_box),        [VALUE_VARIANT] = sizeof(void *),
        [VALUE_SEQUENCE] = sizeof(sequence),    [VALUE_MAP] = sizeof(array),
        [VALUE_FAILURE] = sizeof(step_failure), [VALUE_COLUMNS] = sizeof(void *),
        [VALUE_CELLS] = sizeof(cell_pieces),    [VALUE_PATTERN] = sizeof(void *),
        [VALUE_REVISION] = sizeof(int64_t),
    };
    return type->bytes > 0 ? type->bytes : usual[type->kind];
}

void type_set_defaults(const value_type *type, void *value) {
    if (type->defaults) {
        memcpy(value, type->defaults, type->bytes);
    } else {
        memset(value, 0, type_bytes(type));
    }
}

size_t type_number_count(const value_type *type) {
    size_t count = 0;
    while (type->numbers && type->numbers[count].type) {
        count++;
    }
    const bool is_number = type->kind == VALUE_NUMBER || type->kind == VALUE_INTEGER ||
                           type->kind == VALUE_REVISION || type->kind == VALUE_BITS ||
                           type->kind == VALUE_ID;
    return is_number ? 1 : count;
}

static aabb_text piece_at(const cell_pieces *pieces, size_t index) {
    const void *piece = (const char *)pieces->first + index * pieces->stride_bytes;
    return buffer_text(piece);
}

void cell_pieces_join(const cell_pieces *pieces, size_t skip_bytes, buffer *out) {
    size_t bytes = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        bytes += piece_at(pieces, i).length;
    }
    buffer_room(out, bytes);
    for (size_t i = 0; i < pieces->count; i++) {
        const aabb_text piece = piece_at(pieces, i);
        if (piece.length > 0) {
            buffer_append(out, (aabb_text){piece.bytes + skip_bytes, piece.length - skip_bytes});
            skip_bytes = 0;
        }
    }
}

const member *table_find(const member *table, const char *name, unsigned *rank) {
    for (const member *line = table; line->type; line++) {
        if (!line->name.bytes) {
            const member *in_group = table_find(line->type->members, name, rank);
            if (in_group) {
                return in_group;
            }
        } else if (names_are_equal(name, line->name.bytes)) {
            return line;
        } else {
            ++*rank;
        }
    }
    return NULL;
}
