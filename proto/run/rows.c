#include "proto/run/rows.h"

#include "core/memory/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    /* When threads share them: soon done, and yet far more work than taking a part. */
    ROWS_PER_PART = 256
};

struct row_job {
    runner *run; /* whose problem and fault are behind the lock */
    const row_plan *plan;
    const input_columns *each;
    open_scope scope, blockers;
    problem_kind common_problem; /* that every row has, since it lies outside the columns */

    size_t part_rows, part_count;
    row_results *results; /* one for each part */
    atomic_size_t next_part, reply_bytes;

    pthread_mutex_t lock;
    size_t failed_row; /* the first that is known, or NO_ROW */
};

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

/* One part */

static bool spend(row_part *part, uint64_t steps) {
    size_t bytes;
    if (!row_results_measure(part->results, &bytes)) {
        return problem_no_memory(part->run.error);
    }
    const size_t added = bytes - part->reported_bytes;
    part->reported_bytes = bytes;
    return runner_check_reply(&part->run,
                              atomic_fetch_add(&part->job->reply_bytes, added) + added) &&
           runner_spend(&part->run, steps);
}

bool row_part_flush(row_part *part) {
    const size_t count = part->hit_count;
    part->hit_count = 0;
    if (count > 0) {
        row_results_add_hits(part->results, part->hits, count);
    }
    return spend(part, count * STEPS_TO_PRINT);
}

/* Adds rows up to the first that fails, and returns how many. */
static size_t fill_block(row_part *part, const block_functions *functions, void *block, size_t most,
                         row_digits *digits) {
    if (part->job->common_problem != PROBLEM_NONE) {
        part->run.error->kind = part->job->common_problem;
        return 0;
    }
    tick_cache_make_room(&part->ticks);
    size_t count = 0;
    for (; count < most; count++) {
        columns_load_row(part->job->each, part->next + count, part->row, &digits[count]);
        if (!functions->add(part, block, count, part->row)) {
            break;
        }
    }
    return count;
}

static bool may_skip(const runner *run) {
    return run->request->skip_failed && !op_problem_ends_call(run->error->kind);
}

static bool skip_row(row_part *part) {
    if (!may_skip(&part->run)) {
        return false;
    }
    row_results_add_failure(part->results, part->next++, part->run.error->kind);
    runner_clear_problem(&part->run);
    return true;
}

/* A row that cannot be added waits until those before it are answered, and then fails again. */
bool row_part_run(row_part *part, const block_functions *functions, void *block,
                  size_t block_rows) {
    assert(block_rows >= 1 && block_rows <= AABB_ROWS_PER_CALL);
    row_digits digits[AABB_ROWS_PER_CALL];
    size_t most = block_rows;
    while (part->next < part->end) {
        const size_t count =
            fill_block(part, functions, block, lesser(most, part->end - part->next), digits);
        size_t answered = 0;
        if (count > 0) {
            runner_clear_problem(&part->run);
            answered = functions->answer(part, block, count);
        }
        part->next += answered;
        if ((answered == 0 || answered < count) && !skip_row(part)) {
            return false;
        }
        if (!row_part_flush(part) || !runner_spend(&part->run, (answered + 1) * STEPS_TO_LOOK_UP)) {
            return false;
        }
        /* The rows after one that failed are loaded anew, so blocks stay short where many do. */
        most = lesser(2 * answered + 1, block_rows);
    }
    return true;
}

/* Parts are taken in order, so those before this one are all under way, and may yet fail. */
static void fail_job(row_job *job, const row_part *part) {
    atomic_store(&job->next_part, job->part_count);
    pthread_mutex_lock(&job->lock);
    if (part->next < job->failed_row) {
        job->failed_row = part->next;
        *job->run->error = *part->run.error;
        job->run->fault = part->run.fault;
    }
    pthread_mutex_unlock(&job->lock);
}

