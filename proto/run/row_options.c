#include "proto/run/row_options.h"

#include "proto/run/revisions.h"

static const value_type each_type = {
    .kind = VALUE_COLUMNS,
    .doc = "Equally long columns, in place of those members. The op runs once for each row.",
};

static const member rows_members[] = {
    {OPTIONAL("each", op, each, each_type), .tags = TAG_CUTS},
    {OPTIONAL("skip_failed", op, skip_failed, boolean_type), .tags = TAG_CUTS,
     .doc = "With `each`: a row that fails as it runs is listed in `failed`, and the rest go on."},
    {0},
};

static bool rows_rule(members *in, void *value) {
    const op *request = value;
    return !request->skip_failed || request->each ||
           members_refuse(in, "skip_failed", "skip_failed is for the rows of \"each\"");
}

const value_type rows_group = {.members = rows_members, .rule = rows_rule, .is_optional = true};

bool rows_choose(members *in, const char *list) {
    if (members_given(in, "each")) {
        return members_forbid(in, NAMES(list), "each");
    }
    for (const sent_member *sent = in->sent; sent != in->sent + in->count; sent++) {
        if (sent->line->column != COLUMN_NEVER && !sent->is_null) {
            problem_set(
                in->error, PROBLEM_UNKNOWN_MEMBER,
                "unknown member \"%.64s\"; it belongs in an element of \"%s\", or with \"each\"",
                sent->spelling, list);
            return members_point_at(in, sent->line->name.bytes);
        }
    }
    return members_named(in, list) || members_require(in, NAMES(list));
}
