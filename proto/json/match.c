#include "proto/json/match.h"

#include "proto/base/name_list.h"
#include "proto/json/pointer.h"

#include <assert.h>

/* The name of the line that `name` is another spelling of, or NULL. */
static const char *usual_spelling(const member *table, const char *name) {
    const char *usual = NULL;
    for (const member *line = table; line->type && !usual; line++) {
        if (!line->name.bytes) {
            usual = usual_spelling(line->type->members, name);
        } else if (name_is_spelling_of(name, line->name.bytes)) {
            usual = line->name.bytes;
        }
    }
    return usual;
}

static void list_names(const member *table, bool of_columns, name_list *names) {
    for (const member *line = table; line->type; line++) {
        if (!line->name.bytes) {
            list_names(line->type->members, of_columns, names);
        } else if (!of_columns || line->column != COLUMN_NEVER) {
            name_list_add(names, line->name.bytes);
        }
    }
}

static bool refuse_unknown(decoder *in, const cJSON *value, const member *table, bool of_columns) {
    name_list known = {{0}};
    list_names(table, of_columns, &known);
    problem_set(in->error, PROBLEM_UNKNOWN_MEMBER, "unknown %s \"%.64s\"; allowed here: %s",
                of_columns ? "column" : "member", value->string,
                known.text[0] ? known.text : "none");
    return decoder_point_at(in, value);
}

static bool refuse_repeat(decoder *in, const cJSON *value, const sent_member *earlier) {
    problem_set(in->error, PROBLEM_UNKNOWN_MEMBER, "member \"%.64s\" repeats \"%.64s\"",
                value->string, earlier->spelling);
    return decoder_point_at(in, value);
}

static const member *identify(const member *table, const char *name, unsigned *rank) {
    *rank = 0;
    const member *line = table_find(table, name, rank);
    const char *usual = line ? NULL : usual_spelling(table, name);
    return usual ? identify(table, usual, rank) : line;
}

/* The same among `others`, and then among those of the table's groups. Adds to `rank`. */
static const member *identify_other(const member *table, const member *others, const char *name,
                                    unsigned *rank) {
    for (const member *line = others; line && line->type; line++, ++*rank) {
        if (name_is_spelling_of(name, line->name.bytes)) {
            return line;
        }
    }
    const member *found = NULL;
    for (const member *line = table; line->type && !found; line++) {
        if (!line->name.bytes) {
            found = identify_other(line->type->members, line->type->other_members, name, rank);
        }
    }
    return found;
}

/* Keeps them in the order of their ranks. Returns the one that it would repeat, or NULL. */
static inline sent_member *insert(members *found, sent_member added) {
    sent_member *end = found->sent + found->count;
    sent_member *place = end;
    while (place != found->sent && place[-1].rank > added.rank) {
        place--;
    }
    if (place != found->sent && place[-1].rank == added.rank) {
        return &place[-1];
    }
    assert(found->count < MEMBERS_MAX);
    for (; end != place; end--) {
        *end = end[-1];
    }
    *place = added;
    found->count++;
    return NULL;
}

static inline bool match(decoder *in, const cJSON *object, const member *table,
                         const member *others, bool of_columns, members *found) {
    members_start(found, origin_of(object), &in->source, in->memory, in->error);
    if (!json_stands_for_object(object)) {
        return decoder_expected(in, object, "an object");
    }
    for (const cJSON *value = object->child; value; value = value->next) {
        sent_member sent = {.spelling = value->string,
                            .value = origin_of(value),
                            .is_null = value->type == cJSON_NULL};
        sent.line = identify(table, value->string, &sent.rank);
        if (!sent.line) {
            sent.rank = RANK_OF_OTHERS;
            sent.line = identify_other(table, others, value->string, &sent.rank);
        }
        if (!sent.line || (of_columns && sent.line->column == COLUMN_NEVER)) {
            return refuse_unknown(in, value, table, of_columns);
        }
        const sent_member *earlier = insert(found, sent);
        if (earlier) {
            return refuse_repeat(in, value, earlier);
        }
        if (sent.line->type->kind == VALUE_COLUMNS && !sent.is_null) {
            found->each = sent.value;
        }
    }
    return true;
}

bool match_members(decoder *in, const cJSON *object, const member *table, const member *others,
                   members *found) {
    return match(in, object, table, others, false, found);
}

bool match_columns(decoder *in, const cJSON *object, const member *table, members *found) {
    return match(in, object, table, NULL, true, found);
}

bool match_add_column(decoder *in, members *found, const sent_member *added) {
    sent_member *outside = insert(found, *added);
    if (outside && !outside->is_null) {
        problem_set(in->error, PROBLEM_UNKNOWN_MEMBER,
                    "\"%.64s\" is given both as a column and for all rows", added->spelling);
        return decoder_point_at(in, node_at(added->value));
    }
    if (outside) {
        *outside = *added;
    }
    return true;
}

const cJSON *match_tag(decoder *in, const cJSON *object, const char *tag) {
    if (!json_stands_for_object(object)) {
        decoder_expected(in, object, "an object");
        return NULL;
    }
    for (const cJSON *value = object->child; value; value = value->next) {
        if (name_is_spelling_of(value->string, tag) && value->type != cJSON_NULL) {
            return value;
        }
    }
    members none;
    members_start(&none, origin_of(object), &in->source, in->memory, in->error);
    members_require(&none, NAMES(tag));
    match_point_at_fault(in, &none);
    return NULL;
}

bool match_point_at_fault(decoder *in, const members *found) {
    if (found->fault) {
        decoder_point_at(in, node_at(found->fault));
    }
    if (found->missing) {
        json_pointer_add_name(in->error, found->missing);
    }
    return false;
}
