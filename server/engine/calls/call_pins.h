/* The versions that one run of a request reads: its set as it found it, earlier revisions of that,
 * and other sets. Each is pinned once, and stays the same until the run ends.
 *
 * A read on a worker has counted pins, so that other threads can share its work. Any other run
 * stays on one thread, and pins through that thread's hazard slots, which cost less. */
#ifndef SERVER_ENGINE_CALLS_CALL_PINS_H
#define SERVER_ENGINE_CALLS_CALL_PINS_H

#include "server/engine/calls/version_table.h"
#include "server/engine/sets/placement.h"

/* It must not move. */
typedef struct call_pins {
    const aabb_version *base;
    bool are_counted;

    /* The rest is private. */
    bool is_writer;
    hosted_set *set;
    thread_state *thread;
    mutex lock; /* of `past`, if the pins are counted */
    version_table past;
} call_pins;

/* The caller holds the set until call_pins_end. A read starts from the current version, and the
 * set's writer from the tip. Neither can fail. */
void call_pins_begin_read(call_pins *self, thread_state *thread, hosted_set *set);
void call_pins_begin_write(call_pins *self, thread_state *thread, hosted_set *set);
/* Drops every pin, and lets go of what the thread kept for the run. */
void call_pins_end(call_pins *self);

/* These two are those of a call_world, and return NULL with the problem. */

/* For the thread that began them. */
const aabb_version *call_pins_open_set(call_pins *self, placement *where, const task *request,
                                       aabb_text name, problem *error);
/* Safe on any thread if the pins are counted. */
const aabb_version *call_pins_open_revision(call_pins *self, uint64_t revision, problem *error);

#endif
