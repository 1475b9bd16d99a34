#include "server/base/background_thread.h"

#include "core/memory/memory.h"

#include <uv.h>

struct background_thread {
    background_body *body;
    void *context;
    uv_thread_t thread;
    mutex lock;
    condition woken;
    bool stopping;
};

static void run(void *argument) {
    background_thread *self = argument;
    self->body(self, self->context);
}

static void release(background_thread *self) {
    condition_destroy(&self->woken);
    mutex_destroy(&self->lock);
    aabb_free(self, sizeof *self);
}

background_thread *background_thread_new(background_body *body, void *context, lock_rank rank) {
    background_thread *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (background_thread){.body = body, .context = context};
    mutex_init(&self->lock, rank);
    condition_init(&self->woken);
    if (uv_thread_create(&self->thread, run, self) != 0) {
        release(self);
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
    release(self);
}

void background_thread_lock(background_thread *self) {
    mutex_lock(&self->lock);
}

void background_thread_unlock(background_thread *self) {
    mutex_unlock(&self->lock);
}

bool background_thread_wait(background_thread *self, int64_t max_ns) {
    assert(mutex_is_held(&self->lock));
    if (!self->stopping && max_ns > 0) {
        condition_wait_for(&self->woken, &self->lock, max_ns);
    }
    return !self->stopping;
}

void background_thread_wake(background_thread *self) {
    condition_signal(&self->woken);
}

bool background_thread_sleep(background_thread *self, int64_t max_ns) {
    background_thread_lock(self);
    bool going = background_thread_wait(self, max_ns);
    background_thread_unlock(self);
    return going;
}
