#include "server/engine/watch/watcher.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/engine/calls/time_limit.h"

watcher *watcher_new(const engine_settings *settings, task *request) {
    watcher *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (watcher){
        .settings = settings,
        .hold = request->hold,
        .memory = request->input.memory,
        .query = request->input.watch,
        .style = request->route.style,
        .told_revision = request->last_event_id,
        .reach = aabb_box_empty(),
    };
    request->hold = (set_hold){0};
    request->input.memory = (arena){0};
    feed_init(&self->events, request, (int64_t)settings->heartbeat_ms);
    return self;
}

void watcher_free(watcher *self) {
    assert(!aabb_link_is_listed(&self->link) && !aabb_link_is_listed(&self->leaving_link) &&
           !aabb_link_is_listed(&self->touched_link) && aabb_list_is_empty(&self->backlog) &&
           !self->has_turn);
    feed_destroy(&self->events);
    arena_free(&self->memory);
    set_hold_release(&self->hold);
    aabb_free(self, sizeof *self);
}

typedef struct event_limits {
    aabb_work work;
    uint64_t max_steps;
    time_limit time;
} event_limits;

static bool is_within_limits(void *context) {
    event_limits *limits = context;
    return limits->work.steps <= limits->max_steps && time_limit_holds(&limits->time);
}

bool watcher_write_event(const watcher *self, const aabb_version *before, const aabb_version *after,
                         event_effort *effort, buffer *out, problem *error) {
    assert(thread_role_is(THREAD_WORKER) && mutex_none_held());
    event_limits limits = {
        .work = {.keep_going = is_within_limits, .context = &limits},
        .max_steps = effort->max_steps,
        .time =
            time_limit_of((int64_t)self->settings->max_request_ms * NS_PER_MS, effort->cancelled),
    };
    call_world world = {
        .set_name = hosted_set_name(self->hold.set),
        .base = after,
        .revision = aabb_version_revision(after),
        .work = &limits.work,
        .reply_style = self->style,
        .max_reply_bytes = self->settings->max_reply_bytes,
    };
    bool written = watch_write_event(self->query, before, &world, out, error);
    effort->steps = limits.work.steps;
    return written;
}
