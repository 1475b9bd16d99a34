#include "proto/schema/set.h"

#include "proto/base/limits.h"
#include "proto/schema/box.h"
#include "proto/schema/members.h"
#include "proto/schema/scalars.h"

const value_type set_time_type = {
    .kind = VALUE_NUMBER,
    .least = 0,
    .most = LIMIT_WHOLE, /* no double lies between this and 2^53 */
    .expected = "a number from 0 and below 2^53",
    .name = "Time",
    .doc = "Milliseconds on a set's manual clock.",
};

static const value_type history_type = {
    .kind = VALUE_INTEGER,
    .least = 0,
    .most = LIMIT_HISTORY,
    .excess = PROBLEM_TOO_LARGE,
};

enum {
    LEAST_CHECKPOINT_MS = 100
};

static const value_type checkpoint_type = {.kind = VALUE_INTEGER, .least = 0, .most = INT32_MAX};

static const char *const clocks[] = {[SET_CLOCK_WALL] = "wall", [SET_CLOCK_MANUAL] = "manual"};
static const value_type clock_type = {.kind = VALUE_WORD, WORDS(clocks)};

static const member option_members[] = {
    {OPTIONAL("durable", sent_set_options, durable, boolean_type),
     .doc = "Whether its boxes are stored. Default true; fixed at creation."},
    {OPTIONAL("history", sent_set_options, history, history_type),
     .doc = "How many past revisions to keep. Default 0."},
    {OPTIONAL("checkpoint_ms", sent_set_options, checkpoint_ms, checkpoint_type),
     .doc = "For a set that is not durable: how often its boxes are saved, from 100. Default 0, "
            "for never."},
    {OPTIONAL("clock", sent_set_options, clock, clock_type),
     .doc = "What its deadlines go by: `manual` is the `time_ms` of its batches. Default `wall`; "
            "fixed at creation."},
    {0},
};

static bool options_rule(members *in, void *value) {
    sent_set_options *options = value;
    options->has_durable = members_given(in, "durable");
    options->has_history = members_given(in, "history");
    options->has_checkpoint = members_given(in, "checkpoint_ms");
    options->has_clock = members_given(in, "clock");
    if (options->checkpoint_ms > 0 && options->checkpoint_ms < LEAST_CHECKPOINT_MS) {
        return members_refuse(in, "checkpoint_ms", "checkpoint_ms must be 0, or at least 100");
    }
    if (options->checkpoint_ms > 0 && options->durable) {
        return members_refuse(in, "checkpoint_ms",
                              "checkpoint_ms is for a set with \"durable\":false; a durable set "
                              "stores every write");
    }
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
    {OPTIONAL("checkpoint_ms", set_info, checkpoint_ms, integer_type),
     .when = SET_INFO_HAS_CHECKPOINT, .doc = "Left out if it is 0."},
    {OPTIONAL("clock", set_info, clock, clock_type), .when = SET_INFO_HAS_CLOCK,
     .doc = "Left out for the wall clock, and so is `time_ms`."},
    {OPTIONAL("time_ms", set_info, time_ms, set_time_type), .when = SET_INFO_HAS_CLOCK},
    {0},
};

const value_type set_info_type = {
    .bytes = sizeof(set_info),
    .members = info_members,
    .name = "SetInfo",
};
