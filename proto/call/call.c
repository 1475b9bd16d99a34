#include "proto/call/call.h"

#include "proto/json/pointer.h"
#include "proto/ops/op.h"
#include "proto/values/item.h"

struct call {
    op whole;
};

call *call_decode(const op_kind *kind, aabb_text body, arena *memory, problem *error) {
    decoder in;
    if (!decoder_open(&in, body, memory, error)) {
        return NULL;
    }
    members found;
    call *request = decoder_alloc(&in, sizeof *request);
    bool decoded = request && members_decode(&in, in.root, kind->members & ~WITH(EXPECT), &found) &&
                   op_decode(&in, kind, &found, &request->whole);
    decoder_close(&in);
    return decoded ? request : NULL;
}

bool call_refuse_members(aabb_text body, arena *memory, problem *error) {
    decoder in;
    if (!decoder_open(&in, body, memory, error)) {
        return false;
    }
    members found;
    bool bare = cJSON_IsNull(in.root) || members_decode(&in, in.root, 0, &found);
    decoder_close(&in);
    return bare;
}

bool call_writes(const call *request) {
    return request->whole.effects != OP_READS;
}

bool call_only_deletes(const call *request) {
    return request->whole.effects == OP_DELETES;
}

op_cost call_cost(const call *request) {
    return request->whole.kind->cost;
}

uint64_t call_min_revision(const call *request) {
    return (uint64_t)request->whole.min_revision;
}

void call_scratch_free(call_scratch *scratch) {
    aabb_hits_free(&scratch->hits);
    arena_free(&scratch->memory);
}

bool call_run(const call *request, const call_world *world, buffer *out, problem *error) {
    const op *whole = &request->whole;
    runner run = {.world = world, .out = out, .reply_start = out->length, .error = error};
    buffer_append(out, TEXT("{\"revision\":"));
    buffer_append_uint(out, whole->at.source ? (uint64_t)whole->at.revision : world->revision);
    if (!op_run(&run, whole)) {
        if (run.culprit) {
            json_pointer_add_path(error, whole->source, run.culprit);
        }
        return false;
    }
    buffer_append_char(out, '}');
    return runner_spend(&run, 0);
}

/* The routes of one item. Their kinds are in no table, and their arguments are a sent_item. */

static bool item_get_run(runner *run, const void *arguments) {
    const sent_item *named = arguments;
    const aabb_entry *entry = runner_find(run, &(reference){.name = named->item.id});
    if (!entry) {
        return false;
    }
    const aabb_item item = aabb_entry_item(entry);
    item_write_members(run->out, &item);
    return true;
}

static bool item_put_run(runner *run, const void *arguments) {
    const aabb_item item = sent_item_at(arguments, run->world->now_ms);
    item_write_members(run->out, &item);
    return runner_check(run, aabb_draft_put(run->world->draft, &item));
}

static bool item_delete_run(runner *run, const void *arguments) {
    const sent_item *named = arguments;
    runner_write_count(run, 1);
    return runner_find(run, &(reference){.name = named->item.id}) &&
           runner_check(run, aabb_draft_delete(run->world->draft, named->item.id));
}

/* The item has the id, and whatever the decoder's body says if it has one. */
static call *decode_item_call(decoder *in, const op_kind *kind, aabb_text id) {
    call *request = decoder_alloc(in, sizeof *request);
    if (!request) {
        return NULL;
    }
    request->whole = (op){.kind = kind, .source = in->root, .effects = kind->effect};
    sent_item *sent = op_new_arguments(in, &request->whole, sizeof *sent);
    bool decoded = sent && decoder_copy(in, id, &sent->item.id) &&
                   (!in->root || decode_item(in, in->root, sent));
    return decoded ? request : NULL;
}

call *call_decode_item_put(aabb_text id, aabb_text body, arena *memory, problem *error) {
    static const op_kind kind = {.run = item_put_run, .effect = OP_STORES};
    decoder in;
    if (!decoder_open(&in, body, memory, error)) {
        return NULL;
    }
    call *request = decode_item_call(&in, &kind, id);
    decoder_close(&in);
    return request;
}

call *call_decode_item_get(aabb_text id, arena *memory, problem *error) {
    static const op_kind kind = {.run = item_get_run, .effect = OP_READS};
    return decode_item_call(&(decoder){.memory = memory, .error = error}, &kind, id);
}

call *call_decode_item_delete(aabb_text id, arena *memory, problem *error) {
    static const op_kind kind = {.run = item_delete_run, .effect = OP_DELETES};
    return decode_item_call(&(decoder){.memory = memory, .error = error}, &kind, id);
}
