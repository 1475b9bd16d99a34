#include "proto/run/op.h"

#include <assert.h>
#include <inttypes.h>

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
    const uint64_t latest = aabb_version_revision(world->base);
    if (revision > latest) {
        problem_set(run->error, PROBLEM_BAD_VALUE,
                    "revision %" PRIu64 " is in the future: the set is at %" PRIu64, revision,
                    latest);
    } else {
        *version = revision == latest ? world->base
                                      : world->open_revision(world->context, revision, run->error);
    }
    return *version || runner_point_at(run, named->origin);
}

bool op_open_revisions(runner *run, const op *row) {
    run->at = run->since = NULL;
    return (!row->at.origin || open_revision(run, &row->at, &run->at)) &&
           (!row->since.origin || open_revision(run, &row->since, &run->since));
}

/* For a row that has given its result, which is taken back if it is not what was expected. */
static bool check_expectation(runner *run, const op *row) {
    assert(!row->kind->takes_expect || run->found != FINDING_UNSAID);
    if (row->expected == FINDING_UNSAID || row->expected == run->found) {
        return true;
    }
    run->sink->retract(run->sink);
    return problem_set(
        run->error, PROBLEM_EXPECTATION_FAILED, "%s was expected to find %s", row->kind->name,
        run->found == FINDING_SOME ? "no box, but found one or more" : "a box, but found none");
}

const value_type op_failure_type = {
    .bytes = sizeof(row_failure),
    .members = MEMBERS({ALWAYS("error", problem_type)}),
};

/* "optional" covers what is wrong with a row, but not the limits of the call as a whole, of which
 * the daemon that it runs on is one. */
static bool is_limit_of_call(problem_kind kind) {
    return kind == PROBLEM_OUT_OF_MEMORY || kind == PROBLEM_TOO_MUCH_WORK ||
           kind == PROBLEM_TOO_LARGE || kind == PROBLEM_SET_ELSEWHERE;
}

static bool may_need_undoing(const op *row) {
    return row->optional && row->effects != OP_READS;
}

/* For the next row, which has just failed. Returns whether the call goes on. */
static bool report_failure(runner *run, const op_rows *rows) {
    const op *row = rows->row[rows->next];
    if (!run->fault) {
        run->fault = row->origin;
    }
    if (!row->optional || is_limit_of_call(run->error->kind)) {
        return false;
    }
    if (may_need_undoing(row)) {
        aabb_draft_revert(run->world->draft);
    }
    const row_failure failure = {run->error, rows->origin, rows->next, row->origin, run->fault};
    sink_put(run->sink, &op_failure_type, &failure);
    runner_clear_problem(run);
    return true;
}

bool op_run_next(runner *run, op_rows *rows, op_row_function *function, const void *argument) {
    const op *row = rows->row[rows->next];
    assert(row->effects == OP_READS || run->world->draft);
    run->row = row;
    run->found = FINDING_UNSAID;
    if (may_need_undoing(row)) {
        aabb_draft_mark(run->world->draft);
    }
    bool answered =
        op_open_revisions(run, row) && function(run, argument) && check_expectation(run, row);
    if (!answered && !report_failure(run, rows)) {
        return false;
    }
    rows->next++;
    return runner_spend(run, STEPS_TO_PRINT);
}

bool op_run(runner *run, op_rows *rows) {
    const op_kind *kind = rows->row[rows->next]->kind;
    if (kind->run_rows) {
        return kind->run_rows(run, rows);
    }
    while (rows->next < rows->end) {
        if (!op_run_next(run, rows, kind->run_row, rows->row[rows->next])) {
            return false;
        }
    }
    return true;
}
