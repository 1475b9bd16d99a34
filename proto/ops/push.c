#include "proto/run/op.h"
#include "proto/run/scope.h"
#include "proto/schema/box.h"

#include <aabb/push.h>

typedef struct push_request {
    op op;
    reference id;
    array ids;      /* of reference, sorted and unique; also for a lone `id` */
    aabb_push push; /* without its pushers and their source */
    scope_options scope;
    const origin *by; /* at fault if a box ends out of range */
} push_request;

static bool pushers_rule(members *in, void *value) {
    push_request *request = value;
    if (!members_choose(in, NAMES("id", "ids"), NULL)) {
        return false;
    }
    if (request->id.origin) {
        request->ids = (array){&request->id, 1};
    }
    array_sort_unique(&request->ids, sizeof(reference));
    return request->ids.count > 0 || members_refuse(in, "ids", "there must be at least one id");
}

static const value_type pushers_group = {
    .members = MEMBERS(
        {OPTIONAL("id", push_request, id, id_reference_type)},
        {OPTIONAL("ids", push_request, ids, id_references_type), .doc = "Boxes that move as one."}),
    .rule = pushers_rule,
};

static const member request_members[] = {
    {INCLUDE(pushers_group)},
    {REQUIRED("by", push_request, push.by, vector_input_type)},
    {REQUIRED("pushes", push_request, push.pushes, layers_type),
     .doc = "The layers of the boxes, in this set, that it carries and shoves."},
    {OPTIONAL("up", push_request, push.up, axis_vector_type),
     .doc = "Points up. Without it, nothing is carried."},
    {OPTIONAL("skin", push_request, push.skin, distance_type),
     .doc = "The overlap that does not block or crush. Default 1e-4."},
    {GROUP(push_request, scope, scope_group)},
    {0},
};

static bool request_rule(members *in, void *value) {
    push_request *request = value;
    request->by = members_given(in, "by");
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(push_request),
    .members = request_members,
    .defaults = &(const push_request){.push.skin = AABB_DEFAULT_SKIN},
    .rule = request_rule,
    .name = "PushRequest",
    .doc = "The pusher is `id`, or else `ids`. The options that choose boxes say what may block "
           "the pushed boxes.",
};

typedef struct pushed_result {
    aabb_text id;
    aabb_box box;
    bool crushed;
} pushed_result;

static const value_type pushed_type = {
    .bytes = sizeof(pushed_result),
    .members = MEMBERS({REQUIRED("id", pushed_result, id, id_type)},
                       {REQUIRED("box", pushed_result, box, box_type)},
                       {REQUIRED("crushed", pushed_result, crushed, boolean_type)}),
    .name = "PushedBox",
};

static const value_type pushed_list_type = {.kind = VALUE_SEQUENCE, .element = &pushed_type};

typedef struct push_reply {
    aabb_box box;
    sequence pushed;
} push_reply;

static const value_type reply_type = {
    .bytes = sizeof(push_reply),
    .members = MEMBERS({REQUIRED("box", push_reply, box, box_type),
                        .doc = "Where the pusher ends; for `ids`, their hull."},
                       {REQUIRED("pushed", push_reply, pushed, pushed_list_type),
                        .doc = "By id, each box that was carried or shoved, or is crushed."}),
    .name = "PushReply",
};

typedef struct running_push {
    runner *run;
    const push_request *request;
    const aabb_entry **pushers; /* one for each of `ids` */
    aabb_box hull;              /* of where they end */
    aabb_pushed pushed;
} running_push;

static aabb_box end_of(const running_push *self, const aabb_entry *pusher) {
    return aabb_box_translate(aabb_entry_box(pusher), self->request->push.by);
}

static bool find_pushers(running_push *self) {
    const push_request *request = self->request;
    const reference *ids = request->ids.elements;
    for (size_t i = 0; i < request->ids.count; i++) {
        self->pushers[i] = runner_find(self->run, &ids[i]);
        if (!self->pushers[i]) {
            return false;
        }
        const aabb_box end = end_of(self, self->pushers[i]);
        self->hull = aabb_box_include(self->hull, end);
        if (!runner_check_box(self->run, end, ids[i].name, request->by) ||
            !runner_spend(self->run, STEPS_TO_LOOK_UP)) {
            return false;
        }
    }
    return true;
}

static bool find_pushed(running_push *self) {
    runner *run = self->run;
    open_scope scope;
    if (!scope_open(run, &self->request->scope, &scope)) {
        return false;
    }
    aabb_push push = self->request->push;
    push.pushers = self->pushers;
    push.pusher_count = self->request->ids.count;
    push.source = scope.own;
    bool is_sound = runner_check(run, aabb_query_push(&scope.core, &push, &self->pushed));
    for (size_t i = 0; is_sound && i < self->pushed.count; i++) {
        const aabb_pushed_box *each = &self->pushed.box[i];
        is_sound = runner_check_box(run, each->box, aabb_entry_id(each->entry), self->request->by);
    }
    return is_sound;
}

static bool produce_pushed(const void *source, value_sink *elements) {
    const running_push *self = source;
    bool any_is_crushed = false;
    for (size_t i = 0; i < self->pushed.count; i++) {
        const aabb_pushed_box *each = &self->pushed.box[i];
        const pushed_result result = {aabb_entry_id(each->entry), each->box, each->is_crushed};
        if (!runner_put(self->run, elements, &pushed_type, &result)) {
            return false;
        }
        any_is_crushed |= each->is_crushed;
    }
    op_note_found(self->run, any_is_crushed);
    return true;
}

static bool store_all(const running_push *self) {
    bool stored = true;
    for (size_t i = 0; stored && i < self->request->ids.count; i++) {
        const aabb_entry *pusher = self->pushers[i];
        stored = runner_move(self->run, aabb_entry_id(pusher), end_of(self, pusher));
    }
    for (size_t i = 0; stored && i < self->pushed.count; i++) {
        const aabb_pushed_box *each = &self->pushed.box[i];
        stored = !each->is_moved || runner_move(self->run, aabb_entry_id(each->entry), each->box);
    }
    return stored;
}

/* The reply borrows the ids of entries that the moves replace, so it comes first. */
static bool run_request(runner *run, const void *argument) {
    const push_request *request = argument;
    arena *memory = &run->world->scratch->memory;
    running_push self = {
        .run = run,
        .request = request,
        .pushers = arena_alloc(memory, request->ids.count * sizeof(aabb_entry *)),
        .hull = aabb_box_empty(),
    };
    if (!self.pushers) {
        return problem_no_memory(run->error);
    }
    const bool is_done = find_pushers(&self) && find_pushed(&self) &&
                         op_reply(run, &(push_reply){self.hull, {produce_pushed, &self}}) &&
                         store_all(&self);
    aabb_pushed_free(&self.pushed);
    arena_reset(memory);
    return is_done;
}

const op_kind push_op = {
    .name = "push",
    .effects = OP_STORES,
    .takes_expect = true,
    .sought = "crushed box",
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Move a lift or a door, with the boxes that it carries and shoves",
    .doc.description = "The pusher moves whatever is in the way. In a batch, `expect` asks whether "
                       "any box is crushed.",
    .doc.reply = "Where the pusher and the pushed boxes end.",
    .doc.examples = EXAMPLE("{'id':'crate','by':[-4,0,0],'pushes':2,'up':[0,1,0]}",
                            "{'box':{'min':[0,0,-1],'max':[2,2,1]},'pushed':[{'id':'player',"
                            "'box':{'min':[-1,0,-0.5],'max':[0,2,0.5]},'crushed':false}]}"),
};
