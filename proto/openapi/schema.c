#include "proto/openapi/schema.h"

#include "proto/base/limits.h"
#include "proto/schema/scalars.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

static void write_definition(api_writer *to, component of);

static component component_of(const value_type *type) {
    return (component){.name = type->name, .type = type};
}

/* Into an object that is open. */
static void write_use(api_writer *to, component of) {
    if (of.name) {
        api_add_component(to, of);
        api_ref(to, "schemas", of.name);
    } else {
        write_definition(to, of);
    }
}

void schema_write(api_writer *to, const char *name, const value_type *type, const char *doc) {
    api_open(to, name, '{');
    write_use(to, component_of(type));
    api_string(to, "description", doc || type->name ? doc : type->doc);
    api_close(to, '}');
}

/* Objects */

/* A table with its groups opened, but for those that can be referred to by name. */
typedef struct flat_table {
    component groups[SCHEMA_MEMBERS_MAX];
    size_t group_count;
    const member *lines[SCHEMA_MEMBERS_MAX];
    size_t line_count;
} flat_table;

static bool has_tags(const value_type *group, unsigned tags) {
    bool found = false;
    for (const member *line = group->members; line->type && !found; line++) {
        found = line->name.bytes ? line->tags & tags : has_tags(line->type, tags);
    }
    return found;
}

static void flatten(const member *table, unsigned without_tags, flat_table *flat) {
    for (const member *line = table; line->type; line++) {
        const value_type *group = line->type;
        assert(flat->group_count < SCHEMA_MEMBERS_MAX && flat->line_count < SCHEMA_MEMBERS_MAX);
        if (line->name.bytes) {
            flat->lines[flat->line_count] = line;
            flat->line_count += !(line->tags & without_tags);
        } else if (group->name && !has_tags(group, without_tags)) {
            flat->groups[flat->group_count++] = component_of(group);
        } else if (group->reduced_name) {
            flat->groups[flat->group_count++] =
                (component){group->reduced_name, group, .without_tags = without_tags};
        } else {
            flatten(group->members, without_tags, flat);
        }
    }
}

static bool gains_revision(const api_writer *to, const value_type *type) {
    const component *each;
    for (size_t i = 0; (each = api_component_at(to, i)); i++) {
        if (each->type == type) {
            return each->gains_revision;
        }
    }
    return false;
}

static bool inherits_revision(const api_writer *to, const value_type *type) {
    bool inherits = false;
    for (const member *line = type->members; line->type; line++) {
        inherits |= !line->name.bytes && gains_revision(to, line->type);
    }
    return inherits;
}

static void write_groups(api_writer *to, const flat_table *flat) {
    if (flat->group_count == 0) {
        return;
    }
    api_open(to, "allOf", '[');
    for (size_t i = 0; i < flat->group_count; i++) {
        api_open(to, NULL, '{');
        write_use(to, flat->groups[i]);
        api_close(to, '}');
    }
    api_close(to, ']');
}

/* A member that may be a column need not be there. */
static bool is_required(const member *line) {
    return line->presence != PRESENCE_OPTIONAL && line->column == COLUMN_NEVER;
}

static void write_required(api_writer *to, const flat_table *flat) {
    bool any = false;
    for (size_t i = 0; i < flat->line_count; i++) {
        if (is_required(flat->lines[i])) {
            if (!any) {
                api_open(to, "required", '[');
            }
            any = true;
            api_string(to, NULL, flat->lines[i]->name.bytes);
        }
    }
    if (any) {
        api_close(to, ']');
    }
}

static void write_properties(api_writer *to, const flat_table *flat, const value_type *owner) {
    if (flat->line_count == 0) {
        return;
    }
    api_open(to, "properties", '{');
    for (size_t i = 0; i < flat->line_count; i++) {
        const member *line = flat->lines[i];
        if (line->type->kind == VALUE_COLUMNS) {
            const value_type own_columns = {.kind = VALUE_COLUMNS, .element = owner};
            schema_write(to, line->name.bytes, &own_columns, line->type->doc);
        } else {
            schema_write(to, line->name.bytes, line->type, line->doc);
        }
    }
    api_close(to, '}');
}

static void write_object(api_writer *to, component of) {
    static const member revision = {ALWAYS("revision", revision_type)};
    flat_table flat = {0};
    if (of.gains_revision && !inherits_revision(to, of.type)) {
        flat.lines[flat.line_count++] = &revision;
    }
    flatten(of.type->members, of.without_tags, &flat);
    if (of.type->rows_members) {
        flatten(of.type->rows_members, 0, &flat);
    }
    api_string(to, "type", "object");
    write_groups(to, &flat);
    write_required(to, &flat);
    write_properties(to, &flat, of.type);
}

/* Columns */

static void write_column_lines(api_writer *to, const member *table) {
    for (const member *line = table; line->type; line++) {
        const value_type or_null = {.forms = FORMS(line->type, &null_type)};
        const bool needs_null = line->column == COLUMN_WITH_NULLS && line->type->kind != VALUE_DATA;
        const value_type cells = {
            .kind = VALUE_ARRAY, .element = needs_null ? &or_null : line->type, .most = LIMIT_ROWS};
        if (!line->name.bytes) {
            write_column_lines(to, line->type->members);
        } else if (line->column != COLUMN_NEVER) {
            schema_write(to, line->name.bytes, &cells, NULL);
        }
    }
}

static void write_columns(api_writer *to, const value_type *row) {
    api_string(to, "type", "object");
    api_open(to, "properties", '{');
    write_column_lines(to, row->members);
    api_close(to, '}');
}

