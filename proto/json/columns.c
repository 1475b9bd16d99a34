#include "proto/json/columns.h"

#include "proto/base/body_form.h"
#include "proto/base/limits.h"
#include "proto/json/cell_reader.h"
#include "proto/json/pointer.h"
#include "proto/packed/slice.h"

bool columns_match(decoder *in, members *found, const member *table, const void *common,
                   size_t row_bytes) {
    const cJSON *each = node_at(found->each);
    members sent;
    if (!match_columns(in, each, table, &sent)) {
        return false;
    }
    input_columns *all = decoder_alloc(in, sizeof *all + sent.count * sizeof(input_column));
    if (!all) {
        return false;
    }
    *all = (input_columns){.common = common, .row_bytes = row_bytes};
    found->columns = all;
    for (sent_member *next = sent.sent; next != sent.sent + sent.count; next++) {
        if (next->is_null) {
            continue;
        }
        next->column = &all->column[all->count++];
        *next->column = (input_column){.line = next->line, .origin = next->value};
        if (!match_add_column(in, found, next)) {
            return false;
        }
    }
    if (all->count == 0) {
        problem_set(in->error, PROBLEM_BAD_VALUE, "\"%.64s\" needs at least one column",
                    each->string);
        return decoder_point_at(in, each);
    }
    return true;
}

/* Lengths */

static bool open_slice(decoder *in, input_column *into, value_decoder *decode_value,
                       size_t *row_count) {
    const cJSON *json = node_at(into->origin);
    packed_slice slice;
    if (!decode_value(in, json, &packed_slice_type, &slice)) {
        in->error->kind = PROBLEM_BAD_VALUE;
        return false;
    }
    return packed_slice_open(slice, *in->data, into, row_count, in->error) ||
           decoder_point_at(in, json);
}

static bool open_column(decoder *in, input_column *into, value_decoder *decode_value,
                        size_t *row_count) {
    const cJSON *json = node_at(into->origin);
    if (json_is_array(json) || json_is_empty_container(json)) {
        into->format = CELLS_DECODED;
        into->width = type_bytes(into->line->type);
        *row_count = json_array_count(json);
        return true;
    }
    if (json->type == cJSON_Object && in->data) {
        return open_slice(in, into, decode_value, row_count);
    }
    return decoder_expected(in, json,
                            in->data
                                ? "an array, or the type, offset and count of its numbers"
                                : "an array, since the body is not sent as " PACKED_MEDIA_TYPE);
}

static bool check_length(decoder *in, const input_columns *all, const cJSON *json,
                         size_t row_count) {
    const cJSON *first = node_at(all->column[0].origin);
    if (row_count > LIMIT_ROWS) {
        problem_set(in->error, PROBLEM_TOO_LARGE, "\"%.64s\" has %zu rows; the limit is %d",
                    json->string, row_count, LIMIT_ROWS);
    } else if (in->row_count + row_count > LIMIT_ROWS_PER_CALL) {
        problem_set(in->error, PROBLEM_TOO_LARGE, "the ops have over %d rows in all",
                    LIMIT_ROWS_PER_CALL);
    } else if (json != first && row_count != all->row_count) {
        problem_set(
            in->error, PROBLEM_BAD_VALUE,
            "columns must be equally long, but \"%.64s\" has %zu rows and \"%.64s\" has %zu",
            first->string, all->row_count, json->string, row_count);
    } else {
        return true;
    }
    return decoder_point_at(in, json);
}

static bool open_columns(decoder *in, input_columns *all, value_decoder *decode_value) {
    for (input_column *each = all->column; each != all->column + all->count; each++) {
        size_t row_count = 0;
        if (!open_column(in, each, decode_value, &row_count) ||
            !check_length(in, all, node_at(each->origin), row_count)) {
            return false;
        }
        all->row_count = row_count;
    }
    in->row_count += all->row_count;
    return true;
}

/* Cells */

static bool decode_cell(decoder *in, const cJSON *cell, const member *line,
                        value_decoder *decode_value, void *value) {
    if (cell->type != cJSON_NULL) {
        return decode_value(in, cell, line->type, value);
    }
    return line->column == COLUMN_WITH_NULLS ||
           problem_set(in->error, PROBLEM_MISSING_MEMBER,
                       "every row needs its \"%s\", which cannot be null", line->name.bytes);
}

/* Returns how many of the first `row_count` it could read. */
static size_t decode_cells(decoder *in, const input_columns *all, input_column *into,
                           size_t row_count, value_decoder *decode_value, char *cells) {
    const char *usual = (const char *)all->common + into->offset;
    cell_reader reader;
    cell_reader_start(&reader, node_at(into->origin));
    into->cells = cells;
    in->column = into->origin;
    size_t row = 0;
    for (; row < row_count; row++) {
        const cJSON *cell = cell_reader_next(&reader, in);
        void *value = memcpy(cells + row * into->width, usual, into->width);
        if (!cell || !decode_cell(in, cell, into->line, decode_value, value)) {
            break;
        }
    }
    in->column = NULL;
    cell_reader_free(&reader);
    return row;
}

/* The rows before the first fault so far, to which the search for an earlier one is confined. */
typedef struct sound_rows {
    size_t count;
    const input_column *faulty;
} sound_rows;

static void narrow(sound_rows *sound, const input_column *checked, size_t passed) {
    *sound = passed < sound->count ? (sound_rows){passed, checked} : *sound;
}

/* The problem is not about one row, so no earlier row takes its place. */
static bool is_about_body(const decoder *in, sound_rows sound) {
    return sound.faulty &&
           (in->error->kind == PROBLEM_BAD_JSON || in->error->kind == PROBLEM_OUT_OF_MEMORY);
}

bool columns_decode(decoder *in, input_columns *all, value_decoder *decode_value) {
    void *row = open_columns(in, all, decode_value) ? decoder_alloc(in, all->row_bytes) : NULL;
    if (!row) {
        return false;
    }
    sound_rows sound = {all->row_count, NULL};
    for (input_column *each = all->column; each != all->column + all->count; each++) {
        if (each->format != CELLS_DECODED) {
            narrow(&sound, each, column_check_numbers(each, sound.count, row, in->error));
            continue;
        }
        char *cells = decoder_alloc(in, sound.count * each->width);
        if (!cells) {
            return false;
        }
        narrow(&sound, each, decode_cells(in, all, each, sound.count, decode_value, cells));
        if (is_about_body(in, sound)) {
            return false;
        }
    }
    for (const input_column *each = all->column; each != all->column + all->count; each++) {
        if (each->check.function) {
            narrow(&sound, each, columns_check_rows(all, each, sound.count, row, in->error));
        }
    }
    if (sound.faulty) {
        in->error->has_pointer = false;
        json_pointer_add_fault(in->error, in->root, node_at(sound.faulty->origin), sound.count);
    }
    return !sound.faulty;
}
