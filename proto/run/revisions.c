#include "proto/run/revisions.h"

#include "proto/base/limits.h"

const value_type min_revision_type = {
    .kind = VALUE_INTEGER,
    .most = LIMIT_WHOLE,
    .name = "MinRevision",
    .doc = "Wait up to 5 s for this daemon to have that revision, or fail with `unavailable`.",
    .forms = FORMS(&revision_type),
};

static const value_type revision_ref_type = {
    .kind = VALUE_INTEGER,
    .bytes = sizeof(revision_ref),
    .most = LIMIT_WHOLE,
    .origin_offset = offsetof(revision_ref, origin),
    .forms = FORMS(&revision_type),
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

static const member since_members[] = {
    {OPTIONAL("since", op, since, revision_ref_type), .tags = TAG_PAST,
     .doc = "Reply with the changes since this kept revision. Not with `limit`, nor with any "
            "`after`, `result` or `also`."},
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
