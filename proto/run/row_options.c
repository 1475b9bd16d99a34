#include "proto/run/row_options.h"

#include "proto/run/revisions.h"

static bool skip_failed_rule(members *in, void *value) {
    const op *request = value;
    return !request->skip_failed || request->each ||
           members_refuse(in, "skip_failed", "skip_failed is for the rows of \"each\"");
}

const value_type skip_failed_group = {
    .members = MEMBERS({OPTIONAL("skip_failed", op, skip_failed, boolean_type), .tags = TAG_CUTS,
                        .doc = "With `each`: a row that fails as it runs is listed in `failed`, "
                               "and the rest go on."}),
    .rule = skip_failed_rule,
    .is_optional = true,
};

static const value_type each_type = {
    .kind = VALUE_COLUMNS,
    .doc = "Equally long columns, in place of those members. The op runs once for each row.",
};

const value_type rows_group = {
    .members = MEMBERS({OPTIONAL("each", op, each, each_type), .tags = TAG_CUTS},
                       {INCLUDE(skip_failed_group)}),
    .is_optional = true,
};

bool rows_choose(members *in, const char *list) {
    if (members_given(in, "each")) {
        return members_forbid(in, NAMES(list), "each");
    }
    return members_named(in, list) || members_require(in, NAMES(list));
}
