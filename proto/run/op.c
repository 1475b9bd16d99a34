#include "proto/run/op.h"

#include <assert.h>

op *op_new(const op_kind *kind, const origin *step, arena *memory) {
    op *made = arena_alloc(memory, kind->request->bytes);
    if (made) {
        type_set_defaults(kind->request, made);
        made->kind = kind;
        made->origin = step;
        made->effects = kind->effects;
        made->expected = FINDING_UNSAID;
    }
    return made;
}

static bool open_revision(runner *run, const revision_ref *named, const aabb_version **version) {
    const call_world *world = run->world;
    const uint64_t revision = (uint64_t)named->revision;
    if (revision_check_made(world->base, revision, run->error)) {
        *version = world_open_revision(world, revision, run->error);
    }
    return *version || runner_point_at(run, named->origin);
}

static bool open_time(runner *run, const op *request) {
    const double time_ms = request->at_time_ms.number;
    const tick_span *span = tick_cache_open(run->ticks, run->world, time_ms, run->error);
    if (!span) {
        return runner_point_at(run, request->at_time_ms.origin);
    }
    run->at = span->earlier;
    if (time_ms > span->start_ms) {
        run->between = (aabb_interpolation){
            .motion = span->motion,
            .fraction = (time_ms - span->start_ms) / (span->end_ms - span->start_ms),
            .limits_jumps = request->max_jump.origin != NULL,
            .max_jump = request->max_jump.number,
        };
    }
    return true;
}

bool op_open_revisions(runner *run, const op *request) {
    run->at = run->since = NULL;
    run->between.motion = NULL;
    return (!request->at.origin || open_revision(run, &request->at, &run->at)) &&
           (!request->since.origin || open_revision(run, &request->since, &run->since)) &&
           (!request->at_time_ms.origin || open_time(run, request));
}

/* Rows that skip their failures are answered even if `at` or `at_time_ms` is in the future. */
uint64_t op_reply_revision(const op *request, const call_world *world) {
    if (request->effects != OP_READS) {
        return world->revision;
    }
    aabb_ticks ticks;
    if (request->at_time_ms.origin &&
        aabb_version_find_ticks(world->base, request->at_time_ms.number, &ticks) == AABB_OK) {
        return ticks.earlier;
    }
    const uint64_t at = (uint64_t)request->at.revision;
    return request->at.origin && at < world->revision ? at : world->revision;
}

/* For a step that has given its result, which is taken back if it is not what was expected. */
static bool check_expectation(runner *run, const op *step) {
    assert(!step->kind->takes_expect || step->each || run->found != FINDING_UNSAID);
    if (step->expected == FINDING_UNSAID || step->expected == run->found) {
        return true;
    }
    run->sink->retract(run->sink);
    const bool has_found = run->found == FINDING_SOME;
    return problem_set(run->error, PROBLEM_EXPECTATION_FAILED,
                       "%s was expected to find %s %s, but found %s", step->kind->name,
                       has_found ? "no" : "a", step->kind->sought ? step->kind->sought : "box",
                       has_found ? "one or more" : "none");
}

const value_type op_failure_type = {
    .bytes = sizeof(step_failure),
    .members = MEMBERS({ALWAYS("error", problem_type)}),
};

/* These are the call's limits, of which the daemon that it runs on is one. */
bool op_problem_ends_call(problem_kind kind) {
    return kind == PROBLEM_OUT_OF_MEMORY || kind == PROBLEM_TOO_MUCH_WORK ||
           kind == PROBLEM_TOO_LARGE || kind == PROBLEM_SET_ELSEWHERE;
}

static bool may_need_undoing(const op *step) {
    return step->optional && step->effects != OP_READS;
}

/* For the next step, which has just failed. Returns whether the call goes on. */
static bool report_failure(runner *run, const op_steps *steps) {
    const op *step = steps->step[steps->next];
    if (!run->fault.value) {
        runner_point_at(run, step->origin);
    }
    if (!step->optional || op_problem_ends_call(run->error->kind)) {
        return false;
    }
    if (may_need_undoing(step)) {
        aabb_draft_revert(run->world->draft);
    }
    const step_failure failure = {run->error, steps->origin, steps->next, step->origin, run->fault};
    sink_put(run->sink, &op_failure_type, &failure);
    runner_clear_problem(run);
    return true;
}

bool op_run_next_with(runner *run, op_steps *steps, op_function *function, const void *argument) {
    const op *step = steps->step[steps->next];
    assert(step->effects == OP_READS || run->world->draft);
    run->request = step;
    run->found = FINDING_UNSAID;
    if (step->effects == OP_READS) {
        tick_cache_make_room(run->ticks);
    } else {
        tick_cache_clear(run->ticks);
    }
    if (may_need_undoing(step)) {
        aabb_draft_mark(run->world->draft);
    }
    bool answered = (step->each || op_open_revisions(run, step)) && function(run, argument) &&
                    check_expectation(run, step);
    if (!answered && !report_failure(run, steps)) {
        return false;
    }
    steps->next++;
    return runner_spend(run, STEPS_TO_PRINT);
}

bool op_run_next(runner *run, op_steps *steps) {
    const op *step = steps->step[steps->next];
    return op_run_next_with(run, steps, step->each ? step->kind->run_rows : step->kind->run, step);
}

bool op_run(runner *run, op_steps *steps) {
    const op_kind *kind = steps->step[steps->next]->kind;
    if (kind->run_steps && steps->end - steps->next > 1) {
        return kind->run_steps(run, steps);
    }
    while (steps->next < steps->end) {
        if (!op_run_next(run, steps)) {
            return false;
        }
    }
    return true;
}
