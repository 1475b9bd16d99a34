#include "proto/call/call.h"

#include "proto/json/decode.h"
#include "proto/json/encode.h"
#include "proto/ops/batch.h"
#include "proto/ops/list.h"
#include "proto/ops/one_item.h"
#include "proto/packed/frame.h"

#include <stdlib.h>

size_t op_kind_count(void) {
    return OP_COUNT + 1;
}

const op_kind *op_kind_at(size_t index) {
    return index < OP_COUNT ? op_list[index] : &batch_op;
}

size_t op_kind_index(const op_kind *kind) {
    size_t index = 0;
    while (index < OP_COUNT && op_list[index] != kind) {
        index++;
    }
    return index;
}

const char *op_kind_name(const op_kind *kind) {
    return kind->name;
}

bool op_kind_only_deletes(const op_kind *kind) {
    return kind->effects == OP_DELETES;
}

const op_kind *op_kind_named(aabb_text name) {
    for (size_t i = 0; name.length > 0 && i < op_kind_count(); i++) {
        const op_kind *kind = op_kind_at(i);
        if (name.bytes[0] == kind->name[0] && aabb_text_equals(name, aabb_text_of(kind->name))) {
            return kind;
        }
    }
    return NULL;
}

struct call {
    op *request;
    const origin *body; /* NULL if there is none */
    other_set *other_sets;
    size_t other_set_count;
    size_t row_count;
};

static call *call_new(const op_kind *kind, arena *memory, problem *error) {
    call *made = arena_alloc(memory, sizeof *made);
    op *request = made ? op_new(kind, NULL, memory) : NULL;
    if (!request) {
        problem_no_memory(error);
        return NULL;
    }
    *made = (call){.request = request};
    return made;
}

static int compare_other_sets(const void *a, const void *b) {
    return aabb_text_compare(((const other_set *)a)->name, ((const other_set *)b)->name);
}

/* Sorts the sets and joins the repeats. Returns how many are left. */
static size_t join_other_sets(other_set *sets, size_t count) {
    qsort(sets, count, sizeof *sets, compare_other_sets);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && aabb_text_equals(sets[kept - 1].name, sets[i].name)) {
            sets[kept - 1].is_copied |= sets[i].is_copied;
        } else {
            sets[kept++] = sets[i];
        }
    }
    return kept;
}

static bool list_other_sets(call *self, aabb_text own_name, const set_mention *mentions,
                            arena *memory, problem *error) {
    size_t count = 0;
    for (const set_mention *each = mentions; each; each = each->next) {
        count++;
    }
    other_set *sets = arena_alloc(memory, count * sizeof *sets);
    if (!sets) {
        return problem_no_memory(error);
    }
    count = 0;
    for (const set_mention *each = mentions; each; each = each->next) {
        if (!aabb_text_equals(each->name, own_name)) {
            sets[count++] = (other_set){each->name, each->use == SET_USE_COPY};
        }
    }
    self->other_sets = sets;
    self->other_set_count = join_other_sets(sets, count);
    return true;
}

static call *decode(const op_kind *kind, aabb_text set, json_ops body, arena *memory,
                    problem *error) {
    call *made = call_new(kind, memory, error);
    if (!made) {
        return NULL;
    }
    body.op_depth = kind == &batch_op ? BATCH_STEP_DEPTH : 0;
    made->body = json_decode_ops(&body, kind->request, made->request, memory, error);
    made->row_count = body.row_count;
    bool is_made =
        made->body && (!body.sets || list_other_sets(made, set, body.sets, memory, error));
    return is_made ? made : NULL;
}

call *call_decode(const op_kind *kind, aabb_text set, aabb_text body, arena *memory,
                  problem *error) {
    return decode(kind, set, (json_ops){.text = body}, memory, error);
}

call *call_decode_packed(const op_kind *kind, aabb_text set, aabb_text body, arena *memory,
                         problem *error) {
    aabb_text json;
    aabb_text data;
    return packed_split(body, &json, &data, error)
               ? decode(kind, set, (json_ops){json, .data = &data}, memory, error)
               : NULL;
}

static call *item_call_new(const op_kind *kind, aabb_text id, arena *memory, problem *error) {
    call *made = call_new(kind, memory, error);
    if (made && !arena_copy_text(memory, id, &((item_request *)made->request)->id)) {
        problem_no_memory(error);
        return NULL;
    }
    return made;
}

call *call_decode_item_put(aabb_text id, aabb_text body, arena *memory, problem *error) {
    call *made = item_call_new(&put_item_op, id, memory, error);
    if (!made) {
        return NULL;
    }
    made->body = json_decode_body(body, put_item_op.request, made->request, memory, error);
    return made->body ? made : NULL;
}

call *call_decode_item_get(aabb_text id, arena *memory, problem *error) {
    return item_call_new(&get_item_op, id, memory, error);
}

call *call_decode_item_delete(aabb_text id, arena *memory, problem *error) {
    return item_call_new(&delete_item_op, id, memory, error);
}

bool call_refuse_members(aabb_text body, arena *memory, problem *error) {
    return json_decode_nothing(body, memory, error);
}

bool call_writes(const call *self) {
    return self->request->effects != OP_READS;
}

bool call_only_deletes(const call *self) {
    return self->request->effects == OP_DELETES;
}

op_cost call_cost(const call *self) {
    return self->request->kind->cost;
}

size_t call_op_count(const call *self) {
    return self->request->kind == &batch_op ? batch_step_count(self->request) : 1;
}

size_t call_row_count(const call *self) {
    return self->row_count;
}

uint64_t call_min_revision(const call *self) {
    return (uint64_t)self->request->min_revision;
}

const other_set *call_other_sets(const call *self, size_t *count) {
    *count = self->other_set_count;
    return self->other_sets;
}

bool call_run(const call *self, const call_world *world, buffer *out, problem *error) {
    const op *request = self->request;
    const bool is_packed = world->reply_form == BODY_PACKED;
    buffer data = {0};
    json_reply reply = json_reply_to(out, is_packed ? &data : NULL, world->reply_style,
                                     op_reply_revision(request, world), self->body);
    runner run = runner_start(world, &reply.sink, out, error);
    tick_cache ticks;
    ticks.count = 0;
    run.ticks = &ticks;
    if (is_packed) {
        run.data = &data;
        packed_begin(out);
    }
    bool answered = op_run(&run, &(op_steps){.step = &request, .end = 1});
    tick_cache_clear(&ticks);
    if (answered && is_packed) {
        packed_end(out, run.reply_start, buffer_text(&data));
        run.data = NULL;
        answered = runner_check_reply(&run, 0);
    }
    buffer_free(&data);
    if (!answered && run.fault.value) {
        json_point_at(error, self->body, run.fault);
    }
    return answered;
}
