#include "server/engine/watch/feed.h"

#include "proto/call/watch.h"
#include "server/base/clock.h"

/* How far a client may fall behind, besides its largest event: one large change is no sign of a
 * slow client, and starting again would cost a snapshot. */
#define BACKLOG_BYTES MIB

enum {
    PIECE_BYTES = 48 * 1024,
    MOST_PROGRESS_PER_HEARTBEAT = 100,
};

void feed_init(feed *self, task *request, int64_t heartbeat_ms) {
    *self = (feed){
        .request = request,
        .heartbeat_ns = heartbeat_ms * NS_PER_MS,
        .next_heartbeat_ns = clock_steady_ns() + heartbeat_ms * NS_PER_MS,
    };
    self->next_progress_ns = clock_steady_ns() + self->heartbeat_ns / MOST_PROGRESS_PER_HEARTBEAT;
    mutex_init(&self->lock, LOCK_FEED);
}

void feed_destroy(feed *self) {
    buffer_free(&self->sending);
    buffer_free(&self->backlog);
    mutex_destroy(&self->lock);
}

static void note_event_size(feed *self, size_t bytes) {
    if (bytes > self->largest_event_bytes) {
        self->largest_event_bytes = bytes;
    }
}

void feed_start(feed *self, buffer *first_event) {
    self->sending = *first_event;
    *first_event = (buffer){0};
    mutex_lock(&self->lock);
    note_event_size(self, self->sending.length);
    mutex_unlock(&self->lock);
}

static void end_locked(feed *self, problem_kind kind, const char *detail) {
    assert(mutex_is_held(&self->lock));
    if (!self->ended) {
        self->end_kind = kind;
        self->end_detail = detail;
        self->ended = true;
    }
}

static void unlock_and_wake(feed *self) {
    bool was_waiting = self->waiting;
    self->waiting = false;
    mutex_unlock(&self->lock);
    if (was_waiting) {
        self->request->done(self->request);
    }
}

static void cut_off(feed *self, const char *detail) {
    end_locked(self, PROBLEM_UNAVAILABLE, detail);
    buffer_free(&self->backlog);
}

static void add_locked(feed *self, aabb_text event) {
    assert(mutex_is_held(&self->lock));
    if (self->backlog.length > BACKLOG_BYTES + self->largest_event_bytes) {
        cut_off(self, "the client did not keep up with the events");
        return;
    }
    note_event_size(self, event.length);
    buffer_append(&self->backlog, event);
    if (self->backlog.failed) {
        cut_off(self, "there is not enough memory for the events");
    }
}

void feed_add(feed *self, aabb_text event) {
    mutex_lock(&self->lock);
    if (!self->ended) {
        add_locked(self, event);
    }
    unlock_and_wake(self);
}

void feed_end(feed *self, problem_kind kind, const char *detail) {
    mutex_lock(&self->lock);
    end_locked(self, kind, detail);
    unlock_and_wake(self);
}

/* Once all that was being sent has gone. */
static stream_state take_backlog(feed *self) {
    buffer_free(&self->sending);
    self->sent_bytes = 0;
    mutex_lock(&self->lock);
    self->sending = self->backlog;
    self->backlog = (buffer){0};
    stream_state state = self->sending.length > 0 ? STREAM_MORE
                         : self->ended            ? STREAM_ENDED
                                                  : STREAM_WAITING;
    self->waiting = state == STREAM_WAITING;
    mutex_unlock(&self->lock);
    return state;
}

stream_state feed_next(feed *self, buffer *out) {
    size_t left = self->sending.length - self->sent_bytes;
    if (left > 0) {
        size_t bytes = left < PIECE_BYTES ? left : PIECE_BYTES;
        buffer_append(out, (aabb_text){self->sending.bytes + self->sent_bytes, bytes});
        self->sent_bytes += bytes;
    }
    stream_state state = left > PIECE_BYTES ? STREAM_MORE : take_backlog(self);
    if (state == STREAM_ENDED) {
        problem cause;
        problem_set(&cause, self->end_kind, "%s", self->end_detail);
        watch_write_end(out, &cause, self->request->route.style);
    }
    return state;
}

void feed_signal(feed *self, stream_signal kind) {
    if (kind == STREAM_STOP) {
        feed_end(self, PROBLEM_UNAVAILABLE, "the daemon is stopping");
    } else if (kind == STREAM_REVOKE) {
        feed_end(self, PROBLEM_UNAUTHORIZED, "the token no longer allows this watch");
    } else if (kind == STREAM_HANG_UP) {
        feed_end(self, PROBLEM_UNAVAILABLE, "the client closed its side of the connection");
    } else if (clock_steady_ns() >= self->next_heartbeat_ns) {
        self->next_heartbeat_ns = clock_steady_ns() + self->heartbeat_ns;
        feed_add(self, WATCH_HEARTBEAT);
    }
}

bool feed_progress_is_due(feed *self) {
    int64_t now_ns = clock_steady_ns();
    if (now_ns < self->next_progress_ns) {
        return false;
    }
    self->next_progress_ns = now_ns + self->heartbeat_ns / MOST_PROGRESS_PER_HEARTBEAT;
    return true;
}

size_t feed_held_bytes(feed *self) {
    mutex_lock(&self->lock);
    size_t bytes = self->sending.capacity + self->backlog.capacity;
    mutex_unlock(&self->lock);
    return bytes;
}

void feed_abandon(feed *self) {
    buffer_free(&self->sending);
    mutex_lock(&self->lock);
    cut_off(self, "the client has gone");
    mutex_unlock(&self->lock);
}
