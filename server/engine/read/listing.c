#include "server/engine/read/listing.h"

#include "core/set/staging.h"
#include "proto/call/set_stats.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/sets/usage.h"

typedef struct listing {
    const read_path *path;
    task *request;
    int64_t began_ns;
    aabb_text separator;
} listing;

static listing begin(const read_path *path, task *request) {
    assert(thread_role_is(THREAD_WORKER));
    buffer_append(&request->reply, TEXT("{\"sets\":["));
    return (listing){.path = path, .request = request, .began_ns = clock_thread_ns()};
}

/* Returns where the next set is to be written. */
static buffer *next_element(listing *self) {
    buffer_append(&self->request->reply, self->separator);
    self->separator = TEXT(",");
    return &self->request->reply;
}

static void end(const listing *self) {
    buffer_append(&self->request->reply, TEXT("]}"));
    self->request->cost.ran_ns += clock_thread_ns() - self->began_ns;
    task_finish(self->request);
}

static void write_info(void *context, const set_summary *set) {
    listing *self = context;
    set_info_write_figures(next_element(self), self->request->route.style, set->name, set->options,
                           set->figures, set->revision);
}

void listing_answer_sets(const read_path *path, task *request) {
    listing sets = begin(path, request);
    path->placement->list_sets(path->placement, caller_prefix(&request->caller), write_info, &sets,
                               &request->problem);
    end(&sets);
}

static void write_stats(void *context, hosted_set *set) {
    listing *self = context;
    set_usage used = usage_of(set);
    uint64_t busy_us = used.busy_ns / 1000;
    set_stats stats = {
        .name = hosted_set_name(set),
        .memory_bytes =
            (int64_t)(usage_bytes_of(set) +
                      idempotency_bytes_of(self->path->idempotency, hosted_set_name(set))),
        .oldest_revision = (int64_t)aabb_set_oldest_revision(set->boxes),
        .watches = (int64_t)set->watch_count,
        .requests = (int64_t)used.request_count,
        .busy_ms = (double)busy_us / 1000,
    };
    set_stats_write(next_element(self), self->request->route.style, &stats);
}

/* They are wanted most when memory is full, and --max-sets bounds their size. */
void listing_answer_stats(const read_path *path, task *request) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    listing sets = begin(path, request);
    registry_each_held(path->sets, caller_prefix(&request->caller), write_stats, &sets);
    end(&sets);
    budget_spend_on(before);
}
