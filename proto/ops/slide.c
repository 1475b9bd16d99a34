#include "proto/run/mover.h"
#include "proto/run/op.h"
#include "proto/run/scope.h"
#include "proto/schema/box.h"

typedef struct slide_request {
    op op;
    sent_mover who;
    aabb_vec step;
    bool apply;
    scope_options scope;
    const origin *by; /* at fault if the slide ends out of range */
} slide_request;

static const member request_members[] = {
    {GROUP(slide_request, who, mover_group)},
    {OPTIONAL("step", slide_request, step, vector_input_type),
     .doc = "The highest ledge to climb, pointing up along one axis."},
    {OPTIONAL("apply", slide_request, apply, boolean_type),
     .doc = "Store the new box under `id`. Without it, this is a read."},
    {GROUP(slide_request, scope, scope_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    slide_request *request = value;
    if (!aabb_step_is_valid(request->step)) {
        return members_refuse(in, "step",
                              "step must lie on one axis, pointing up, such as [0,0.5,0]");
    }
    if (request->apply && !request->who.id.origin) {
        return members_refuse(in, "apply",
                              "apply moves a box of the set, so give its id in place of box");
    }
    request->by = members_given(in, "by");
    request->op.effects = request->apply ? OP_STORES : OP_READS;
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(slide_request),
    .members = request_members,
    .defaults = &(const slide_request){.who = SENT_MOVER_DEFAULTS},
    .rule = request_rule,
    .name = "SlideRequest",
};

enum {
    CONTACT_HAS_SET = 1 << 0
};

typedef struct contact {
    unsigned present;
    aabb_text id, set;
    aabb_vec normal;
} contact;

static const member contact_members[] = {
    {REQUIRED("id", contact, id, id_type)},
    {OPTIONAL("set", contact, set, set_name_type), .when = CONTACT_HAS_SET},
    {REQUIRED("normal", contact, normal, vector_type)},
    {0},
};

static const value_type contact_type = {
    .bytes = sizeof(contact),
    .members = contact_members,
    .name = "Contact",
};

static const value_type contacts_type = {.kind = VALUE_ARRAY, .element = &contact_type};

typedef struct slide_reply {
    aabb_box box;
    array contacts;
} slide_reply;

static const member reply_members[] = {
    {REQUIRED("box", slide_reply, box, box_type)},
    {REQUIRED("contacts", slide_reply, contacts, contacts_type),
     .doc = "One for each axis that was dropped, in order."},
    {0},
};

static const value_type reply_type = {
    .bytes = sizeof(slide_reply),
    .members = reply_members,
    .name = "SlideReply",
};

static bool reply_slide(runner *run, const aabb_slide *slide, const open_scope *scope,
                        bool with_sets) {
    contact contacts[COUNT_OF(slide->stop)];
    for (size_t i = 0; i < slide->stop_count; i++) {
        const aabb_stop *stop = &slide->stop[i];
        contacts[i] = (contact){
            .present = with_sets ? CONTACT_HAS_SET : 0,
            .id = aabb_entry_id(stop->entry),
            .set = scope->names[stop->source],
            .normal = stop->normal,
        };
    }
    return op_reply(run, &(slide_reply){slide->box, {contacts, slide->stop_count}});
}

static bool run_row(runner *run, const void *argument) {
    const slide_request *request = argument;
    const aabb_text id = request->who.id.name;
    aabb_mover mover;
    open_scope scope;
    aabb_slide slide;
    if (!mover_locate(run, &request->who, &mover) || !scope_open(run, &request->scope, &scope) ||
        !runner_check(run, aabb_query_slide(&scope.core, &mover, request->step, &slide))) {
        return false;
    }
    if (!box_check_computed(slide.box, id, run->error)) {
        return runner_point_at(run, request->by);
    }
    /* The move replaces only the mover's entry, which is never a contact. */
    if (request->apply && !runner_check(run, aabb_draft_move(run->world->draft, id, slide.box))) {
        return false;
    }
    return reply_slide(run, &slide, &scope, request->scope.has_also) &&
           runner_spend(run, STEPS_TO_PRINT + (request->apply ? STEPS_TO_EDIT : 0));
}

const op_kind slide_op = {
    .name = "slide",
    .effects = OP_STORES,
    .request = &request_type,
    .reply = &reply_type,
    .run_row = run_row,
    .doc.summary = "Move a box along whatever blocks it",
    .doc.reply = "Where the move ends, and what it met.",
    .doc.examples = EXAMPLE("{'id':'player','by':[7,-1,0.5],'step':[0,0.5,0],'apply':true}",
                            "{'box':{'min':[3,0,0],'max':[4,2,1]},'contacts':[{'id':'floor','"
                            "normal':[0,1,0]},{'id':'crate','normal':[-1,0,0]}]}"),
};
