/* Counts the memory of kept keys and replies by the name of the set that was written. An account
 * outlives its set, as the keys do. The owner does the locking. */
#ifndef SERVER_ENGINE_TASK_KEY_ACCOUNTS_H
#define SERVER_ENGINE_TASK_KEY_ACCOUNTS_H

#include "core/memory/list.h"
#include "proto/base/buffer.h"

typedef struct key_account {
    uint64_t key_bytes; /* with those of the account itself */
    uint64_t body_bytes;
    aabb_list bodies;        /* the owner's: oldest first */
    aabb_list unstored_keys; /* the same */
    size_t name_length;
    char name[];
} key_account;

/* Zero has no accounts, and holds no memory whenever it has none. */
typedef struct key_accounts {
    key_account **by_name;
    size_t count, capacity;
    uint64_t key_bytes, body_bytes; /* of all */
} key_accounts;

/* NULL if no key is kept for the set. */
key_account *key_accounts_find(const key_accounts *all, aabb_text set);
/* Counts a key, and opens the account if need be. NULL without memory. */
key_account *key_accounts_add_key(key_accounts *all, aabb_text set, size_t bytes);
/* Frees the account with its last key. */
void key_accounts_remove_key(key_accounts *all, key_account *account, size_t bytes);
void key_accounts_add_body(key_accounts *all, key_account *account, size_t bytes);
void key_accounts_remove_body(key_accounts *all, key_account *account, size_t bytes);

/* The next two look at each account whose name has the prefix. */
uint64_t key_accounts_bytes_under(const key_accounts *all, aabb_text prefix);
/* The one with most bytes of bodies. NULL if none has any. */
key_account *key_accounts_most_bodies(const key_accounts *all, aabb_text prefix);

bool key_accounts_has_most_keys(const key_accounts *all, const key_account *account);

#endif
