#include "server/engine/watch/watch_stream.h"

#include "server/engine/calls/precondition.h"
#include "server/engine/watch/set_watches.h"

#include <inttypes.h>

static watcher *watcher_of(stream *base) {
    return AABB_CONTAINER_OF(base, watcher, base);
}

static stream_state next_piece(stream *base, buffer *out) {
    return feed_next(&watcher_of(base)->events, out);
}

/* A client that copies a whole set could not otherwise tell writes that change no box from a hung
 * connection. Other watches are spared this, since most writes do not concern them. */
static void take_signal(stream *base, stream_signal kind) {
    watcher *self = watcher_of(base);
    if (kind == STREAM_TICK && watch_is_of_all_space(self->query) &&
        feed_progress_is_due(&self->events)) {
        set_watches_tell_progress(self);
    }
    feed_signal(&self->events, kind);
}

/* A slow client keeps no version alive, only events, and held_bytes accounts for those. */
static bool is_stale(const stream *base) {
    (void)base;
    return false;
}

static size_t held_bytes(stream *base) {
    return feed_held_bytes(&watcher_of(base)->events);
}

static void leave(stream *base) {
    watcher *self = watcher_of(base);
    self->hold.set->common->stats->watch_count--;
    self->hold.set->watch_count--;
    feed_abandon(&self->events);
    set_watches_leave(self);
}

static stream event_stream(void) {
    return (stream){
        .content_type = TEXT("text/event-stream; charset=utf-8"),
        /* The second keeps nginx from holding events back. */
        .headers = TEXT("Cache-Control: no-store\r\nX-Accel-Buffering: no\r\n"),
        .next = next_piece,
        .signal = take_signal,
        .is_stale = is_stale,
        .held_bytes = held_bytes,
        .free = leave,
    };
}

/* Later revisions are added to the feed meanwhile, behind this event. */
static void write_first_event(watcher *self, task *request, const aabb_version *first) {
    uint64_t last_seen = request->last_event_id;
    const aabb_version *seen = last_seen == self->first_revision ? aabb_version_pin(first)
                               : last_seen < self->first_revision && last_seen > 0
                                   ? aabb_set_pin_at(self->hold.set->boxes, last_seen)
                                   : NULL;
    buffer event = {0};
    event_effort effort = {.cancelled = &request->cancelled, .max_steps = UINT64_MAX};
    /* A change that cannot be written would fail each time that the client came back for it. */
    problem ignored;
    if (!seen || !watcher_write_event(self, seen, first, &effort, &event, &ignored)) {
        buffer_free(&event);
        watcher_write_event(self, NULL, first, &effort, &event, &request->problem);
    }
    aabb_version_unpin(seen);
    feed_start(&self->events, &event);
}

/* Returns whether the task has a stream, which then has the watcher's place in the count. */
static bool join(const watch_path *path, task *request) {
    watcher *self = watcher_new(path->settings, request);
    if (!self) {
        return problem_no_memory(&request->problem);
    }
    self->base = event_stream();
    const aabb_version *first = set_watches_join(self, path->pool, &request->problem);
    if (!first) {
        watcher_free(self);
        return false;
    }
    request->stream = &self->base;
    self->hold.set->watch_count++;
    if (precondition_check(request, first)) {
        write_first_event(self, request, first);
    }
    aabb_version_unpin(first);
    return true;
}

void watch_stream_open(const watch_path *path, task *request) {
    assert(thread_role_is(THREAD_WORKER));
    atomic_size_t *count = &request->hold.set->common->stats->watch_count;
    uint64_t limit = path->settings->max_watches;
    if ((*count)++ >= limit) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                    "there are already %" PRIu64 " watches, the limit (--max-watches)", limit);
    }
    if (task_failed(request) || !join(path, request)) {
        (*count)--;
    }
}
