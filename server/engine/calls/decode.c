#include "server/engine/calls/decode.h"

#include "proto/base/gzip.h"
#include "proto/base/wrong_format.h"
#include "proto/packed/frame.h"
#include "proto/packed/slice.h"
#include "server/base/budget.h"
#include "server/engine/task/stopwatch.h"

#include <inttypes.h>

enum {
    QUICK_BODY_BYTES = 32 * 1024,
    /* Decoding checks each number of each packed column. This many take under a millisecond. */
    QUICK_NUMBERS = 128 * 1024,
    LEAST_NUMBER_BYTES = 4,
    /* Up to this size, reading the clock would be much of the work. */
    UNTIMED_BODY_BYTES = 1024,
    /* Between checks of memory, and of whether the task is cancelled. */
    BULK_STEP_BYTES = 16 * 1024,
    GZIP_STEP_BYTES = 256, /* which can inflate to a thousand times more */
};

/* Columns may share their data, so a small body can stand for very many numbers. */
static bool may_have_many_numbers(const task *request) {
    aabb_text json;
    aabb_text data;
    problem ignored; /* decoding reports it */
    return request->body_form == BODY_PACKED &&
           packed_split(buffer_text(&request->body), &json, &data, &ignored) &&
           packed_slices_at_most(json) * (data.length / LEAST_NUMBER_BYTES) > QUICK_NUMBERS;
}

bool decode_is_quick(const task *request) {
    return request->body.length <= QUICK_BODY_BYTES && !request->gzip &&
           !route_is_bulk(&request->route) && !may_have_many_numbers(request);
}

static void mix_into_key(void *key, aabb_text text) {
    request_key_mix(key, text);
}

/* The key goes by the inflated body, since gzip gives other bytes each time that it is run. */
static bulk_reader *start_reader(const task_decoder *self, task *request) {
    bulk_reader *reader =
        bulk_reader_new(request->gzip, self->settings->max_bulk_bytes, store_clock_ms());
    if (reader) {
        bulk_reader_observe(reader, mix_into_key, &request->key);
    }
    return reader;
}

static bool feed_reader(const task_decoder *self, task *request) {
    if (!request->input.bulk) {
        request->input.bulk = start_reader(self, request);
    }
    if (!request->input.bulk || request->body.failed) {
        return problem_no_memory(&request->problem);
    }
    aabb_text rest = buffer_text(&request->body);
    request->cost.body_bytes += rest.length;
    request->body.length = 0;
    size_t step_bytes = request->gzip ? GZIP_STEP_BYTES : BULK_STEP_BYTES;
    while (task_check_wanted(request)) {
        aabb_text step = {rest.bytes, rest.length < step_bytes ? rest.length : step_bytes};
        if (step.length == 0) {
            return true;
        }
        self->reclaim->make_room(self->reclaim, NULL, bulk_reader_count(request->input.bulk));
        if (!bulk_reader_feed(request->input.bulk, step, &request->problem)) {
            return false;
        }
        rest = (aabb_text){rest.bytes + step.length, rest.length - step.length};
    }
    return false;
}

bool decode_bulk_piece(const task_decoder *self, const thread_state *thread, task *request) {
    assert(thread_role_is(THREAD_WORKER));
    stopwatch running = stopwatch_start(thread);
    budget_purpose before = budget_spend_on(BUDGET_GROWTH);
    uint64_t outer_bytes = budget_set_owner_bytes(request->input.loaded_bytes);
    bool fed = feed_reader(self, request);
    request->input.loaded_bytes = budget_set_owner_bytes(outer_bytes);
    budget_spend_on(before);
    request->cost.ran_ns += stopwatch_read_ns(running);
    return fed;
}

/* A producer that dies between two lines leaves a body that is sound, and only the count tells. */
static void finish_bulk_body(task *request) {
    size_t count = bulk_reader_count(request->input.bulk);
    request->input.load = bulk_reader_finish(request->input.bulk, &request->problem);
    if (request->input.load && request->count.is_given && request->count.items != count) {
        problem_set(&request->problem, PROBLEM_BAD_VALUE,
                    "Aabbd-Count is %" PRIu64 ", but the body's count of items is %zu%s",
                    request->count.items, count,
                    count < request->count.items ? "; it may have been cut short" : "");
    }
}

static bool inflate_body(const task_decoder *self, task *request) {
    buffer plain = {0};
    if (!gzip_inflate(buffer_text(&request->body), self->settings->max_body_bytes, &plain,
                      &request->problem)) {
        buffer_free(&plain);
        return false;
    }
    buffer_free(&request->body);
    request->body = plain;
    return true;
}

