#include "server/engine/watch/watcher.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/engine/calls/execute.h"
#include "server/engine/state.h"
#include "server/engine/watch/set_watches.h"

#include <inttypes.h>

static stream_state next_piece(stream *base, buffer *out) {
    return feed_next(&AABB_CONTAINER_OF(base, watcher, base)->events, out);
}

static void take_signal(stream *base, stream_signal kind) {
    feed_signal(&AABB_CONTAINER_OF(base, watcher, base)->events, kind);
}

/* It is asked only of a stream that its client is not taking, and then it holds a backlog. */
static bool is_stale(const stream *base) {
    (void)base;
    return true;
}

static void leave(stream *base) {
    watcher *self = AABB_CONTAINER_OF(base, watcher, base);
    self->hold.set->owner->stats.watch_count--;
    feed_abandon(&self->events);
    set_watches_leave(self);
}

static watcher *watcher_new(const engine *owner, task *request) {
    watcher *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (watcher){
        .base =
            {
                .content_type = TEXT("text/event-stream"),
                /* The second keeps nginx from holding events back. */
                .headers = TEXT("Cache-Control: no-store\r\nX-Accel-Buffering: no\r\n"),
                .next = next_piece,
                .signal = take_signal,
                .is_stale = is_stale,
                .free = leave,
            },
        .hold = request->hold,
        .memory = request->arena,
        .query = request->watch,
        .reach = aabb_box_empty(),
    };
    request->hold = (set_hold){0};
    request->arena = (arena){0};
    feed_init(&self->events, request, (int64_t)owner->settings.heartbeat_ms);
    return self;
}

void watcher_free(watcher *self) {
    feed_destroy(&self->events);
    arena_free(&self->memory);
    set_hold_release(&self->hold);
    aabb_free(self, sizeof *self);
}

bool watcher_write_event(const watcher *self, const aabb_version *before, const aabb_version *after,
                         const atomic_bool *cancelled, buffer *out, problem *error) {
    const hosted_set *set = self->hold.set;
    const engine_settings *settings = &set->owner->settings;
    time_limit limit = {(int64_t)settings->max_request_ms * NS_PER_MS, 0, cancelled};
    call_world world = {
        .set_name = hosted_set_name(set),
        .base = after,
        .revision = aabb_version_revision(after),
        .work = &(aabb_work){.keep_going = time_limit_holds, .context = &limit},
        .max_reply_bytes = settings->max_reply_bytes,
    };
    return watch_write_event(self->query, before, &world, out, error);
}

/* The audience adds later revisions meanwhile, behind this event. */
static void write_first_event(watcher *self, task *request, const aabb_version *first) {
    uint64_t last_seen = request->last_event_id;
    const aabb_version *seen = last_seen == self->first_revision ? aabb_version_pin(first)
                               : last_seen < self->first_revision && last_seen > 0
                                   ? aabb_set_pin_at(self->hold.set->boxes, last_seen)
                                   : NULL;
    buffer event = {0};
    /* A change that cannot be told would fail each time that the client came back for it. */
    problem ignored;
    if (!seen || !watcher_write_event(self, seen, first, &request->cancelled, &event, &ignored)) {
        buffer_free(&event);
        watcher_write_event(self, NULL, first, &request->cancelled, &event, &request->problem);
    }
    aabb_version_unpin(seen);
    feed_start(&self->events, &event);
}

/* Returns whether the task has a stream, which then has the watcher's place in the count. */
static bool join(const engine *owner, task *request) {
    watcher *self = watcher_new(owner, request);
    if (!self) {
        return problem_no_memory(&request->problem);
    }
    const aabb_version *first = set_watches_join(self, &request->problem);
    if (!first) {
        watcher_free(self);
        return false;
    }
    request->stream = &self->base;
    if (execute_precondition(request, first)) {
        write_first_event(self, request, first);
    }
    aabb_version_unpin(first);
    return true;
}

void watcher_start(engine_thread *thread, task *request) {
    engine *owner = thread->engine;
    uint64_t limit = owner->settings.max_watches;
    if (owner->stats.watch_count++ >= limit) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                    "there are already %" PRIu64 " watches, the limit (--max-watches)", limit);
    }
    if (task_failed(request) || !join(owner, request)) {
        owner->stats.watch_count--;
    }
}
