/* Makes a write with an Idempotency-Key take effect once, by keeping its key for its retry window
 * and its reply for as much of that as there is room. Safe on any thread.
 *
 * Keys and the bodies of replies are charged to the set that was written, and each kind has a share
 * of --max-memory. Past theirs, the set with most bodies gives up its oldest, and a retry is then
 * told the revision alone. A key is never given up, so past theirs the set with most keys gets no
 * more.
 *
 * A shared store alone knows whether a write to it stands, since a failover may have lost it. So
 * the key of such a write has no body here, and a retry is sent on to ask. The other keys of a
 * cluster are those of sets that are not durable, and they go from daemon to daemon with their set.
 */
#ifndef SERVER_ENGINE_TASK_IDEMPOTENCY_H
#define SERVER_ENGINE_TASK_IDEMPOTENCY_H

#include "server/engine/task/request_key.h"
#include "server/engine/task/workers.h"
#include "server/store/store.h"

typedef struct idempotency_table idempotency_table;

/* Retries that had to wait go on in `pool`. NULL without memory. */
idempotency_table *idempotency_new(workers *pool, bool store_is_shared);
/* No claim may be open. Accepts NULL. */
void idempotency_free(idempotency_table *table);

/* Where a retry's answer goes: the first reply and the form that it had, or else a problem. */
typedef struct key_answer {
    buffer *reply;
    body_form *form;
    problem *error;
} key_answer;

typedef enum key_verdict {
    KEY_PROCEED,  /* there is no key, or the request has claimed it; see `was_stored` */
    KEY_ANSWERED, /* with the earlier reply, or with a problem */
    KEY_WAITING,  /* `retry` is posted, once any earlier request's claim has ended */
} key_verdict;

key_verdict idempotency_admit(idempotency_table *table, request_key *key, job *retry,
                              key_answer to);
/* For a key with a claim. Takes its memory before the write is committed, so that nothing can fail
 * afterwards, and gives the write its `reply`, which lasts as long as the claim and `body`. False,
 * with the problem, if there is no room for the key. Past the keys' share that is
 * PROBLEM_TOO_MANY_KEYS, which no reclaiming can mend. It may be called again for a write that is
 * run again, and the last call counts. */
bool idempotency_prepare(request_key *key, store_write *write, aabb_text body, body_form form,
                         bool drops_set, problem *error);
/* Ends the key's claim. The key is kept if the write succeeded; otherwise it is as it would
 * be had there been no claim. */
void idempotency_conclude(request_key *key, bool succeeded);
/* Ends the key's claim, and answers with what a store has under that key. */
void idempotency_answer_from(request_key *key, const stored_reply *stored, key_answer to);

/* The next three are for a shared store, and concern the set's keys whose writes did not go to it.
 * Calls for one set must not overlap. They take time by the number of those keys alone. */

/* Appends them as in handed_keys.h, with about 1 MiB of the newest bodies. A key whose claim is
 * still open is left out, so every write that was applied must have been concluded. False without
 * memory. */
bool idempotency_export_set(idempotency_table *table, aabb_text set, buffer *out);
/* Adds those that were exported, past the keys' share if need be. One that is kept here already
 * stays as it is. False, with the problem, for damaged bytes or without memory, and then some may
 * have been added. */
bool idempotency_import_set(idempotency_table *table, aabb_text set, aabb_text bytes,
                            problem *error);
/* Open claims stay, but lose what was imported under them. */
void idempotency_forget_set(idempotency_table *table, aabb_text set);

/* For a key with a claim, just before its request is run. If the key has been imported since it was
 * claimed, this answers as for any retry, ends the claim and returns true. */
bool idempotency_answer_if_imported(request_key *key, key_answer to);

/* A store_reply_visitor, whose context is the table, for a store that is not shared. Before any
 * other thread uses the table. */
bool idempotency_restore(void *context, const stored_reply *reply, problem *error);
/* Forgets the keys whose windows have ended by that time of the steady clock. */
void idempotency_expire(idempotency_table *table, int64_t now_ns);

/* The memory of the keys and replies that are kept for the set of that name. */
uint64_t idempotency_bytes_of(idempotency_table *table, aabb_text set);
/* The same for all names with the prefix, those of dropped sets included. */
uint64_t idempotency_bytes_under(idempotency_table *table, aabb_text prefix);
/* The bytes of replies of the set, among those with the prefix, that has most. */
uint64_t idempotency_largest_replies(idempotency_table *table, aabb_text prefix);
/* Gives up the older half of that set's replies. Returns whether there were any. */
bool idempotency_give_up_replies(idempotency_table *table, aabb_text prefix);
/* Gives up all the replies of a set that has been dropped. Its keys stay. */
void idempotency_give_up_set(idempotency_table *table, aabb_text set);

#endif
