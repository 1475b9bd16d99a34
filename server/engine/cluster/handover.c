#include "server/engine/cluster/handover.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/log.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/writer.h"

static void on_task_done(task *request) {
    task_free(request);
    aabb_free(request, sizeof *request);
}

/* It frees itself once it is finished. NULL without memory. */
static task *new_task(const hosted_set *set) {
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED); /* at most two for each set */
    task *request = aabb_alloc_zeroed(sizeof *request);
    budget_spend_on(before);
    if (request) {
        task_make_internal(request, INTERNAL_HANDOVER, hosted_set_name(set));
        request->done = on_task_done;
    }
    return request;
}

void handover_queue(hosted_set *set) {
    task *request = set->handover.is_queued ? NULL : new_task(set);
    if (request) {
        set->handover.is_queued = true;
        write_queue_add_last(set, request);
    }
}

/* The next holder may serve the set before this daemon hears that the commit went through. */
static bool commit_handover(const write_path *writes, hosted_set *set, const stored_record *record,
                            aabb_text keys, problem *error) {
    set_summary summary = hosted_set_summary(set);
    store_write write = {
        .verb = STORE_HANDOVER,
        .set = hosted_set_as_stored(set, summary.revision),
        .record = *record,
        .shared = {.figures = summary.figures, .keys = keys},
    };
    write.set.mark = set->log.mark; /* which only this thread can change */
    bool was_leaving = atomic_exchange(&set->handover.is_leaving, true);
    if (committer_write(writes->checkpoint_committer, &write, error)) {
        return true;
    }
    set->handover.is_leaving = was_leaving || error->kind == PROBLEM_OUTCOME_UNKNOWN;
    return false;
}

static bool store_everything(const write_path *writes, hosted_set *set, problem *error) {
    buffer keys = {0};
    recorder boxes = {.parts_to = writes->checkpoint_committer};
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED); /* a part at a time, and the keys */
    bool stored = (idempotency_export_set(writes->idempotency, hosted_set_name(set), &keys) ||
                   problem_no_memory(error)) &&
                  recorder_record(&boxes, NULL, hosted_set_tip(set), error) &&
                  commit_handover(writes, set, &boxes.record, buffer_text(&keys), error);
    budget_spend_on(before);
    recorder_free(&boxes);
    buffer_free(&keys);
    return stored;
}

bool handover_run(const write_path *writes, hosted_set *set, problem *error) {
    assert(hosted_set_is_writer(set) && hosted_set_exists(set));
    assert(!hosted_set_options(set).durable);
    aabb_text name = hosted_set_name(set);
    problem cause;
    if (store_everything(writes, set, &cause)) {
        log_line(LOG_DEBUG, "handed set %.*s over", TEXT_ARGS(name));
        idempotency_forget_set(writes->idempotency, name);
        hosted_set_end(set, SET_UNLOADING);
        return true;
    }
    log_line(set->handover.has_failed ? LOG_DEBUG : LOG_WARN, "cannot hand set %.*s over: %s",
             TEXT_ARGS(name), cause.detail);
    set->handover.has_failed = true;
    return problem_set(error, PROBLEM_UNAVAILABLE,
                       "the set is on its way to another daemon, and the database has not "
                       "confirmed that");
}

static void submit_if_held(void *writes, hosted_set *set) {
    task *request = hosted_set_options(set).durable ? NULL : new_task(set);
    if (request) {
        writer_submit_later(writes, request);
    }
}

static void count_if_held(void *count, hosted_set *set) {
    *(size_t *)count += !hosted_set_options(set).durable;
}

bool handover_all(const write_path *writes, const worker_lanes *lanes) {
    size_t left_count = 0;
    registry_each(writes->sets, submit_if_held, (void *)writes);
    worker_lanes_wait_idle(lanes);
    registry_each(writes->sets, count_if_held, &left_count);
    if (left_count > 0) {
        log_line(LOG_WARN, "%zu sets that are not durable could not be left for another daemon",
                 left_count);
    }
    return left_count == 0;
}
