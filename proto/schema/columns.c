#include "proto/schema/columns.h"

#include "proto/schema/numbers.h"

#include <assert.h>
#include <endian.h>
#include <math.h>

typedef union word_of_float {
    uint32_t bits;
    float number;
} word_of_float;

typedef union word_of_double {
    uint64_t bits;
    double number;
} word_of_double;

static inline uint32_t word_32(const char *cells, size_t index) {
    uint32_t word;
    memcpy(&word, cells + index * sizeof word, sizeof word);
    return le32toh(word);
}

static inline uint64_t word_64(const char *cells, size_t index) {
    uint64_t word;
    memcpy(&word, cells + index * sizeof word, sizeof word);
    return le64toh(word);
}

/* An i64 that no double equals is rounded, as its digits would be in JSON. */
static inline double number_in(cell_format format, const char *cells, size_t index) {
    switch (format) {
    case CELLS_F32:
        return (word_of_float){word_32(cells, index)}.number;
    case CELLS_F64:
        return (word_of_double){word_64(cells, index)}.number;
    case CELLS_I32:
        return (int32_t)word_32(cells, index);
    case CELLS_U32:
        return word_32(cells, index);
    default:
        return (double)(int64_t)word_64(cells, index);
    }
}

static inline double number_at(const input_column *self, size_t index) {
    return number_in(self->format, self->cells, index);
}

static inline void load_doubles_in(cell_format format, const input_column *self, size_t row,
                                   char *field) {
    const member *numbers = self->line->type->numbers;
    const char *cells = self->cells;
    for (size_t i = 0, width = self->width; i < width; i++) {
        *(double *)(field + numbers[i].offset) = number_in(format, cells, row * width + i);
    }
}

/* Coordinates are nearly always floats, so those get loops that ask for no format. */
static inline void load_doubles(const input_column *self, size_t row, char *field) {
    if (self->format == CELLS_F32) {
        load_doubles_in(CELLS_F32, self, row, field);
    } else if (self->format == CELLS_F64) {
        load_doubles_in(CELLS_F64, self, row, field);
    } else {
        load_doubles_in(self->format, self, row, field);
    }
}

static void load_scalar(const input_column *self, size_t row, char *field, char *digits) {
    const value_type *type = self->line->type;
    const double number = number_at(self, row);
    switch (type->kind) {
    case VALUE_INTEGER:
    case VALUE_REVISION:
        *(int64_t *)field = (int64_t)number;
        break;
    case VALUE_BITS:
        *(uint32_t *)field = number_to_bits(number);
        break;
    case VALUE_ID:
        *(aabb_text *)field = number_to_id(number, digits);
        break;
    default:
        *(double *)field = number;
    }
    if (type->origin_offset > 0) {
        *(const origin **)(field + type->origin_offset) = self->origin;
    }
}

void columns_load_row(const input_columns *self, size_t index, void *row, row_digits *digits) {
    size_t id_count = 0;
    for (const input_column *each = self->column; each != self->column + self->count; each++) {
        char *field = (char *)row + each->offset;
        if (each->format == CELLS_DECODED) {
            memcpy(field, each->cells + index * each->width, each->width);
        } else if (each->line->type->numbers) {
            load_doubles(each, index, field);
        } else if (each->line->type->kind == VALUE_ID) {
            assert(id_count < ROW_IDS_MAX);
            load_scalar(each, index, field, digits->id[id_count++]);
        } else {
            load_scalar(each, index, field, NULL);
        }
    }
}

bool columns_fill(const input_columns *self, size_t offset, size_t bytes) {
    bool fills = false;
    for (size_t i = 0; i < self->count; i++) {
        fills |= self->column[i].offset >= offset && self->column[i].offset < offset + bytes;
    }
    return fills;
}

bool columns_have_origin(const input_columns *self, const origin *where) {
    bool has = false;
    for (size_t i = 0; i < self->count; i++) {
        has |= self->column[i].origin == where;
    }
    return has;
}

static void refuse_number(const value_type *type, double number, problem *error) {
    const number_text printed = number_to_text(number);
    problem_set(error, PROBLEM_BAD_VALUE, "expected %s, not %s", number_range_describe(type).text,
                isnan(number)   ? "NaN"
                : isinf(number) ? "infinity"
                                : printed.text);
}

static inline size_t rows_in_range(cell_format format, const input_column *self, size_t place,
                                   size_t row_count, number_range range) {
    size_t row = 0;
    while (row < row_count &&
           number_range_has(range, number_in(format, self->cells, row * self->width + place))) {
        row++;
    }
    return row;
}

/* Of each cell, the number at `place`. */
static size_t check_place(const input_column *self, size_t place, size_t row_count,
                          problem *error) {
    const value_type *cell = self->line->type;
    const value_type *type = cell->numbers ? cell->numbers[place].type : cell;
    const number_range range = number_range_of(type);
    const size_t passed =
        self->format == CELLS_F32   ? rows_in_range(CELLS_F32, self, place, row_count, range)
        : self->format == CELLS_F64 ? rows_in_range(CELLS_F64, self, place, row_count, range)
                                    : rows_in_range(self->format, self, place, row_count, range);
    if (passed < row_count) {
        refuse_number(type, number_at(self, passed * self->width + place), error);
    }
    return passed;
}

size_t column_check_numbers(const input_column *self, size_t row_count, void *row, problem *error) {
    const value_type *type = self->line->type;
    for (size_t place = 0; place < self->width; place++) {
        row_count = check_place(self, place, row_count, error);
    }
    char *field = (char *)row + self->offset;
    for (size_t index = 0; type->check_numbers && index < row_count; index++) {
        load_doubles(self, index, field);
        if (!type->check_numbers(field, error)) {
            return index;
        }
    }
    return row_count;
}

size_t columns_check_rows(const input_columns *self, const input_column *checked, size_t row_count,
                          void *row, problem *error) {
    memcpy(row, self->common, self->row_bytes);
    for (size_t index = 0; index < row_count; index++) {
        row_digits digits;
        columns_load_row(self, index, row, &digits);
        if (!checked->check.function((char *)row + checked->check.offset, error)) {
            return index;
        }
    }
    return row_count;
}