/* Variants */

static identifier case_name(const value_type *type, const char *word) {
    return identifier_of("", word, type->variant->case_suffix);
}

static void write_case(api_writer *to, const value_type *type, size_t index, const char *word) {
    const variant *cases = type->variant;
    char schema[sizeof(identifier) + 32];
    snprintf(schema, sizeof schema, "'type':'string','const':'%s'", word);
    const member table[] = {
        {.type = cases->body(index)},
        {.type = cases->options(index)},
        {&(value_type){.schema = schema}, aabb_text_of(cases->tag), .presence = PRESENCE_REQUIRED},
        {0},
    };
    api_open(to, case_name(type, word).text, '{');
    write_object(to, (component){.type = &(value_type){.members = table},
                                 .without_tags = cases->refused_tags});
    api_close(to, '}');
}

static void write_variant(api_writer *to, const value_type *type) {
    api_open(to, "oneOf", '[');
    for (size_t i = 0; i < type->words.count; i++) {
        const char *word = word_at(&type->words, i);
        if (word) {
            api_ref_object(to, NULL, "schemas", case_name(type, word).text);
        }
    }
    api_close(to, ']');
    api_open(to, "discriminator", '{');
    api_string(to, "propertyName", type->variant->tag);
    api_open(to, "mapping", '{');
    for (size_t i = 0; i < type->words.count; i++) {
        const char *word = word_at(&type->words, i);
        if (word) {
            api_string(
                to, word,
                identifier_of("#/components/schemas/", word, type->variant->case_suffix).text);
        }
    }
    api_close(to, '}');
    api_close(to, '}');
}

/* The other kinds */

static void write_bounds(api_writer *to, const value_type *type, const char *least,
                         const char *most) {
    if (least && type_is_bounded(type) && isfinite(type->least)) {
        api_number(to, least, type->least);
    }
    if (type_is_bounded(type) && isfinite(type->most)) {
        api_number(to, most, type->most);
    }
}

static void write_integer(api_writer *to, const value_type *type) {
    api_string(to, "type", "integer");
    api_string(to, "format", type->most > INT32_MAX ? "int64" : NULL);
    write_bounds(to, type, "minimum", "maximum");
}

static void write_words(api_writer *to, const word_list *words) {
    api_string(to, "type", "string");
    api_open(to, "enum", '[');
    for (size_t i = 0; i < words->count; i++) {
        api_string(to, NULL, word_at(words, i));
    }
    api_close(to, ']');
}

static void write_numbers(api_writer *to, int count) {
    api_json(to, NULL, "'type':'array','items':{'type':'number'}");
    api_number(to, "minItems", count);
    api_number(to, "maxItems", count);
}

static void write_each(api_writer *to, const value_type *const *forms) {
    for (; forms && *forms; forms++) {
        schema_write(to, NULL, *forms, NULL);
    }
}

static void write_forms(api_writer *to, const value_type *type) {
    if (!type->forms[1] && !type->other_forms) {
        write_use(to, component_of(type->forms[0]));
        return;
    }
    api_open(to, type->other_forms ? "anyOf" : "oneOf", '[');
    write_each(to, type->forms);
    write_each(to, type->other_forms);
    api_close(to, ']');
}

static void write_scalar(api_writer *to, const value_type *type) {
    switch (type->kind) {
    case VALUE_BOOLEAN:
        api_string(to, "type", "boolean");
        break;
    case VALUE_NUMBER:
        api_string(to, "type", "number");
        write_bounds(to, type, "minimum", "maximum");
        break;
    case VALUE_TRUE:
        api_json(to, "enum", "[true,1]");
        break;
    case VALUE_INTEGER:
    case VALUE_REVISION:
        write_integer(to, type);
        break;
    case VALUE_TEXT:
    case VALUE_ID:
        api_string(to, "type", "string");
        api_string(to, "pattern", type->pattern);
        write_bounds(to, type, "minLength", "maxLength");
        break;
    case VALUE_WORD:
        write_words(to, &type->words);
        break;
    case VALUE_VECTOR:
        write_numbers(to, 3);
        break;
    case VALUE_MATRIX:
        write_numbers(to, 16);
        break;
    case VALUE_NOTHING:
        api_string(to, "type", "null");
        break;
    default:
        assert(type->kind == VALUE_DATA); /* which may be anything */
    }
}

static void write_definition(api_writer *to, component of) {
    const value_type *type = of.type;
    if (type->schema) {
        api_json(to, NULL, type->schema);
    } else if (type->forms) {
        write_forms(to, type);
    } else if (type->kind == VALUE_OBJECT) {
        write_object(to, of);
    } else if (type->kind == VALUE_VARIANT) {
        write_variant(to, type);
    } else if (type->kind == VALUE_COLUMNS) {
        write_columns(to, type->element);
    } else if (type->kind == VALUE_MAP) {
        api_string(to, "type", "object");
        schema_write(to, "additionalProperties", type->element, NULL);
    } else if (type->element) {
        api_string(to, "type", "array");
        schema_write(to, "items", type->element, NULL);
        write_bounds(to, type, NULL, "maxItems");
    } else {
        write_scalar(to, type);
    }
}

void schema_write_component(api_writer *to, component named) {
    const value_type *type = named.type;
    for (size_t i = 0; type->kind == VALUE_VARIANT && i < type->words.count; i++) {
        const char *word = word_at(&type->words, i);
        if (word) {
            write_case(to, type, i, word);
        }
    }
    api_open(to, named.name, '{');
    api_string(to, "description", type->doc);
    write_definition(to, named);
    api_close(to, '}');
}
