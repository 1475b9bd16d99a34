/* Takes a prepared write through the store, and only then lets it be seen. For the set's writer.
 *
 * A write to a set's boxes is sealed and posted, and the writer goes straight on to the next, which
 * chains on it. If one fails, the set is `failed` and those behind it fail too, until the writer
 * recovers. A write that creates, configures or drops the set is waited for instead. */
#ifndef SERVER_ENGINE_WRITE_PUBLISH_H
#define SERVER_ENGINE_WRITE_PUBLISH_H

#include "server/engine/write/change.h"

/* Both return true if the task is no longer the caller's: it will be finished once the store has
 * answered. Otherwise it has its outcome, for the caller to finish. */

/* Takes over the change. */
bool publish_change(engine_thread *thread, task *request, const set_change *change);
/* A refusal may rest on writes that are not stored yet, so it waits its turn behind them. */
bool publish_refusal(task *request);

/* Makes the set exist, end or have other options, with the store's word for it or with no store. */
void publish_standing(hosted_set *set, bool exists, set_options options);
/* Ends a set on this daemon alone. */
void publish_unload(hosted_set *set);

/* Waits until none of the set's writes is with the store, and undoes those that failed. For a
 * worker. */
void publish_await_commits(hosted_set *set);

#endif
