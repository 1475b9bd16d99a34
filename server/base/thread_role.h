/* What the calling thread is, so that code can assert where it runs. Without assertions nothing is
 * recorded, and the questions here must not be asked. */
#ifndef SERVER_BASE_THREAD_ROLE_H
#define SERVER_BASE_THREAD_ROLE_H

#include "server/base/mutex.h"

#include <stdatomic.h>

typedef enum thread_role {
    THREAD_OTHER, /* the main thread, and the periodic ones */
    THREAD_LOOP,  /* an event loop, or any thread while it calls the engine as one */
    THREAD_WORKER,
    THREAD_COMMITTER,
} thread_role;

extern _Thread_local thread_role thread_role_current;

/* Returns the role that the thread had. */
static inline thread_role thread_role_set(thread_role role) {
    if (!ASSERTIONS_ENABLED) {
        return role;
    }
    thread_role before = thread_role_current;
    thread_role_current = role;
    return before;
}

static inline bool thread_role_is(thread_role role) {
    return thread_role_current == role;
}

/* Whether the thread may wait for another thread's work. A loop has other clients to serve, the
 * committer is what most waits are for, and a held mutex would make others wait too. */
static inline bool thread_may_wait(void) {
    return !thread_role_is(THREAD_LOOP) && !thread_role_is(THREAD_COMMITTER) && mutex_none_held();
}

/* Records which thread has something that passes from thread to thread. Zero means none. */
typedef struct thread_owner {
    _Atomic(const thread_role *) thread; /* a thread-local address tells threads apart */
} thread_owner;

static inline bool thread_owner_is_caller(const thread_owner *self) {
    return self->thread == &thread_role_current;
}

static inline void thread_owner_take(thread_owner *self) {
    assert(self->thread == NULL);
    if (ASSERTIONS_ENABLED) {
        self->thread = &thread_role_current;
    }
}

static inline void thread_owner_release(thread_owner *self) {
    assert(thread_owner_is_caller(self));
    if (ASSERTIONS_ENABLED) {
        self->thread = NULL;
    }
}

#endif
