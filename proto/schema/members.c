#include "proto/schema/members.h"

#include "proto/base/name_list.h"

#include <assert.h>

bool members_read(members *in, const char *name, void *value) {
    const sent_member *sent = members_named(in, name);
    return !sent || sent->is_null ||
           in->source->read(in->source, sent->value, sent->line->type, value);
}

bool members_any_given(const members *in, const char *const *names) {
    while (*names && !members_given(in, *names)) {
        names++;
    }
    return *names != NULL;
}

bool members_point_at(members *in, const char *name) {
    const sent_member *sent = name ? members_named(in, name) : NULL;
    assert(sent || !name);
    in->fault = sent ? sent->value : in->object;
    return false;
}

bool members_refuse(members *in, const char *name, const char *detail) {
    problem_set(in->error, PROBLEM_BAD_VALUE, "%s", detail);
    return members_point_at(in, name);
}

static bool refuse_missing(members *in, const char *name) {
    if (members_named(in, name)) {
        problem_set(in->error, PROBLEM_MISSING_MEMBER, "\"%s\" is required and cannot be null",
                    name);
        return members_point_at(in, name);
    }
    problem_set(in->error, PROBLEM_MISSING_MEMBER, "\"%s\" is required", name);
    in->missing = name;
    return members_point_at(in, NULL);
}

bool members_require(members *in, const char *const *names) {
    while (*names && members_given(in, *names)) {
        names++;
    }
    return !*names || refuse_missing(in, *names);
}

bool members_check_presence(members *in, const member *line) {
    const char *name = line->name.bytes;
    return line->presence == PRESENCE_OPTIONAL ||
           (line->presence == PRESENCE_NULLABLE && members_named(in, name)) ||
           members_require(in, NAMES(name));
}

static bool refuse_choice(members *in, const char *const *names, bool too_many) {
    name_list list = {{0}};
    for (; *names; names++) {
        if (!too_many || members_given(in, *names)) {
            name_list_add(&list, *names);
        }
    }
    if (too_many) {
        problem_set(in->error, PROBLEM_BAD_VALUE, "only one of these may be given: %s", list.text);
    } else {
        problem_set(in->error, PROBLEM_MISSING_MEMBER, "one of these is required: %s", list.text);
    }
    return members_point_at(in, NULL);
}

bool members_choose(members *in, const char *const *names, int *chosen) {
    int count = 0;
    for (int i = 0; names[i]; i++) {
        if (members_given(in, names[i]) && count++ == 0 && chosen) {
            *chosen = i;
        }
    }
    return count == 1 || refuse_choice(in, names, count > 1);
}

static bool refuse_beside(members *in, const sent_member *sent, const char *rival) {
    problem_set(in->error, PROBLEM_BAD_VALUE, "\"%.64s\" does not go with %s", sent->spelling,
                rival);
    return members_point_at(in, sent->line->name.bytes);
}

bool members_forbid(members *in, const char *const *names, const char *rival) {
    for (; *names; names++) {
        if (members_given(in, *names)) {
            return refuse_beside(in, members_named(in, *names), rival);
        }
    }
    return true;
}

bool members_forbid_tagged(members *in, unsigned tags, const char *rival) {
    for (const sent_member *each = in->sent; each != in->sent + in->count; each++) {
        if (each->line->tags & tags && !each->is_null) {
            return refuse_beside(in, each, rival);
        }
    }
    return true;
}

bool members_check_value(members *in, const char *name, const void *part,
                         bool (*check)(const void *part, problem *error)) {
    input_column *cells = members_named(in, name)->column;
    if (!cells) {
        return check(part, in->error) || members_point_at(in, name);
    }
    const ptrdiff_t offset = (const char *)part - (const char *)in->columns->common;
    cells->check = (row_check){check, (size_t)offset};
    return true;
}
