#include "proto/openapi/step_result.h"

#include "proto/openapi/schema.h"
#include "proto/ops/batch.h"
#include "proto/ops/list.h"
#include "proto/ops/pairs.h"
#include "proto/run/hit.h"
#include "proto/schema/box.h"

#include <assert.h>

static const value_type hit_or_pair_type = {
    .members = MEMBERS({INCLUDE(hit_type)}, {MAYBE("a", id_type)}, {MAYBE("b", id_type)}),
    .name = "HitOrPair",
    .doc = "A hit, or for `pairs` an `a`, a `b` and their `distance`.",
};

const value_type hits_or_pairs_type = {.kind = VALUE_SEQUENCE, .element = &hit_or_pair_type};

/* NULL if there is none. */
static const value_type *type_covering(const value_type *a, const value_type *b) {
    static const struct {
        const value_type *narrow, *wide;
    } widenings[] = {
        {&hits_type, &hits_or_pairs_type},
        {&pairs_type, &hits_or_pairs_type},
        {&box_type, &box_or_null_type},
    };
    if (a == b) {
        return a;
    }
    for (size_t i = 0; i < COUNT_OF(widenings); i++) {
        a = a == widenings[i].narrow ? widenings[i].wide : a;
        b = b == widenings[i].narrow ? widenings[i].wide : b;
    }
    return a == b ? a : NULL;
}

/* `table` is zeroed past its lines. */
static void add_line(api_writer *to, member table[SCHEMA_MEMBERS_MAX], const member *added) {
    member *line = table;
    while (line->type && !aabb_text_equals(line->name, added->name)) {
        line++;
    }
    assert(line + 1 < table + SCHEMA_MEMBERS_MAX);
    const value_type *covering = line->type ? type_covering(line->type, added->type) : added->type;
    if (covering) {
        *line = (member){.type = covering, .name = added->name};
    } else {
        problem_set(to->error, PROBLEM_BAD_VALUE, "two replies give \"%s\" different types",
                    added->name.bytes);
    }
}

static void add_lines(api_writer *to, member table[SCHEMA_MEMBERS_MAX], const member *lines) {
    for (const member *line = lines; line && line->type; line++) {
        if (line->name.bytes) {
            add_line(to, table, line);
        } else {
            add_lines(to, table, line->type->members);
        }
    }
}

void step_result_write(api_writer *to) {
    member table[SCHEMA_MEMBERS_MAX] = {{0}};
    for (size_t i = 0; i < OP_COUNT; i++) {
        add_lines(to, table, op_list[i]->reply->members);
        add_lines(to, table, op_list[i]->reply->rows_members);
    }
    add_lines(to, table, op_failure_type.members);
    value_type merged = step_result_type;
    merged.members = table;
    schema_write_component(to, (component){.name = merged.name, .type = &merged});
}
