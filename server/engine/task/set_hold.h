/* A counted reference to a set, which keeps its memory alive even once it is dropped. The registry
 * gives them out. Safe on any thread. */
#ifndef SERVER_ENGINE_TASK_SET_HOLD_H
#define SERVER_ENGINE_TASK_SET_HOLD_H

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct hosted_set hosted_set;

/* Zero holds nothing. */
typedef struct set_hold {
    hosted_set *set;
    atomic_size_t *count;
} set_hold;

/* Leaves the hold zeroed. */
static inline void set_hold_release(set_hold *hold) {
    if (hold->set) {
        assert(*hold->count > 0);
        atomic_fetch_sub_explicit(hold->count, 1, memory_order_release);
        *hold = (set_hold){0};
    }
}

#endif
