#include "server/engine/read/reads.h"

#include "server/base/client_memory.h"
#include "server/engine/calls/precondition.h"
#include "server/engine/read/export.h"
#include "server/engine/sets/usage.h"
#include "server/engine/task/stopwatch.h"

/* NULL with the problem. */
static const aabb_version *version_to_export(const route *asked, call_pins *pins, problem *error) {
    if (!asked->has_at || asked->at == aabb_version_revision(pins->base)) {
        return pins->base;
    }
    return revision_check_made(pins->base, asked->at, error)
               ? call_pins_open_revision(pins, asked->at, error)
               : NULL;
}

static bool start_export(task *request, call_pins *pins) {
    const aabb_version *version = version_to_export(&request->route, pins, &request->problem);
    if (!version) {
        return false;
    }
    request->stream = export_new(&request->hold, version, request->route.style);
    return request->stream || problem_no_memory(&request->problem);
}

static outcome answer_from(const read_path *path, thread_state *thread, task *request,
                           call_pins *pins) {
    const aabb_version *version = pins->base;
    if (!precondition_check(request, version)) {
        return OUTCOME_FAILED;
    }
    if (request->input.call) {
        return execute_call(&path->executor, thread, request, pins, NULL);
    }
    if (request->route.kind == ROUTE_GET_SET) {
        const hosted_set *set = request->hold.set;
        set_info_write(&request->reply, request->route.style, hosted_set_name(set),
                       hosted_set_options(set), version, aabb_version_revision(version));
        return OUTCOME_ANSWERED;
    }
    assert(request->route.kind == ROUTE_EXPORT);
    return start_export(request, pins) ? OUTCOME_ANSWERED : OUTCOME_FAILED;
}

bool reads_hold_set(const read_path *path, thread_state *thread, task *request) {
    assert(!request->hold.set);
    return path->placement->hold_for_read(path->placement, thread, request);
}

/* A stream takes the task's hold over, so the task gets another. */
static outcome answer_and_charge(const read_path *path, thread_state *thread, task *request) {
    hosted_set *set = request->hold.set;
    set_hold hold = request->input.call ? (set_hold){0} : hosted_set_hold(set, thread->stripe);
    stopwatch running = stopwatch_start(thread);
    outcome result = OUTCOME_ANSWERED;
    if (request->input.watch) {
        watch_stream_open(&path->watches, request);
    } else {
        call_pins pins;
        call_pins_begin_read(&pins, thread, set);
        result = answer_from(path, thread, request, &pins);
        call_pins_end(&pins);
    }
    usage_charge(set, thread->stripe, request, stopwatch_read_ns(running));
    if (request->hold.set) {
        set_hold_release(&hold);
    } else {
        request->hold = hold;
    }
    return result;
}

/* Returns whether to run it again, for want of memory that stalled clients were keeping. */
static bool can_retry(const read_path *path, const thread_state *thread, task *request) {
    bool lacks_memory = request->problem.kind == PROBLEM_OUT_OF_MEMORY || request->reply.failed;
    if (!lacks_memory || !request->input.call || client_memory_held() == 0 ||
        (thread->lane != LANE_LOOP && !path->reclaim->free_for_read(path->reclaim))) {
        return false;
    }
    task_forget_outcome(request);
    return true;
}

void reads_answer(const read_path *path, thread_state *thread, task *request) {
    if (!reads_hold_set(path, thread, request)) {
        return;
    }
    if (answer_and_charge(path, thread, request) == OUTCOME_NEEDS_NEXT_LANE ||
        can_retry(path, thread, request)) {
        task_defer(request, path->lanes.background);
    } else {
        path->placement->finish(path->placement, request);
    }
}