static void decode_for_route(task *request) {
    const route *to = &request->route;
    aabb_text body = buffer_text(&request->body);
    arena *memory = &request->input.memory;
    problem *error = &request->problem;
    switch (to->kind) {
    case ROUTE_OP:
        request->input.call = request->body_form == BODY_PACKED
                                  ? call_decode_packed(to->op, route_set(to), body, memory, error)
                                  : call_decode(to->op, route_set(to), body, memory, error);
        break;
    case ROUTE_WATCH:
        request->input.watch = watch_decode(body, memory, error);
        break;
    case ROUTE_GET_ITEM:
        request->input.call = call_decode_item_get(route_id(to), memory, error);
        break;
    case ROUTE_PUT_ITEM:
        request->input.call = call_decode_item_put(route_id(to), body, memory, error);
        break;
    case ROUTE_DELETE_ITEM:
        if (call_refuse_members(body, memory, error)) {
            request->input.call = call_decode_item_delete(route_id(to), memory, error);
        }
        break;
    case ROUTE_DELETE_SET:
        call_refuse_members(body, memory, error);
        break;
    case ROUTE_PUT_SET:
        set_options_decode(body, memory, &request->input.options, error);
        break;
    default:
        break;
    }
}

/* A large body may be a write's, so history makes way for it. Returns whether to try again. */
static bool found_more_memory(const task_decoder *self, task *request, int round) {
    if (request->problem.kind != PROBLEM_OUT_OF_MEMORY || decode_is_quick(request) ||
        request->caller.read_only || round == RECLAIM_ROUNDS) {
        return false;
    }
    arena_reset(&request->input.memory);
    if (!self->reclaim->free_some(self->reclaim, NULL, round)) {
        return false;
    }
    request->problem.kind = PROBLEM_NONE;
    return true;
}

static void decode_with_reclaim(const task_decoder *self, task *request) {
    int round = 0;
    while (request->gzip && request->body.length > 0 && !inflate_body(self, request)) {
        if (!found_more_memory(self, request, round++)) {
            return;
        }
    }
    do {
        decode_for_route(request);
    } while (found_more_memory(self, request, round++));
    if (task_failed(request) && request->body_form == BODY_JSON) {
        wrong_format_explain(buffer_text(&request->body), &request->problem);
    }
}

/* A read has no use for its key. A JSON body adds no form, like the stored keys of format 1. */
static void finish_fingerprint(task *request) {
    if (task_failed(request) || (request->input.call && !call_writes(request->input.call))) {
        return;
    }
    if (request->body_form == BODY_PACKED) {
        request_key_mix(&request->key, TEXT(PACKED_MEDIA_TYPE));
    }
    request_key_mix(&request->key, buffer_text(&request->body));
}

static void decode_body(const task_decoder *self, const thread_state *thread, task *request) {
    bool is_timed = request->body.length > UNTIMED_BODY_BYTES || request->gzip;
    stopwatch running = is_timed ? stopwatch_start(thread) : (stopwatch){0};
    request->cost.body_bytes = request->body.length;
    budget_purpose before = budget_spend_on(task_purpose_of_body(request));
    decode_with_reclaim(self, request);
    budget_spend_on(before);
    finish_fingerprint(request);
    if (request->input.call) {
        request->cost.op_count = call_op_count(request->input.call);
        request->cost.row_count = call_row_count(request->input.call);
    }
    request->cost.ran_ns += is_timed ? stopwatch_read_ns(running) : 0;
}

/* The later of the body's and the route's. */
static uint64_t min_revision_of(const task *request) {
    const task_input *input = &request->input;
    uint64_t in_body = input->call    ? call_min_revision(input->call)
                       : input->watch ? watch_min_revision(input->watch)
                                      : 0;
    return in_body > request->route.min_revision ? in_body : request->route.min_revision;
}

bool decode_task(const task_decoder *self, const thread_state *thread, task *request) {
    if (request->input.is_decoded || task_failed(request)) {
        return !task_failed(request);
    }
    assert(decode_is_quick(request) || !thread_role_is(THREAD_LOOP));
    request->input.is_decoded = true;
    if (request->body.failed) {
        problem_no_memory(&request->problem);
    } else if (route_is_bulk(&request->route)) {
        if (decode_bulk_piece(self, thread, request)) {
            finish_bulk_body(request);
        }
    } else {
        decode_body(self, thread, request);
    }
    request->input.min_revision = min_revision_of(request);
    return !task_failed(request);
}