static void start_part(row_part *part, row_job *job, size_t index, const call_world *world,
                       problem *error) {
    const runner *whole = job->run;
    error->kind = PROBLEM_NONE;
    part->run = runner_start(world, NULL, whole->out, error);
    part->run.reply_start = whole->reply_start;
    part->run.data = whole->data;
    part->run.request = whole->request;
    part->run.at = whole->at;
    part->run.between = whole->between;
    part->run.ticks = &part->ticks;
    part->scope = &job->scope;
    part->blockers = &job->blockers;
    part->job = job;
    part->next = index * job->part_rows;
    part->end = lesser(part->next + job->part_rows, job->each->row_count);
    part->reported_bytes = part->hit_count = part->ticks.count = 0;
}

static bool do_part(void *argument, aabb_work *work, call_scratch *scratch) {
    row_job *job = argument;
    const size_t index = atomic_fetch_add(&job->next_part, 1);
    if (index >= job->part_count) {
        return false;
    }
    call_world world = *job->run->world;
    world.work = work;
    world.scratch = scratch;
    problem error;
    /* Not in the job's array, where it would share a cache line with another thread's. */
    row_results results = job->results[index];
    row_part part;
    start_part(&part, job, index, &world, &error);
    part.results = &results;
    part.row = arena_alloc(&scratch->memory, job->each->row_bytes);
    if (part.row) {
        memcpy(part.row, job->each->common, job->each->row_bytes);
    }
    if (!(part.row ? job->plan->run_part(&part) : problem_no_memory(&error))) {
        fail_job(job, &part);
    }
    job->results[index] = results;
    tick_cache_clear(&part.ticks);
    arena_reset(&scratch->memory);
    return atomic_load(&job->next_part) < job->part_count;
}

/* All parts */

/* What the rows share is opened once, on the thread that may open sets. */
static bool open_common(row_job *job) {
    runner *run = job->run;
    if (op_open_revisions(run, run->request) &&
        (!job->plan->scope || scope_open(run, job->plan->scope, &job->scope)) &&
        (!job->plan->blockers || scope_open(run, job->plan->blockers, &job->blockers))) {
        return true;
    }
    if (!may_skip(run)) {
        return false;
    }
    job->common_problem = run->error->kind;
    job->scope.core = (aabb_scope){0};
    runner_clear_problem(run);
    return true;
}

static bool point_at_row(const row_job *job) {
    runner *run = job->run;
    if (columns_have_origin(job->each, run->fault.value)) {
        run->fault.row = job->failed_row;
    }
    return !op_problem_ends_call(run->error->kind) &&
           problem_reword(run->error, "row %zu: %s", job->failed_row, run->error->detail);
}

static bool run_parts(row_job *job) {
    const call_world *world = job->run->world;
    if (job->part_count > 1) {
        world->share_job(world->context, do_part, job);
    } else {
        do_part(job, world->work, world->scratch);
    }
    return job->failed_row == NO_ROW || point_at_row(job);
}

bool rows_run(runner *run, const row_plan *plan) {
    const op *request = run->request;
    const size_t row_count = request->each->row_count;
    const bool is_shared = run->world->share_job && !run->world->draft && row_count > ROWS_PER_PART;
    row_job job = {
        .run = run,
        .plan = plan,
        .each = request->each,
        .part_rows = is_shared ? ROWS_PER_PART : row_count,
        .part_count = is_shared ? (row_count + ROWS_PER_PART - 1) / ROWS_PER_PART : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .failed_row = NO_ROW,
    };
    if (!open_common(&job)) {
        return false;
    }
    job.results = aabb_alloc(job.part_count * sizeof *job.results);
    if (!job.results) {
        return problem_no_memory(run->error);
    }
    const row_layout layout = {plan->present | (request->skip_failed ? ROWS_HAVE_FAILED : 0),
                               plan->fields, run->sink->write_cells};
    for (size_t i = 0; i < job.part_count; i++) {
        job.results[i] = (row_results){.layout = &layout};
    }
    bool answered =
        run_parts(&job) && row_results_put(job.results, job.part_count, row_count, run->sink);
    for (size_t i = 0; i < job.part_count; i++) {
        row_results_free(&job.results[i]);
    }
    aabb_free(job.results, job.part_count * sizeof *job.results);
    return answered;
}
