/* The watchers of one set that are being kept up to date, and the work of doing so. One thread at a
 * time. A watcher that cannot be served has its feed ended, and stays until it is dismissed. */
#ifndef SERVER_ENGINE_WATCH_ROSTER_H
#define SERVER_ENGINE_WATCH_ROSTER_H

#include "server/engine/watch/lookout.h"

typedef struct roster {
    aabb_list members;
    size_t count;
    lookout index;
} roster;

void roster_init(roster *self);
/* It must have no members. */
void roster_destroy(roster *self);

/* `version` is the one that the others were last told of. */
void roster_admit(roster *self, watcher *newcomer, const aabb_version *version);
/* Frees a watcher that has been admitted. */
void roster_dismiss(roster *self, watcher *leaver);
/* `detail` is a literal. */
void roster_end_all(roster *self, problem_kind kind, const char *detail);

/* Whether a glance, of some tens of microseconds at most, shows that no one needs to be told. */
bool roster_is_untouched(const roster *self, const aabb_version *before, const aabb_version *after);
/* Tells those whose answers changed. It gives up, ending their feeds, once `cancelled` is true. */
void roster_tell(roster *self, const aabb_version *before, const aabb_version *after,
                 const atomic_bool *cancelled);

#endif
