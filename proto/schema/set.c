#include "proto/schema/set.h"

#include "proto/base/limits.h"
#include "proto/schema/box.h"
#include "proto/schema/members.h"
#include "proto/schema/scalars.h"

static const value_type history_type = {
    .kind = VALUE_INTEGER,
    .least = 0,
    .most = LIMIT_HISTORY,
    .excess = PROBLEM_TOO_LARGE,
};

static const member option_members[] = {
    {OPTIONAL("durable", sent_set_options, durable, boolean_type),
     .doc = "Whether its boxes are stored. Default true; fixed at creation."},
    {OPTIONAL("history", sent_set_options, history, history_type),
     .doc = "How many past revisions to keep. Default 0."},
    {0},
};

static bool options_rule(members *in, void *value) {
    sent_set_options *options = value;
    options->has_durable = members_given(in, "durable");
    options->has_history = members_given(in, "history");
    return true;
}

const value_type sent_set_options_type = {
    .bytes = sizeof(sent_set_options),
    .members = option_members,
    .rule = options_rule,
    .name = "SetOptions",
    .doc = "Options that are left out keep their values.",
};

static const value_type integer_type = {.kind = VALUE_INTEGER};

static const member info_members[] = {
    {REQUIRED("name", set_info, name, set_name_type)},
    {REQUIRED("count", set_info, count, count_type)},
    {REQUIRED("bounds", set_info, bounds, box_or_null_type)},
    {REQUIRED("revision", set_info, revision, revision_type)},
    {REQUIRED("durable", set_info, durable, boolean_type)},
    {REQUIRED("history", set_info, history, integer_type)},
    {0},
};

const value_type set_info_type = {
    .bytes = sizeof(set_info),
    .members = info_members,
    .name = "SetInfo",
};
