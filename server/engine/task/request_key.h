/* A request's Idempotency-Key, and what tells a retry from another request under the same key. */
#ifndef SERVER_ENGINE_TASK_REQUEST_KEY_H
#define SERVER_ENGINE_TASK_REQUEST_KEY_H

#include "proto/http/request_parser.h"
#include "server/engine/task/caller.h"

enum {
    LIMIT_KEY_BYTES = 255,
    LIMIT_RETRY_WINDOW_SECONDS = 600,
};

typedef struct key_claim key_claim;

typedef struct request_key {
    size_t length; /* 0 for none */
    uint64_t fingerprint;
    int64_t window_ms;
    /* The next three belong to idempotency.h. */
    key_claim *claim; /* once the task is the one that acts under the key */
    bool is_on_worker;
    /* With a claim: this request has been applied before, in a write to a shared store. The store
     * must be asked whether it still has that write before the request is run again. */
    bool was_stored;
    /* The key as it was sent. For a token with a prefix, the token's name and a line feed come
     * first, and no header can hold a line feed. */
    char bytes[LIMIT_TOKEN_NAME_BYTES + 1 + LIMIT_KEY_BYTES];
} request_key;

/* Takes the key and its window from the request's head, and starts the fingerprint with the method
 * and the target. A head without a key leaves it empty. */
bool request_key_set(request_key *key, const http_head *head, const caller *from, problem *error);
/* Adds body bytes to the fingerprint, if there is a key. */
void request_key_mix(request_key *key, aabb_text bytes);
/* Without the name of its token. There must be a key. */
aabb_text request_key_as_sent(const request_key *key);

/* As it is kept, in memory and in the store. */
static inline aabb_text request_key_text(const request_key *key) {
    return (aabb_text){key->bytes, key->length};
}

#endif
