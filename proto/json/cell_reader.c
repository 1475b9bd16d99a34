/* The guard has passed every token, so what is left to check here is how they fit together. */
#include "proto/json/cell_reader.h"

#include "proto/base/json_number.h"

static void link_axes(simple_value *value) {
    for (int i = 0; i < 3; i++) {
        value->axis[i] = (cJSON){.type = cJSON_Number, .next = i < 2 ? &value->axis[i + 1] : NULL};
    }
}

void cell_reader_start(cell_reader *self, const cJSON *column) {
    *self = (cell_reader){.next = column->child};
    if (column->type == cJSON_Raw) {
        const unparsed_array cells = unparsed_array_of(column);
        self->at = cells.text.bytes + 1;
        self->end = cells.text.bytes + cells.text.length;
        self->left = cells.count;
    }
    link_axes(&self->whole);
    for (simple_value *each = self->member; each != self->member + CELL_MAX_MEMBERS; each++) {
        link_axes(each);
        each->node.string = each->name;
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

/* Each read_ function returns the end of what it reads, or NULL if that is not of its form. */

static const char *read_number(const cell_reader *self, const char *at, cJSON *number) {
    const bool is_number = (*at >= '0' && *at <= '9') || *at == '-';
    return is_number ? json_read_number(at, self->end, &number->valuedouble) : NULL;
}

static const char *read_triple(const cell_reader *self, const char *at, cJSON axis[3]) {
    for (int i = 0; i < 3; i++) {
        at = read_number(self, skip_spaces(at + 1), &axis[i]);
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

static const char *read_string(const char *quote, char *string, size_t capacity) {
    const char *first = quote + 1;
    for (size_t i = 0; i < capacity && first[i] != '\\'; i++) {
        if (first[i] == '"') {
            string[i] = '\0';
            return first + i + 1;
        }
        string[i] = first[i];
    }
    return NULL;
}

static const char *read_simple(const cell_reader *self, const char *at, simple_value *value) {
    cJSON *node = &value->node;
    node->child = NULL;
    if (*at == '[') {
        node->type = cJSON_Array;
        node->child = value->axis;
        return read_triple(self, at, value->axis);
    }
    if (*at == '"') {
        node->type = cJSON_String;
        node->valuestring = value->string;
        return read_string(at, value->string, sizeof value->string);
    }
    node->type = cJSON_Number;
    node->valuestring = (char *)at;
    return read_number(self, at, node);
}

static const char *read_member(const cell_reader *self, const char *at, simple_value *value) {
    at = *at == '"' ? read_string(at, value->name, sizeof value->name) : NULL;
    at = at ? skip_spaces(at) : NULL;
    return at && *at == ':' ? read_simple(self, skip_spaces(at + 1), value) : NULL;
}

static const char *read_object(cell_reader *self, const char *at) {
    self->whole.node.type = cJSON_Object;
    cJSON **link = &self->whole.node.child;
    for (simple_value *each = self->member; each != self->member + CELL_MAX_MEMBERS; each++) {
        at = read_member(self, skip_spaces(at + 1), each);
        if (!at) {
            return NULL;
        }
        *link = &each->node;
        link = &each->node.next;
        at = skip_spaces(at);
        if (*at != ',') {
            *link = NULL;
            return *at == '}' ? at + 1 : NULL;
        }
    }
    return NULL;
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
    const char *after =
        *first == '{' ? read_object(self, first) : read_simple(self, first, &self->whole);
    cell = &self->whole.node;
    after = after ? after : parse_any(self, in, first, &cell);
    if (!after) {
        return NULL;
    }
    after = skip_spaces(after);
    self->at = after + 1;
    return *after == (--self->left > 0 ? ',' : ']') ? cell : refuse(in, after);
}
