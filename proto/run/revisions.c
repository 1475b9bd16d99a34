#include "proto/run/revisions.h"

#include "proto/base/limits.h"

const value_type min_revision_type = {
    .kind = VALUE_REVISION,
    .most = LIMIT_WHOLE,
    .name = "MinRevision",
    .doc = "Wait up to 5 s for this daemon to have that revision, or fail with `unavailable`.",
    .forms = FORMS(&revision_input_type),
};

const value_type revision_ref_type = {
    .kind = VALUE_REVISION,
    .bytes = sizeof(revision_ref),
    .most = LIMIT_WHOLE,
    .origin_offset = offsetof(revision_ref, origin),
    .forms = FORMS(&revision_input_type),
};

static const member read_members[] = {
    {OPTIONAL("at", op, at, revision_ref_type), .tags = TAG_PAST, .column = COLUMN_WITH_NULLS,
     .doc = "Answer as of this kept revision."},
    {OPTIONAL("min_revision", op, min_revision, min_revision_type)},
    {0},
};

const value_type read_options_group = {
    .bytes = sizeof(op),
    .members = read_members,
    .name = "ReadOptions",
};

static const value_type time_type = {
    .kind = VALUE_NUMBER,
    .bytes = sizeof(sent_number),
    .expected = "a number",
    .origin_offset = offsetof(sent_number, origin),
    .forms = FORMS(&number_type),
};

static const value_type jump_type = {
    .kind = VALUE_NUMBER,
    .bytes = sizeof(sent_number),
    .most = INFINITY,
    .expected = "a number that is not negative",
    .origin_offset = offsetof(sent_number, origin),
    .forms = FORMS(&distance_type),
};

static const member time_members[] = {
    {OPTIONAL("at_time_ms", op, at_time_ms, time_type), .tags = TAG_PAST,
     .column = COLUMN_WITH_NULLS,
     .doc = "Answer as of this time on the set's manual clock, with boxes interpolated between two "
            "ticks. Not with `at` or `since`."},
    {OPTIONAL("max_jump", op, max_jump, jump_type), .tags = TAG_PAST,
     .doc = "With `at_time_ms`: a box whose center went further between the ticks stays at its "
            "earlier place."},
    {0},
};

static bool time_rule(members *in, void *value) {
    (void)value;
    if (members_given(in, "at_time_ms")) {
        return members_forbid(in, NAMES("at", "since"), "at_time_ms");
    }
    return !members_given(in, "max_jump") || members_named(in, "at_time_ms") ||
           members_refuse(in, "max_jump", "max_jump is for a read with at_time_ms");
}

const value_type time_options_group = {
    .bytes = sizeof(op),
    .members = time_members,
    .rule = time_rule,
    .is_optional = true,
    .name = "TimeOptions",
};

static const member since_members[] = {
    {OPTIONAL("since", op, since, revision_ref_type), .tags = TAG_PAST,
     .doc = "Reply with the changes since this kept revision. Not with `limit`, nor with any "
            "`after`, `result`, `also`, `visible` or `at_time_ms`."},
    {0},
};

static bool since_rule(members *in, void *value) {
    const op *read = value;
    if (!read->since.origin) {
        return true;
    }
    if (read->at.origin && read->since.revision > read->at.revision) {
        return members_refuse(in, "since", "\"since\" must be no later than \"at\"");
    }
    return members_forbid_tagged(in, TAG_CUTS, "since, whose lists are always whole");
}

const value_type since_group = {.bytes = sizeof(op), .members = since_members, .rule = since_rule};
