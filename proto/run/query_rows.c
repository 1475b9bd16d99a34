#include "proto/run/query_rows.h"

#include "proto/run/row_scopes.h"

#include <assert.h>

typedef struct query_block {
    const query_options *options;
    row_scopes scopes;
    query_shapes shapes;
    uint32_t counts[AABB_ROWS_PER_CALL];
    visible_filter visible; /* of its one row */
} query_block;

static void *shape_at(query_block *block, size_t index) {
    return query_shape_at(&block->shapes, block->options->search, index);
}

static bool add_query(row_part *part, void *argument, size_t index, const void *row) {
    query_block *block = argument;
    const query_options *options = row;
    return row_scopes_add(&block->scopes, part, index, &options->op, &options->scope) &&
           options->search->locate(&part->run, row, shape_at(block, index));
}

static bool add_visible_query(row_part *part, void *argument, size_t index, const void *row) {
    query_block *block = argument;
    const query_options *options = row;
    assert(index == 0);
    return add_query(part, block, index, row) &&
           query_keep_visible(&part->run, options, shape_at(block, index), part->blockers,
                              &block->visible, &block->scopes.scope[index]);
}

static bool add_hits(row_part *part, query_block *block, size_t index, const aabb_hits *hits) {
    const aabb_scope *scope = row_scope_at(&block->scopes, index);
    for (const aabb_hit *hit = hits->hit; hit != hits->hit + hits->count; hit++) {
        hit_result *result = row_part_add_hit(part, hit->entry, hit->source);
        if (!result) {
            return false;
        }
        query_finish_hit(block->options->search, shape_at(block, index), scope->interpolation, hit,
                         result);
    }
    part->results->truncated |= hits->truncated;
    return true;
}

static size_t answer_with_hits(row_part *part, void *argument, size_t count) {
    query_block *block = argument;
    const query_options *options = block->options;
    const aabb_rows rows = row_scopes_of(&block->scopes, count);
    call_scratch *scratch = part->run.world->scratch;
    scratch->has_run_rows = true;
    if (!runner_check(&part->run,
                      options->search->find_rows(&rows, &block->shapes, (size_t)options->limit,
                                                 scratch->hits))) {
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        block->counts[i] = (uint32_t)scratch->hits[i].count;
        if (block->counts[i] > 0 && !add_hits(part, block, i, &scratch->hits[i])) {
            return 0;
        }
    }
    row_results_add_counts(part->results, block->counts, count);
    return count;
}

static bool count_hit(void *context, size_t row, const aabb_hit *hit) {
    query_block *block = context;
    (void)hit;
    block->counts[row]++;
    return block->options->result == RESULT_COUNT;
}

static size_t answer_with_counts(row_part *part, void *argument, size_t count) {
    query_block *block = argument;
    const aabb_rows rows = row_scopes_of(&block->scopes, count);
    memset(block->counts, 0, sizeof block->counts);
    if (!runner_check(&part->run, block->options->search->visit_rows(&rows, &block->shapes,
                                                                     count_hit, block))) {
        return 0;
    }
    row_results_add_counts(part->results, block->counts, count);
    return count;
}

/* A block finds no more hits than one lone query can. With `visible` the time goes to the lines of
 * sight, which rows do not share. */
static size_t rows_per_block(const query_options *options) {
    if (query_visible(options)) {
        return 1;
    }
    const size_t fitting = LIMIT_HITS / (size_t)options->limit;
    return options->result == RESULT_HITS && fitting < AABB_ROWS_PER_CALL ? fitting
                                                                          : AABB_ROWS_PER_CALL;
}

static bool run_part(row_part *part) {
    const query_options *options = (const query_options *)part->run.request;
    const block_functions functions = {
        query_visible(options) ? add_visible_query : add_query,
        options->result == RESULT_HITS ? answer_with_hits : answer_with_counts,
    };
    query_block block;
    block.options = options;
    row_scopes_start(&block.scopes, part, &options->scope);
    block.scopes.differ |= query_visible(options) != NULL; /* each row has a filter of its own */
    return row_part_run(part, &functions, &block, rows_per_block(options));
}

bool query_run_rows(runner *run, const void *request) {
    const query_options *options = request;
    const visible_options *visible = query_visible(options);
    row_plan plan = {run_part, &options->scope, .present = ROWS_HAVE_COUNTS,
                     .blockers = visible ? &visible->blockers : NULL};
    if (options->result == RESULT_HITS) {
        plan.present |= ROWS_HAVE_COLUMNS | (options->search->by_id ? ROWS_HAVE_TRUNCATED : 0);
        plan.fields = options->fields.chosen;
    }
    return rows_run(run, &plan);
}
