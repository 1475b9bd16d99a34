#include "server/engine/read/reads.h"

#include "server/engine/calls/execute.h"
#include "server/engine/cluster/set_cache.h"
#include "server/engine/read/export.h"
#include "server/engine/state.h"
#include "server/engine/watch/watcher.h"

static void write_info(buffer *out, hosted_set *set, const aabb_version *version) {
    set_info_write(out, hosted_set_name(set), set->options, version,
                   aabb_version_revision(version));
}

static outcome answer_from(engine_thread *thread, task *request, const aabb_version *version) {
    if (!execute_precondition(request, version)) {
        return OUTCOME_FAILED;
    }
    if (request->call) {
        return execute_call(thread, request, version, NULL);
    }
    if (request->route.kind == ROUTE_GET_SET) {
        write_info(&request->reply, request->hold.set, version);
        return OUTCOME_ANSWERED;
    }
    request->stream = export_new(&request->hold, version);
    if (!request->stream) {
        problem_no_memory(&request->problem);
        return OUTCOME_FAILED;
    }
    return OUTCOME_ANSWERED;
}

/* A watch that resumes may come from a daemon that was ahead of this one. If the store is away, it
 * gets what there is. */
static void catch_up_for_watch(engine_thread *thread, task *request) {
    set_hold later = {0};
    problem ignored;
    if (request->watch && request->last_event_id > request->hold.set->revision &&
        set_cache_fetch(thread, route_set(&request->route), &later, &ignored)) {
        set_hold_release(&request->hold);
        request->hold = later;
    }
}

bool reads_hold_set(engine_thread *thread, task *request) {
    engine *self = thread->engine;
    aabb_text name = route_set(&request->route);
    bool found = registry_find(self->sets, thread->stripe, name, &request->hold, &request->problem);
    if (self->is_shared && !found) {
        request->problem.kind = PROBLEM_NONE;
        if (thread->lane != LANE_BACKGROUND) {
            engine_defer(self->background, request);
            return false;
        }
        found = set_cache_fetch(thread, name, &request->hold, &request->problem);
    } else if (self->is_shared) {
        catch_up_for_watch(thread, request);
    }
    if (!found) {
        task_finish(request);
    }
    return found;
}

void reads_answer(engine_thread *thread, task *request) {
    engine *self = thread->engine;
    outcome result = OUTCOME_FAILED;
    if (!reads_hold_set(thread, request)) {
        return;
    }
    if (request->watch) {
        watcher_start(thread, request);
    } else {
        const aabb_version *version = aabb_reader_pin(thread->reader, request->hold.set->boxes);
        result = answer_from(thread, request, version);
        engine_thread_release(thread);
    }
    if (result == OUTCOME_NEEDS_NEXT_LANE) {
        set_hold_release(&request->hold);
        engine_defer(thread->lane == LANE_LOOP ? self->interactive : self->background, request);
    } else {
        task_finish(request);
    }
}

typedef struct listing {
    buffer *out;
    aabb_text separator;
} listing;

static void list_one(void *context, hosted_set *set) {
    listing *sets = context;
    const aabb_version *version = aabb_set_pin(set->boxes);
    buffer_append(sets->out, sets->separator);
    write_info(sets->out, set, version);
    aabb_version_unpin(version);
    sets->separator = TEXT(",");
}

void reads_list_sets(engine_thread *thread, task *request) {
    listing sets = {.out = &request->reply};
    buffer_append(sets.out, TEXT("{\"sets\":["));
    if (thread->engine->is_shared) {
        set_cache_each(thread, list_one, &sets, &request->problem);
    } else {
        registry_each(thread->engine->sets, list_one, &sets);
    }
    buffer_append(sets.out, TEXT("]}"));
    task_finish(request);
}
