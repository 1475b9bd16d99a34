#include "proto/run/query_steps.h"

typedef struct step_block {
    const query_search *search;
    size_t count;
    const aabb_version *versions[AABB_ROWS_PER_CALL];
    aabb_scope scopes[AABB_ROWS_PER_CALL];
    box_filter filters[AABB_ROWS_PER_CALL];
    query_shapes shapes;
} step_block;

static bool wants_own_first_hit(const query_options *options) {
    return !options->op.each && options->result == RESULT_HITS && options->limit == 1 &&
           options->scope.also.count == 0 && !options->op.at_time_ms.origin &&
           !query_visible(options);
}

/* False for a step that would fail. It runs alone, and meets its problem again then. */
static bool add_step(runner *run, const query_options *step, step_block *block) {
    const size_t i = block->count;
    if (!op_open_revisions(run, &step->op) ||
        !block->search->locate(run, step, query_shape_at(&block->shapes, block->search, i))) {
        runner_clear_problem(run);
        return false;
    }
    block->versions[i] = runner_version(run);
    block->scopes[i] = scope_filters(run, &step->scope, &block->filters[i]);
    block->scopes[i].versions = &block->versions[i];
    block->scopes[i].version_count = 1;
    block->count++;
    return true;
}

/* As many of the next steps as search alike and are sure to be run: none past one whose
 * expectation can end the call. */
static void fill_block(runner *run, const op_steps *steps, step_block *block) {
    block->search = ((const query_options *)steps->step[steps->next])->search;
    block->count = 0;
    while (block->count < AABB_ROWS_PER_CALL && steps->next + block->count < steps->end) {
        const query_options *step = (const query_options *)steps->step[steps->next + block->count];
        if (step->search != block->search || !wants_own_first_hit(step) ||
            !add_step(run, step, block) ||
            (step->op.expected != FINDING_UNSAID && !step->op.optional)) {
            break;
        }
    }
}

static bool reply_with_hits(runner *run, const void *argument) {
    const hit_source *source = argument;
    const query_reply reply = {.present = REPLY_HAS_HITS, .hits = hit_sequence(source)};
    return op_reply_found(run, &reply, source->count > 0);
}

static bool answer_block(runner *run, op_steps *steps, step_block *block) {
    aabb_hits *hits = run->world->scratch->hits;
    const aabb_rows rows = {block->count, .scopes = block->scopes};
    if (!runner_check(run, block->search->find_rows(&rows, &block->shapes, 1, hits))) {
        return runner_point_at(run, steps->step[steps->next]->origin);
    }
    for (size_t i = 0; i < block->count; i++) {
        const hit_source source = {
            .run = run,
            .hits = hits[i].hit,
            .count = hits[i].count,
            .fields = ((const query_options *)steps->step[steps->next])->fields.chosen,
            .set_names = &run->world->set_name,
            .search = block->search,
            .shape = query_shape_at(&block->shapes, block->search, i),
        };
        if (!op_run_next_with(run, steps, reply_with_hits, &source)) {
            return false;
        }
    }
    return true;
}

bool query_run_steps(runner *run, op_steps *steps) {
    step_block block;
    bool going = true;
    while (going && steps->next < steps->end) {
        fill_block(run, steps, &block);
        going = block.count > 1 ? answer_block(run, steps, &block) : op_run_next(run, steps);
    }
    return going;
}
