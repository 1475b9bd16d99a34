#include "server/base/mutex.h"

#include "server/base/clock.h"

/* The mutexes that a thread holds form a stack, linked through their `outer`. */
static _Thread_local const mutex *innermost;

void mutex_init(mutex *self, lock_rank rank) {
    *self = (mutex){.rank = rank};
    pthread_mutex_init(&self->native, NULL);
}

void mutex_destroy(mutex *self) {
    assert(!mutex_is_held(self));
    pthread_mutex_destroy(&self->native);
}

bool mutex_is_held(const mutex *self) {
    const mutex *held = innermost;
    while (held && held != self) {
        held = held->outer;
    }
    return held != NULL;
}

bool mutex_none_held(void) {
    return innermost == NULL;
}

bool mutex_is_in_order(const mutex *next) {
    if (!innermost) {
        return true;
    }
    if (innermost->rank == LOCK_REGISTRY_LOOP && next->rank == LOCK_REGISTRY_LOOP) {
        return (uintptr_t)innermost < (uintptr_t)next;
    }
    return innermost->rank < next->rank && innermost->rank < LOCK_FIRST_INNERMOST;
}

void mutex_note_locked(mutex *self) {
    self->outer = innermost;
    innermost = self;
}

void mutex_note_unlocked(const mutex *self) {
    assert(self == innermost);
    innermost = self->outer;
}

void condition_init(condition *self) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->native, &attributes);
    pthread_condattr_destroy(&attributes);
}

void condition_destroy(condition *self) {
    pthread_cond_destroy(&self->native);
}

/* `deadline` may be NULL. */
static void wait_until(condition *self, mutex *held, const struct timespec *deadline) {
    if (ASSERTIONS_ENABLED) {
        mutex_note_unlocked(held);
    }
    assert(mutex_none_held());
    if (deadline) {
        pthread_cond_timedwait(&self->native, &held->native, deadline);
    } else {
        pthread_cond_wait(&self->native, &held->native);
    }
    if (ASSERTIONS_ENABLED) {
        mutex_note_locked(held);
    }
}

void condition_wait(condition *self, mutex *held) {
    wait_until(self, held, NULL);
}

void condition_wait_for(condition *self, mutex *held, int64_t max_ns) {
    int64_t deadline_ns = clock_steady_ns() + max_ns;
    struct timespec deadline = {
        .tv_sec = (time_t)(deadline_ns / NS_PER_SECOND),
        .tv_nsec = (long)(deadline_ns % NS_PER_SECOND),
    };
    wait_until(self, held, &deadline);
}
