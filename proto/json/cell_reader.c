/* The guard has passed every token, so what is left to check here is how they fit together. */
#include "proto/json/cell_reader.h"

#include "proto/base/digits.h"

void cell_reader_start(cell_reader *self, const cJSON *column) {
    *self = (cell_reader){.next = column->child};
    if (column->type == cJSON_Raw) {
        const unparsed_array cells = unparsed_array_of(column);
        self->at = cells.text.bytes + 1;
        self->end = cells.text.bytes + cells.text.length;
        self->left = cells.count;
    }
    self->triple = (cJSON){.type = cJSON_Array, .child = self->axis};
    for (int i = 0; i < 3; i++) {
        self->axis[i] = (cJSON){.type = cJSON_Number, .next = i < 2 ? &self->axis[i + 1] : NULL};
    }
}

void cell_reader_free(cell_reader *self) {
    arena_free(&self->memory);
}

/* The column's closing bracket stops it. */
static const char *skip_spaces(const char *at) {
    while (json_is_space(*at)) {
        at++;
    }
    return at;
}

/* Each read_ function returns the end of the cell, or NULL if that is not of its form. */

static const char *read_number(const cell_reader *self, const char *at, cJSON *number) {
    const bool is_number = (*at >= '0' && *at <= '9') || *at == '-';
    return is_number ? digits_read(at, self->end, &number->valuedouble) : NULL;
}

static const char *read_triple(cell_reader *self, const char *at) {
    for (int i = 0; i < 3; i++) {
        at = read_number(self, skip_spaces(at + 1), &self->axis[i]);
        if (!at) {
            return NULL;
        }
        at = skip_spaces(at);
        if (*at != (i < 2 ? ',' : ']')) {
            return NULL;
        }
    }
    return at + 1;
}

static const char *read_string(cell_reader *self, const char *quote) {
    const char *first = quote + 1;
    for (size_t i = 0; i < sizeof self->string && first[i] != '\\'; i++) {
        if (first[i] == '"') {
            self->string[i] = '\0';
            return first + i + 1;
        }
        self->string[i] = first[i];
    }
    return NULL;
}

static const char *read_simple(cell_reader *self, const char *at, const cJSON **cell) {
    if (*at == '[') {
        *cell = &self->triple;
        return read_triple(self, at);
    }
    *cell = &self->scalar;
    self->scalar.type = *at == '"' ? cJSON_String : cJSON_Number;
    self->scalar.valuestring = self->string;
    return *at == '"' ? read_string(self, at) : read_number(self, at, &self->scalar);
}

static const cJSON *refuse(decoder *in, const char *at) {
    problem_set(in->error, PROBLEM_BAD_JSON, JSON_OUT_OF_PLACE);
    json_add_position(in->error, in->text, at);
    return NULL;
}

static const char *parse_any(cell_reader *self, decoder *in, const char *at, const cJSON **cell) {
    const aabb_text text = {at, json_first_value_bytes((aabb_text){at, (size_t)(self->end - at)})};
    size_t fault_offset = 0;
    arena_reset(&self->memory);
    *cell = json_parse(text, &self->memory, &fault_offset, in->error);
    if (!*cell && in->error->kind == PROBLEM_BAD_JSON) {
        refuse(in, at + fault_offset);
    }
    return *cell ? at + text.length : NULL;
}

const cJSON *cell_reader_next(cell_reader *self, decoder *in) {
    const cJSON *cell = self->next;
    if (cell) {
        self->next = cell->next;
        return cell;
    }
    const char *first = skip_spaces(self->at);
    const char *after = read_simple(self, first, &cell);
    after = after ? after : parse_any(self, in, first, &cell);
    if (!after) {
        return NULL;
    }
    after = skip_spaces(after);
    self->at = after + 1;
    return *after == (--self->left > 0 ? ',' : ']') ? cell : refuse(in, after);
}
