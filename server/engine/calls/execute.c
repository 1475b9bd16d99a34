#include "server/engine/calls/execute.h"

#include "server/base/clock.h"
#include "server/engine/calls/shared_job.h"
#include "server/engine/task/time_slices.h"

#define LOOP_REPLY_BYTES (256 * KIB)

/* The context of a call's world. */
typedef struct call_context {
    placement *placement;
    thread_state *thread;
    task *request;
    call_pins *pins;
    time_limit limit;
    aabb_work work;
} call_context;

static const aabb_version *open_set(void *context, aabb_text name, problem *error) {
    call_context *self = context;
    return call_pins_open_set(self->pins, self->placement, self->request, name, error);
}

static const aabb_version *open_revision(void *context, uint64_t revision, problem *error) {
    call_context *self = context;
    return call_pins_open_revision(self->pins, revision, error);
}

static void share_job(void *context, call_part_function *do_part, void *parts) {
    call_context *self = context;
    self->request->cost.ran_ns +=
        shared_job_run(do_part, parts, &self->limit, &self->work, &self->thread->scratch);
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

outcome execute_call(const executor *self, thread_state *thread, task *request, call_pins *pins,
                     aabb_draft *draft) {
    bool on_loop = thread->lane == LANE_LOOP;
    assert(on_loop == thread_role_is(THREAD_LOOP));
    assert(!draft || hosted_set_is_writer(request->hold.set));
    uint64_t max_reply_bytes = self->settings->max_reply_bytes;
    const aabb_version *base = pins->base;
    call_context context = {
        .placement = self->placement,
        .thread = thread,
        .request = request,
        .pins = pins,
        .limit = limit_for(self, thread, request, draft != NULL),
        .work = {.keep_going = time_limit_holds, .context = &context.limit},
    };
    call_world world = {
        .set_name = route_set(&request->route),
        .base = base,
        .draft = draft,
        .revision =
            draft ? hosted_set_next_revision(request->hold.set) : aabb_version_revision(base),
        .unix_ms = draft ? store_clock_ms() : 0,
        .work = &context.work,
        .must_be_quick = on_loop,
        .reply_form = request->reply_form,
        .reply_style = request->route.style,
        .max_reply_bytes =
            on_loop && LOOP_REPLY_BYTES < max_reply_bytes ? LOOP_REPLY_BYTES : max_reply_bytes,
        .scratch = &thread->scratch,
        .open_set = open_set,
        .open_revision = open_revision,
        .share_job = pins->are_counted && self->settings->core_count > 1 ? share_job : NULL,
        .context = &context,
    };
    bool answered = call_run(request->input.call, &world, &request->reply, &request->problem);
    time_slices_end();
    if (on_loop && !draft) {
        charge_loop(thread, request, &context.limit);
    }
    if (answered) {
        return OUTCOME_ANSWERED;
    }
    request->reply.length = 0;
    if (context.limit.must_queue || (on_loop && has_outrun_loop(self, request))) {
        request->job.is_long = context.limit.must_queue;
        request->problem.kind = PROBLEM_NONE;
        return OUTCOME_NEEDS_NEXT_LANE;
    }
    return OUTCOME_FAILED;
}
