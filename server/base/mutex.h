/* The server's mutexes, and the order in which they are taken. With assertions, taking one out of
 * order aborts at once, whether or not it would have deadlocked. Without, they are plain mutexes.
 */
#ifndef SERVER_BASE_MUTEX_H
#define SERVER_BASE_MUTEX_H

#include "server/base/assertions.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* The lock order. A thread may take a mutex only if all that it holds come earlier in this list,
 * and it releases them in reverse. The log's mutex and those inside core/ come after all of these.
 */
typedef enum lock_rank {
    LOCK_REGISTRY_WORKERS, /* held while the sets are visited, which may lock each */
    LOCK_REGISTRY_LOOP,    /* the only rank of which a thread may hold several, by address */
    LOCK_SET,              /* held while its events wake pending reads and post jobs */
    LOCK_PENDING_READS,    /* held while a task that has waited is posted or finished */

    /* No mutex of the server is taken while one of these is held. */
    LOCK_IDEMPOTENCY,
    LOCK_FEED,
    LOCK_WORKERS,
    LOCK_SHARED_JOB,
    LOCK_CALL_PINS,
    LOCK_COMMITTER,
    LOCK_DATABASE_POOL,
    LOCK_CONFIRMATIONS,
    LOCK_HANDOVER_WAITS,
    LOCK_POLLER,
    LOCK_LOOP_INBOX,
    LOCK_CLIENT_MEMORY,
    LOCK_DOUBTFUL_WRITES,
    LOCK_TOKENS,
    LOCK_SLEEP, /* of a background thread that waits for nothing but time */

    LOCK_FIRST_INNERMOST = LOCK_IDEMPOTENCY,
} lock_rank;

typedef struct mutex {
    pthread_mutex_t native;
    lock_rank rank;
    const struct mutex *outer; /* with assertions: the one that its holder took before it */
} mutex;

typedef struct condition {
    pthread_cond_t native;
} condition;

/* None of these can fail. */
void mutex_init(mutex *self, lock_rank rank);
void mutex_destroy(mutex *self);
void condition_init(condition *self);
void condition_destroy(condition *self);

/* For assertions alone. They speak of the calling thread. */
bool mutex_is_held(const mutex *self);
bool mutex_none_held(void);
bool mutex_is_in_order(const mutex *next);

/* The bookkeeping of the next two. */
void mutex_note_locked(mutex *self);
void mutex_note_unlocked(const mutex *self);

static inline void mutex_lock(mutex *self) {
    assert(mutex_is_in_order(self));
    pthread_mutex_lock(&self->native);
    if (ASSERTIONS_ENABLED) {
        mutex_note_locked(self);
    }
}

static inline void mutex_unlock(mutex *self) {
    if (ASSERTIONS_ENABLED) {
        mutex_note_unlocked(self);
    }
    pthread_mutex_unlock(&self->native);
}

/* These release `held` while they wait, and may return early. The caller holds no other mutex. */
void condition_wait(condition *self, mutex *held);
void condition_wait_for(condition *self, mutex *held, int64_t max_ns);

static inline void condition_signal(condition *self) {
    pthread_cond_signal(&self->native);
}

static inline void condition_broadcast(condition *self) {
    pthread_cond_broadcast(&self->native);
}

#endif
