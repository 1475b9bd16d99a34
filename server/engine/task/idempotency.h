/* Makes a write with an Idempotency-Key take effect once, by keeping its reply for ten minutes.
 * Safe on any thread. */
#ifndef SERVER_ENGINE_TASK_IDEMPOTENCY_H
#define SERVER_ENGINE_TASK_IDEMPOTENCY_H

#include "server/engine/task/workers.h"
#include "server/store/store.h"

enum {
    LIMIT_KEY_BYTES = 255
};

typedef struct task task;
typedef struct idempotency_table idempotency_table;
typedef struct key_claim key_claim;

/* A task's key, and what tells a retry from another request. */
typedef struct request_key {
    size_t length; /* 0 for none */
    uint64_t fingerprint;
    key_claim *claim; /* once the task is the one that acts under the key */
    char bytes[LIMIT_KEY_BYTES];
} request_key;

/* Starts the fingerprint with the request's method and target. */
bool request_key_set(request_key *key, aabb_text text, unsigned method, aabb_text target,
                     problem *error);
/* Adds body bytes to the fingerprint, if there is a key. */
void request_key_mix(request_key *key, aabb_text bytes);

/* NULL without memory. */
idempotency_table *idempotency_new(engine *owner);
/* No claim may be open. Accepts NULL. */
void idempotency_free(idempotency_table *table);

/* Returns whether the task is to go on and write. If not, it is no longer the caller's: it has been
 * finished, or waits for an earlier task with its key and will be dispatched again. */
bool idempotency_admit(idempotency_table *table, task *request);
/* Copies the reply before the write is committed, so that nothing can fail afterwards. Returns what
 * to store with the write, or NULL without memory. */
const stored_reply *idempotency_prepare(key_claim *claim, aabb_text reply);
/* Ends a claim. The reply is kept if the write succeeded; otherwise the key is free again. */
void idempotency_conclude(key_claim *claim, bool succeeded);
/* Ends a task's claim, and gives it the outcome that a shared store has for its key. */
void idempotency_answer_from(task *request, const stored_reply *stored);

/* A store_reply_visitor, whose context is the table. */
bool idempotency_restore(void *table, const stored_reply *reply, problem *error);
void idempotency_expire(idempotency_table *table, int64_t now_ms);

#endif
