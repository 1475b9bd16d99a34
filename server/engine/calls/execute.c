#include "server/engine/calls/execute.h"

#include "core/set/staging.h"
#include "server/base/clock.h"
#include "server/engine/state.h"

#include <inttypes.h>

#define LOOP_BUDGET_NS (1 * NS_PER_MS)
#define INTERACTIVE_READ_BUDGET_NS (100 * NS_PER_MS)
#define LOOP_REPLY_BYTES (256 * KIB)
#define BULK_BUDGET_NS (INT64_MAX / 2) /* endless, yet safe to add to the clock */

bool time_limit_holds(void *context) {
    time_limit *limit = context;
    int64_t now_ns = clock_steady_ns();
    if (limit->deadline_ns == 0) {
        limit->deadline_ns = now_ns + limit->budget_ns;
    }
    return now_ns < limit->deadline_ns && !*limit->cancelled;
}

enum {
    /* The shots of one tick name the same few revisions again and again. */
    REMEMBERED_REVISIONS = 64
};

/* The context of a call's world. */
typedef struct host {
    engine_thread *thread;
    hosted_set *set;
    uint64_t base_revision;
    bool is_writer;
    bool must_load;            /* another set, which this lane cannot wait for */
    uint64_t remembered;       /* a bit for each slot of `past` that is set */
    const aabb_version **past; /* pinned, by revision modulo REMEMBERED_REVISIONS */
} host;

static const aabb_version *open_set(void *context, aabb_text name, problem *error) {
    host *self = context;
    engine_thread *thread = self->thread;
    bool is_shared = thread->engine->is_shared;
    bool may_wait =
        thread->lane == LANE_BACKGROUND || (thread->lane == LANE_INTERACTIVE && self->is_writer);
    const aabb_version *version = engine_thread_open(thread, name, is_shared && may_wait, error);
    if (!version && is_shared && !may_wait) {
        self->must_load = true;
        problem_check(error, AABB_INTERRUPTED); /* which no "optional" excuses */
    }
    return version;
}

/* A write starts from the tip, so its past includes writes that are still with the store. */
static const aabb_version *pin_revision(const host *self, uint64_t revision, problem *error) {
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
    host *self = context;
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

/* A write keeps its set's other writes waiting, so it never moves to the background lane. */
static int64_t lane_budget_ns(lane kind, bool writes) {
    if (kind == LANE_LOOP) {
        return LOOP_BUDGET_NS;
    }
    return kind == LANE_INTERACTIVE && !writes ? INTERACTIVE_READ_BUDGET_NS : INT64_MAX;
}

outcome execute_call(engine_thread *thread, task *request, const aabb_version *base,
                     aabb_draft *draft) {
    const engine_settings *settings = &thread->engine->settings;
    int64_t full_ns = draft && call_cost(request->call) == OP_COST_BULK
                          ? BULK_BUDGET_NS
                          : (int64_t)settings->max_request_ms * NS_PER_MS;
    int64_t lane_ns = lane_budget_ns(thread->lane, draft != NULL);
    bool short_of_time = lane_ns < full_ns;
    bool short_of_room = thread->lane == LANE_LOOP && LOOP_REPLY_BYTES < settings->max_reply_bytes;

    time_limit limit = {short_of_time ? lane_ns : full_ns, 0, &request->cancelled};
    aabb_work work = {.keep_going = time_limit_holds, .context = &limit};
    const aabb_version *past[REMEMBERED_REVISIONS];
    host context = {
        .thread = thread,
        .set = request->hold.set,
        .base_revision = aabb_version_revision(base),
        .is_writer = draft != NULL,
        .past = past,
    };
    call_world world = {
        .set_name = route_set(&request->route),
        .base = base,
        .draft = draft,
        .revision = aabb_version_revision(base) + (draft ? 1 : 0),
        .now_ms = draft ? store_clock_ms() : 0,
        .work = &work,
        .max_reply_bytes = short_of_room ? LOOP_REPLY_BYTES : settings->max_reply_bytes,
        .scratch = &thread->scratch,
        .open_set = open_set,
        .open_revision = open_revision,
        .context = &context,
    };
    bool answered = call_run(request->call, &world, &request->reply, &request->problem);
    if (answered) {
        return OUTCOME_ANSWERED;
    }
    request->reply.length = 0;
    problem_kind kind = request->problem.kind;
    if (context.must_load || (kind == PROBLEM_TOO_MUCH_WORK && short_of_time) ||
        (kind == PROBLEM_TOO_LARGE && short_of_room)) {
        request->problem.kind = PROBLEM_NONE;
        return OUTCOME_NEEDS_NEXT_LANE;
    }
    return OUTCOME_FAILED;
}

bool execute_precondition(task *request, const aabb_version *base) {
    const route *to = &request->route;
    uint64_t revision = aabb_version_revision(base);
    return !to->has_if_revision || to->if_revision == revision ||
           problem_set(&request->problem, PROBLEM_REVISION_CONFLICT,
                       "the set is at revision %" PRIu64 ", not %" PRIu64, revision,
                       to->if_revision);
}
