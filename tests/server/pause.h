/* A point at which one thread stops until another, which can wait for that, lets it go on. */
#ifndef TESTS_SERVER_PAUSE_H
#define TESTS_SERVER_PAUSE_H

#include <semaphore.h>

typedef struct pause_point {
    sem_t reached, ended;
} pause_point;

static inline void pause_init(pause_point *self) {
    sem_init(&self->reached, 0, 0);
    sem_init(&self->ended, 0, 0);
}

/* For the thread that stops. */
static inline void pause_here(pause_point *self) {
    sem_post(&self->reached);
    while (sem_wait(&self->ended) != 0) {
    }
}

/* Returns once that thread has stopped. */
static inline void pause_await(pause_point *self) {
    while (sem_wait(&self->reached) != 0) {
    }
}

static inline void pause_end(pause_point *self) {
    sem_post(&self->ended);
}

#endif
