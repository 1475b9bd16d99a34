#include "server/base/background_thread.h"

#include "core/memory/memory.h"

#include <uv.h>

struct background_thread {
    void (*body)(background_thread *self, void *context);
    void *context;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t woken;
    bool stopping;
};

static void run(void *argument) {
    background_thread *self = argument;
    self->body(self, self->context);
}

background_thread *background_thread_new(void (*body)(background_thread *self, void *context),
                                         void *context) {
    background_thread *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (background_thread){.body = body, .context = context};
    if (uv_mutex_init(&self->lock) != 0 || uv_cond_init(&self->woken) != 0 ||
        uv_thread_create(&self->thread, run, self) != 0) {
        aabb_free(self, sizeof *self);
        return NULL;
    }
    return self;
}

void background_thread_free(background_thread *self) {
    if (!self) {
        return;
    }
    background_thread_lock(self);
    self->stopping = true;
    background_thread_unlock(self);
    background_thread_wake(self);
    uv_thread_join(&self->thread);
    uv_cond_destroy(&self->woken);
    uv_mutex_destroy(&self->lock);
    aabb_free(self, sizeof *self);
}

void background_thread_lock(background_thread *self) {
    uv_mutex_lock(&self->lock);
}

void background_thread_unlock(background_thread *self) {
    uv_mutex_unlock(&self->lock);
}

bool background_thread_wait(background_thread *self, int64_t max_ns) {
    if (!self->stopping && max_ns > 0) {
        uv_cond_timedwait(&self->woken, &self->lock, (uint64_t)max_ns);
    }
    return !self->stopping;
}

void background_thread_wake(background_thread *self) {
    uv_cond_signal(&self->woken);
}

bool background_thread_sleep(background_thread *self, int64_t max_ns) {
    background_thread_lock(self);
    bool going = background_thread_wait(self, max_ns);
    background_thread_unlock(self);
    return going;
}
