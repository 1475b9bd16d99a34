/* Takes a prepared write through the store, and only then lets it be seen. For the set's writer,
 * unless it says otherwise.
 *
 * A write to a durable set's boxes is sealed and posted to the committer, and the writer goes
 * straight on to the next, which builds on it. If one fails, those behind it fail too, until the
 * writer has undone them. A write that creates, configures or drops the set is waited for. */
#ifndef SERVER_ENGINE_WRITE_PUBLISH_H
#define SERVER_ENGINE_WRITE_PUBLISH_H

#include "server/engine/write/change.h"
#include "server/engine/write/write_path.h"

/* Both return true if the task must go to publish_post before the writer does anything else with
 * the set. Otherwise it has its outcome, for the caller to finish. */

/* Takes over the change. */
bool publish_change(const write_path *path, const thread_state *thread, task *request,
                    const set_change *change);
/* A refusal may rest on writes that are not stored yet, so it is answered after them. */
bool publish_refusal(task *request);

/* Gives the task to the committer. `done` gets the task's commit, whose context is the path. */
void publish_post(const write_path *path, task *request, commit_callback *done);
/* For `done`, on the committer. Publishes the write or records its failure, and returns whether the
 * task has its outcome. If not, another daemon wrote first, and the task is back with its set. */
bool publish_complete(task *request, const problem *failure);

/* Publishes a version that only changes the set's layout, with no write in flight. Accepts NULL. */
void publish_step(hosted_set *set, const aabb_version *version);

/* Waits until none of the set's writes is with the committer, and undoes those that failed. Not on
 * a loop. */
void publish_await_commits(const write_path *path, hosted_set *set);
/* Whether the set's tip rests on writes that a full store is likely to refuse. */
bool publish_may_be_refused(const hosted_set *set);

#endif
