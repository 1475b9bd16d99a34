#include "proto/run/mover.h"

#include "proto/schema/box.h"
#include "proto/schema/members.h"

/* Thickness is the one rule of a valid mover that the types of its members do not see to. */
static bool check_thickness(const void *value, problem *error) {
    const aabb_mover *mover = value;
    if (aabb_mover_is_valid(mover)) {
        return true;
    }
    aabb_vec size = aabb_box_size(mover->box);
    return problem_set(error, PROBLEM_BAD_VALUE,
                       "the mover is %g by %g by %g, but must be thicker than twice its skin of %g "
                       "on every axis; to move a point, use segment",
                       size.x, size.y, size.z, mover->skin);
}

static bool box_or_id_rule(members *in, void *value) {
    (void)value;
    return members_choose(in, NAMES("id", "box"), NULL);
}

static const value_type box_or_id_group = {
    .members = MEMBERS(
        {OPTIONAL("box", sent_mover, mover.box, box_input_type), .column = COLUMN_OF_VALUES},
        {OPTIONAL("id", sent_mover, id, id_reference_type), .column = COLUMN_OF_VALUES}),
    .rule = box_or_id_rule,
};

#define SKIN_LINE                                                                                  \
    OPTIONAL("skin", sent_mover, mover.skin, distance_type),                                       \
        .doc = "The overlap that does not block. Default 1e-4."

static const member mover_members[] = {
    {INCLUDE(box_or_id_group)},
    {REQUIRED("by", sent_mover, mover.by, vector_input_type), .column = COLUMN_OF_VALUES},
    {SKIN_LINE},
    {0},
};

static bool mover_rule(members *in, void *value) {
    const sent_mover *sent = value;
    return !members_given(in, "box") ||
           members_check_value(in, "box", &sent->mover, check_thickness);
}

const value_type mover_group = {
    .bytes = sizeof(sent_mover),
    .members = mover_members,
    .rule = mover_rule,
    .name = "Mover",
    .doc = "The mover is a `box`, or the `id` of one in the set.",
};

const value_type still_mover_group = {
    .bytes = sizeof(sent_mover),
    .members = MEMBERS({INCLUDE(box_or_id_group)}, {SKIN_LINE}),
    .rule = mover_rule,
};

bool mover_check_apply(members *in, bool apply, op *request) {
    if (apply && !members_given(in, "id")) {
        return members_refuse(in, "apply",
                              "apply moves a box of the set, so give its id in place of box");
    }
    request->effects = apply ? OP_STORES : OP_READS;
    return true;
}

bool mover_locate(runner *run, const sent_mover *sent, aabb_mover *mover) {
    *mover = sent->mover;
    if (!sent->id.origin) {
        return true;
    }
    mover->self = runner_find(run, &sent->id);
    if (!mover->self) {
        return false;
    }
    mover->box = runner_box(run, mover->self);
    return check_thickness(mover, run->error) || runner_point_at(run, sent->id.origin);
}
