#include "server/engine/calls/execute.h"

#include "core/set/staging.h"
#include "server/base/clock.h"
#include "server/engine/calls/time_limit.h"
#include "server/engine/task/time_slices.h"

#include <inttypes.h>

#define LOOP_REPLY_BYTES (256 * KIB)

enum {
    /* The queries of one tick name the same few revisions again and again. */
    REMEMBERED_REVISIONS = 64
};

/* The context of a call's world. */
typedef struct call_context {
    placement *placement;
    thread_state *thread;
    const task *request;
    hosted_set *set;
    uint64_t base_revision;
    bool is_writer;
    uint64_t remembered;       /* a bit for each slot of `past` that is set */
    const aabb_version **past; /* pinned, by revision modulo REMEMBERED_REVISIONS */
} call_context;

/* NULL if the call has not opened it. */
static const opened_set *find_opened(const thread_state *thread, aabb_text name) {
    size_t count;
    const opened_set *opened = thread_state_opened(thread, &count);
    for (size_t i = 0; i < count; i++) {
        if (aabb_text_equals(hosted_set_name(opened[i].hold.set), name)) {
            return &opened[i];
        }
    }
    return NULL;
}

/* Takes over the hold. NULL without memory. */
static const aabb_version *pin_opened(thread_state *thread, set_hold hold) {
    opened_set added = {.hold = hold};
    if (!buffer_room(&thread->opened, sizeof added)) {
        set_hold_release(&added.hold);
        return NULL;
    }
    added.version = aabb_reader_pin(thread->reader, hold.set->boxes);
    buffer_append(&thread->opened, (aabb_text){(const char *)&added, sizeof added});
    return added.version;
}

static const aabb_version *open_set(void *context, aabb_text name, problem *error) {
    call_context *self = context;
    if (!caller_check_set(&self->request->caller, name, error)) {
        return NULL;
    }
    const opened_set *known = find_opened(self->thread, name);
    if (known) {
        return known->version;
    }
    placement *where = self->placement;
    set_hold hold = {0};
    if (!where->hold_other(where, self->thread->stripe, self->request, name, &hold, error)) {
        return NULL;
    }
    const aabb_version *version = pin_opened(self->thread, hold);
    if (!version) {
        problem_no_memory(error);
    }
    return version;
}

/* A write starts from the tip, so its past includes writes that are still with the store. */
static const aabb_version *pin_revision(const call_context *self, uint64_t revision,
                                        problem *error) {
    aabb_set *boxes = self->set->boxes;
    uint32_t history = hosted_set_options(self->set).history;
    const aabb_version *version = NULL;
    aabb_status status = AABB_NOT_FOUND;
    if (self->base_revision - revision <= history) {
        version = self->is_writer ? aabb_set_find_sealed(boxes, revision) : NULL;
        status =
            version ? AABB_OK : aabb_reader_pin_at(self->thread->reader, boxes, revision, &version);
    }
    if (status == AABB_NOT_FOUND) {
        problem_set(error, PROBLEM_REVISION_GONE,
                    "revision %" PRIu64 " is not kept: the set is at %" PRIu64
                    " and has a history of %" PRIu32 ", memory permitting",
                    revision, self->base_revision, history);
    } else {
        problem_check(error, status);
    }
    return version;
}

static const aabb_version *open_revision(void *context, uint64_t revision, problem *error) {
    call_context *self = context;
    unsigned slot = revision % REMEMBERED_REVISIONS;
    if (self->remembered >> slot & 1 && aabb_version_revision(self->past[slot]) == revision) {
        return self->past[slot];
    }
    const aabb_version *version = pin_revision(self, revision, error);
    if (version) {
        self->past[slot] = version;
        self->remembered |= (uint64_t)1 << slot;
    }
    return version;
}

/* A write never yields, since its set's other writes wait for it. */
static time_limit limit_for(const executor *self, thread_state *thread, task *request,
                            bool writes) {
    time_limit limit = time_limit_of(0, &request->cancelled);
    limit.never_yields = writes || thread->lane == LANE_LOOP;
    limit.may_queue = !limit.never_yields;
    if (thread->lane == LANE_LOOP) {
        limit.budget_ns =
            writes ? LOOP_BUDGET_NS
                   : loop_share_budget_ns(&thread->share, request->job.owner, clock_rough_ns());
    } else if (writes && call_cost(request->input.call) == OP_COST_BULK) {
        limit.budget_ns = INT64_MAX;
    } else {
        limit.budget_ns = (int64_t)self->settings->max_request_ms * NS_PER_MS;
    }
    return limit;
}

static void charge_loop(thread_state *thread, const task *request, const time_limit *limit) {
    if (limit->began_ns != 0 && limit->budget_ns == LOOP_BUDGET_NS) {
        int64_t now_ns = clock_steady_ns();
        loop_share_charge(&thread->share, request->job.owner, now_ns - limit->began_ns, now_ns);
    }
}

/* Whether the call failed only for the limits of a loop. */
static bool has_outrun_loop(const executor *self, const task *request) {
    problem_kind kind = request->problem.kind;
    return kind == PROBLEM_TOO_MUCH_WORK ||
           (kind == PROBLEM_TOO_LARGE && LOOP_REPLY_BYTES < self->settings->max_reply_bytes);
}

outcome execute_call(const executor *self, thread_state *thread, task *request,
                     const aabb_version *base, aabb_draft *draft) {
    bool on_loop = thread->lane == LANE_LOOP;
    assert(on_loop == thread_role_is(THREAD_LOOP));
    assert(!draft || hosted_set_is_writer(request->hold.set));
    uint64_t max_reply_bytes = self->settings->max_reply_bytes;
    time_limit limit = limit_for(self, thread, request, draft != NULL);
    aabb_work work = {.keep_going = time_limit_holds, .context = &limit};
    const aabb_version *past[REMEMBERED_REVISIONS];
    call_context context = {
        .placement = self->placement,
        .thread = thread,
        .request = request,
        .set = request->hold.set,
        .base_revision = aabb_version_revision(base),
        .is_writer = draft != NULL,
        .past = past,
    };
    call_world world = {
        .set_name = route_set(&request->route),
        .base = base,
        .draft = draft,
        .revision =
            draft ? hosted_set_next_revision(request->hold.set) : aabb_version_revision(base),
        .now_ms = draft ? store_clock_ms() : 0,
        .work = &work,
        .reply_form = request->reply_form,
        .max_reply_bytes =
            on_loop && LOOP_REPLY_BYTES < max_reply_bytes ? LOOP_REPLY_BYTES : max_reply_bytes,
        .scratch = &thread->scratch,
        .open_set = open_set,
        .open_revision = open_revision,
        .context = &context,
    };
    bool answered = call_run(request->input.call, &world, &request->reply, &request->problem);
    time_slices_end();
    if (on_loop && !draft) {
        charge_loop(thread, request, &limit);
    }
    if (answered) {
        return OUTCOME_ANSWERED;
    }
    request->reply.length = 0;
    if (limit.must_queue || (on_loop && has_outrun_loop(self, request))) {
        request->job.is_long = limit.must_queue;
        request->problem.kind = PROBLEM_NONE;
        return OUTCOME_NEEDS_NEXT_LANE;
    }
    return OUTCOME_FAILED;
}
