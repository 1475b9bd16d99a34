/* A thread that waits until it is woken, its time is up or it is told to stop, with the mutex that
 * guards whatever it waits for. Safe on any thread. */
#ifndef SERVER_BASE_BACKGROUND_THREAD_H
#define SERVER_BASE_BACKGROUND_THREAD_H

#include "server/base/mutex.h"

typedef struct background_thread background_thread;

/* Returns once a wait has told it to stop. */
typedef void background_body(background_thread *self, void *context);

/* Starts the thread. `rank` is its mutex's. NULL if it cannot start. */
background_thread *background_thread_new(background_body *body, void *context, lock_rank rank);
/* Stops the thread and waits for it. Accepts NULL. */
void background_thread_free(background_thread *self);

void background_thread_lock(background_thread *self);
void background_thread_unlock(background_thread *self);
/* For the body, holding the mutex, which is released meanwhile. It may return early. False means
 * that the thread is to stop. */
bool background_thread_wait(background_thread *self, int64_t max_ns);
/* The same, for a body that does not hold the mutex. */
bool background_thread_sleep(background_thread *self, int64_t max_ns);
/* Call it after changing, under the mutex, what the body waits for. */
void background_thread_wake(background_thread *self);

#endif
