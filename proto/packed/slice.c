#include "proto/packed/slice.h"

#include "proto/base/limits.h"
#include "proto/packed/frame.h"

#include <endian.h>
#include <inttypes.h>

static const char *const format_names[] = {
    [CELLS_F32] = "f32", [CELLS_F64] = "f64", [CELLS_I32] = "i32",
    [CELLS_U32] = "u32", [CELLS_I64] = "i64",
};

static const value_type format_type = {.kind = VALUE_WORD, WORDS(format_names)};
static const value_type size_type = {.kind = VALUE_INTEGER, .most = LIMIT_WHOLE};

const value_type packed_slice_type = {
    .bytes = sizeof(packed_slice),
    .members = MEMBERS({REQUIRED("type", packed_slice, format, format_type)},
                       {REQUIRED("offset", packed_slice, offset, size_type)},
                       {REQUIRED("count", packed_slice, count, size_type)}),
};

static size_t count_of(aabb_text text, char wanted) {
    const char *end = text.bytes + text.length;
    size_t count = 0;
    for (const char *at = text.bytes; (at = memchr(at, wanted, (size_t)(end - at))); at++) {
        count++;
    }
    return count;
}

/* However "count" is spelled or escaped, it has this letter, which is rare in the rest of a body.
 */
size_t packed_slices_at_most(aabb_text json) {
    return count_of(json, 'u') + count_of(json, 'U');
}

bool packed_slice_open(packed_slice slice, aabb_text data, input_column *into, size_t *row_count,
                       problem *error) {
    const char *name = into->line->name.bytes;
    const uint64_t offset = (uint64_t)slice.offset;
    const uint64_t count = (uint64_t)slice.count;
    const size_t number_bytes = cell_format_bytes((cell_format)slice.format);
    const size_t width = type_number_count(into->line->type);
    if (width == 0) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "\"%s\" is not made of numbers, so its column must be a JSON array",
                           name);
    }
    if (offset % number_bytes != 0) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "an offset of %s must be a multiple of %zu, and %" PRIu64 " is not",
                           format_names[slice.format], number_bytes, offset);
    }
    if (offset + count * number_bytes > data.length) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "the column would end at byte %" PRIu64 " of the data, which has %zu; "
                           "`offset` is in bytes, and `count` in numbers",
                           offset + count * number_bytes, data.length);
    }
    if (count % width != 0) {
        return problem_set(error, PROBLEM_BAD_VALUE,
                           "a row of \"%s\" takes %zu numbers, and a count of %" PRIu64
                           " is no multiple of that",
                           name, width, count);
    }
    into->format = (cell_format)slice.format;
    into->cells = data.bytes + offset;
    into->width = width;
    *row_count = (size_t)count / width;
    return true;
}

bool packed_holds(const value_type *type) {
    return type->kind == VALUE_BITS || type->kind == VALUE_NUMBER || type->kind == VALUE_VECTOR ||
           type->numbers;
}

static void copy_32(char *to, const char *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    word = htole32(word);
    memcpy(to, &word, sizeof word);
}

static void copy_64(char *to, const char *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    word = htole64(word);
    memcpy(to, &word, sizeof word);
}

/* Every such type is one uint32_t, or doubles alone. */
void packed_write_cells(buffer *piece, const value_type *type, const void *first,
                        size_t stride_bytes, size_t count) {
    const size_t cell_bytes = type_bytes(type);
    char *to = buffer_room(piece, count * cell_bytes);
    for (size_t i = 0; to && i < count; i++, to += cell_bytes) {
        const char *cell = (const char *)first + i * stride_bytes;
        if (type->kind == VALUE_BITS) {
            copy_32(to, cell);
        }
        for (size_t at = 0; at + sizeof(double) <= cell_bytes; at += sizeof(double)) {
            copy_64(to + at, cell + at);
        }
    }
    piece->length += to ? count * cell_bytes : 0;
}

packed_slice packed_slice_add(buffer *data, const value_type *type, const cell_pieces *pieces) {
    const cell_format format = type->kind == VALUE_BITS ? CELLS_U32 : CELLS_F64;
    packed_pad(data, 0, '\0');
    const size_t offset = data->length;
    cell_pieces_join(pieces, 0, data);
    const size_t count = (data->length - offset) / cell_format_bytes(format);
    return (packed_slice){(int)format, (int64_t)offset, (int64_t)count};
}
