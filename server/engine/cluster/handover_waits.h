/* The pending sets that wait for another daemon to hand them over. They have no thread meanwhile,
 * so any number can wait for a holder that has frozen. Safe on any thread. */
#ifndef SERVER_ENGINE_CLUSTER_HANDOVER_WAITS_H
#define SERVER_ENGINE_CLUSTER_HANDOVER_WAITS_H

#include "server/engine/write/write_path.h"

typedef struct handover_waits {
    const write_path *writes;
    mutex lock;
    aabb_list sets;
} handover_waits;

void handover_waits_init(handover_waits *self, const write_path *writes);
/* No set may be waiting. */
void handover_waits_destroy(handover_waits *self);

/* For the writer of the task's set, which has asked for it in vain. Returns whether the task is to
 * wait, and clears its problem. If the set has waited long enough or the client has gone, the
 * problem is `unavailable`. */
bool handover_waits_admit(task *request);
/* Takes the role of writer from the caller, and resumes it when it is time to look again. */
void handover_waits_add(handover_waits *self, hosted_set *set);

/* Call it after marking a set stale. Resumes it if it is waiting. */
void handover_waits_wake(handover_waits *self, hosted_set *set);
/* A periodic job, whose context is the waits. It makes up for messages that were lost. */
void handover_waits_tick(void *context);

#endif
