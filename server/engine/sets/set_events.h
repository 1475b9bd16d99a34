/* Tells higher layers what happens to sets, without the lower ones knowing who listens. Listeners
 * subscribe at start-up, before any set exists. Zero has no listeners. */
#ifndef SERVER_ENGINE_SETS_SET_EVENTS_H
#define SERVER_ENGINE_SETS_SET_EVENTS_H

#include "server/engine/task/set_hold.h"

typedef enum set_event {
    /* A write or maintenance has run, so the tip may have changed. On the set's writer. */
    SET_EVENT_WRITTEN,
    /* The store has taken a write to the set's boxes. On the committer. */
    SET_EVENT_COMMITTED,
    /* The set has a new current version. With the set's lock held. */
    SET_EVENT_PUBLISHED,
    /* The set has been dropped or unloaded. With the set's lock held. */
    SET_EVENT_ENDED,
    SET_EVENT_COUNT,
} set_event;

enum {
    SET_EVENT_MAX_LISTENERS = 4
};

/* It must not wait, since it may run on an event loop. */
typedef void set_listener(void *context, hosted_set *set);

typedef struct set_subscription {
    set_listener *listener;
    void *context;
} set_subscription;

typedef struct set_events {
    size_t count[SET_EVENT_COUNT];
    set_subscription subscription[SET_EVENT_COUNT][SET_EVENT_MAX_LISTENERS];
} set_events;

static inline void set_events_subscribe(set_events *events, set_event kind, set_listener *listener,
                                        void *context) {
    assert(events->count[kind] < SET_EVENT_MAX_LISTENERS);
    events->subscription[kind][events->count[kind]++] = (set_subscription){listener, context};
}

static inline void set_events_emit(const set_events *events, set_event kind, hosted_set *set) {
    for (size_t i = 0; i < events->count[kind]; i++) {
        const set_subscription *each = &events->subscription[kind][i];
        each->listener(each->context, set);
    }
}

#endif
