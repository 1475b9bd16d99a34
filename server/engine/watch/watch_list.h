/* The watchers of one set that are being kept up to date, and the work of doing so. One thread at a
 * time. A watcher that cannot be served has its feed ended, and stays until it is removed. Zero is
 * an empty list. */
#ifndef SERVER_ENGINE_WATCH_WATCH_LIST_H
#define SERVER_ENGINE_WATCH_WATCH_LIST_H

#include "server/engine/watch/watch_index.h"

typedef struct watch_list {
    aabb_list members;
    size_t count;
    watch_index index;
} watch_list;

/* It must have no members. */
void watch_list_destroy(watch_list *self);

/* `version` is the one that the others were last notified of. */
void watch_list_add(watch_list *self, watcher *added, const aabb_version *version);
/* Frees a watcher that has been added. */
void watch_list_remove(watch_list *self, watcher *removed);
/* `detail` is a literal. */
void watch_list_end_all(watch_list *self, problem_kind kind, const char *detail);

/* Whether a quick check, of some tens of microseconds at most, shows that no one needs an event. */
bool watch_list_is_untouched(const watch_list *self, const aabb_version *before,
                             const aabb_version *after);
/* Gives an event to those whose answers changed. It gives up, ending their feeds, once `cancelled`
 * is true. */
void watch_list_notify(watch_list *self, const aabb_version *before, const aabb_version *after,
                       const atomic_bool *cancelled);

#endif
