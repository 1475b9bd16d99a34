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

static void list_names(const member *table, name_list *names) {
    for (const member *line = table; line->type; line++) {
        if (line->name.bytes) {
            name_list_add(names, line->name.bytes);
        } else {
            list_names(line->type->members, names);
        }
    }
}

static bool refuse_unknown(decoder *in, const cJSON *value, const member *table) {
    name_list known = {{0}};
    list_names(table, &known);
    problem_set(in->error, PROBLEM_UNKNOWN_MEMBER, "unknown member \"%.64s\"; allowed here: %s",
                value->string, known.text[0] ? known.text : "none");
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

bool match_members(decoder *in, const cJSON *object, const member *table, members *found) {
    members_start(found, origin_of(object), in->memory, in->error);
    if (object->type != cJSON_Object) {
        return decoder_expected(in, object, "an object");
    }
    for (const cJSON *value = object->child; value; value = value->next) {
        unsigned rank;
        const member *line = identify(table, value->string, &rank);
        if (!line) {
            return refuse_unknown(in, value, table);
        }
        assert(found->count <= MEMBERS_MAX);
        sent_member *place = &found->sent[found->count++];
        for (; place != found->sent && place[-1].rank >= rank; place--) {
            if (place[-1].rank == rank) {
                return refuse_repeat(in, value, &place[-1]);
            }
            *place = place[-1];
        }
        *place =
            (sent_member){line, value->string, origin_of(value), rank, value->type == cJSON_NULL};
    }
    return true;
}

const cJSON *match_tag(decoder *in, const cJSON *object, const char *tag) {
    if (object->type != cJSON_Object) {
        decoder_expected(in, object, "an object");
        return NULL;
    }
    for (const cJSON *value = object->child; value; value = value->next) {
        if (name_is_spelling_of(value->string, tag) && value->type != cJSON_NULL) {
            return value;
        }
    }
    members none;
    members_start(&none, origin_of(object), in->memory, in->error);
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
