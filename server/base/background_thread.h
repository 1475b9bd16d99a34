/* A background thread that rests until it is woken, its time is up or it is told to stop, with the
 * lock that guards whatever it waits for. Safe on any thread. */
#ifndef SERVER_BASE_BACKGROUND_THREAD_H
#define SERVER_BASE_BACKGROUND_THREAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct background_thread background_thread;

/* Starts `body`, which returns once background_thread_wait has said so. NULL if it cannot. */
background_thread *background_thread_new(void (*body)(background_thread *self, void *context),
                                         void *context);
/* Stops the thread and waits for it. Accepts NULL. */
void background_thread_free(background_thread *self);

void background_thread_lock(background_thread *self);
void background_thread_unlock(background_thread *self);
/* For the body, holding the lock, which is let go meanwhile. It may return early. False means
 * stop. */
bool background_thread_wait(background_thread *self, int64_t max_ns);
/* The same, for a body that does not hold the lock. */
bool background_thread_sleep(background_thread *self, int64_t max_ns);
/* Call it after changing, under the lock, what the body waits for. */
void background_thread_wake(background_thread *self);

#endif
