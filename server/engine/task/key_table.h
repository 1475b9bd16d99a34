/* The idempotency keys in memory, found by their bytes, each with its account, the end of its
 * window and perhaps the body of its reply. The owner does the locking. Bodies that the table gives
 * up go on the list `given_up`, for the owner to release once it has unlocked.
 *
 * In a cluster a key can also be removed before its window ends, and a set's keys can be listed.
 * The links for that would make a key a third larger, so a lone daemon's keys do without them. */
#ifndef SERVER_ENGINE_TASK_KEY_TABLE_H
#define SERVER_ENGINE_TASK_KEY_TABLE_H

#include "proto/base/body_form.h"
#include "server/engine/task/key_accounts.h"
#include "server/engine/task/request_key.h"

#include <stdatomic.h>

typedef struct kept_key kept_key;

/* Its references are counted, so that a retry can copy it without the lock. */
typedef struct kept_body {
    aabb_link link; /* in its key's account */
    kept_key *key;
    uint64_t revision;
    size_t length;
    atomic_uint reference_count;
    body_form form;
    char bytes[];
} kept_body;

/* A copy, with one reference. NULL without memory. */
kept_body *kept_body_new(aabb_text text, body_form form, uint64_t revision);
/* Accepts NULL. */
void kept_body_release(kept_body *body);

typedef enum kept_key_state {
    KEPT_KEY_CLAIMED,
    KEPT_KEY_WITH_BODY,
    KEPT_KEY_WITHOUT_BODY,
} kept_key_state;

/* A set that is written 60 times a second has 36,000 of these, so they are kept small. */
struct kept_key {
    union {
        key_claim *claim;
        kept_body *body;
        uint64_t revision;
    }; /* by `state` */
    uint64_t fingerprint;
    key_account *account; /* NULL until it is charged */
    union {
        kept_key *next; /* of those that expire at the same tick, unless it has links */
        /* Of a claimed key: NULL, or a kept one with the same bytes, which it hides. That stays in
         * the table in every other way, and is found again if the claimed key is removed. */
        kept_key *hidden;
    };
    uint16_t length;
    uint8_t state;
    bool has_links : 1;
    bool is_hidden : 1;
    bool is_stored : 1; /* its write went to a shared store */
    char bytes[];
};

/* A claimed key of at most UINT16_MAX bytes. NULL without memory. */
kept_key *kept_key_new(aabb_text text, uint64_t fingerprint, bool has_links);
/* For a key that is in no table. */
void kept_key_free(kept_key *key);

static inline aabb_text kept_key_text(const kept_key *key) {
    return (aabb_text){key->bytes, key->length};
}

/* The next two are for a key that is not claimed. The second needs its links, and gives a time of
 * the steady clock. */
uint64_t kept_key_revision(const kept_key *key);
int64_t kept_key_end_ns(const kept_key *key);

enum {
    KEY_WHEEL_TICKS = 2560
};

/* The keys that expire at one tick. */
typedef struct key_tick {
    kept_key *without_links;
    aabb_list with_links;
} key_tick;

typedef struct key_table {
    void *by_key;
    key_accounts accounts;
    int64_t next_tick;               /* the keys of all earlier ones have been forgotten */
    key_tick wheel[KEY_WHEEL_TICKS]; /* from then on */
} key_table;

/* For a zeroed table. */
void key_table_init(key_table *table);
/* No key may be claimed. */
void key_table_destroy(key_table *table, aabb_list *given_up);

/* Takes the key over and returns it, unless the table has one with the same bytes: then it returns
 * that. NULL without memory. */
kept_key *key_table_add(key_table *table, kept_key *key);
/* Takes over a claimed key in front of a kept one that has the same bytes, and links. */
void key_table_hide(key_table *table, kept_key *kept, kept_key *claimed);
/* Charges a claimed key to that set, in place of any other. False without memory. */
bool key_table_charge(key_table *table, kept_key *key, aabb_text set);
/* Keeps a charged key for at least that long, which is at most the longest window. Takes over the
 * body, which may be NULL. Any key that it hides is forgotten. */
void key_table_keep(key_table *table, kept_key *key, int64_t keep_ms, uint64_t revision,
                    kept_body *body, aabb_list *given_up);
/* Takes over a claimed key with links, and keeps it as its set's oldest, behind any claim on its
 * bytes. If they are kept already, it is freed. Takes over the body too. False without memory. */
bool key_table_import(key_table *table, kept_key *key, aabb_text set, int64_t keep_ms,
                      uint64_t revision, kept_body *body, aabb_list *given_up);
/* Frees a claimed key. */
void key_table_remove(key_table *table, kept_key *key);

/* The rest do a little at a time, so that the lock is never held for long. They return whether
 * they are done. */

/* Forgets the keys whose windows have ended by that time of the steady clock. */
bool key_table_expire_some(key_table *table, int64_t now_ns, aabb_list *given_up);
/* Gives up the account's oldest bodies until it has at most `kept_bytes` of them. */
bool key_table_trim_some(key_table *table, key_account *account, uint64_t kept_bytes,
                         aabb_list *given_up);

/* The next two concern the kept keys with links that are not stored. */

/* Forgets those of the account, which may close it. */
bool key_table_forget_some(key_table *table, key_account *account, aabb_list *given_up);

typedef void kept_key_visitor(void *context, const kept_key *key);

/* Visits the keys of `unvisited`, newest first, and returns each to its account's `unstored_keys`,
 * from which the owner has moved them all. */
bool key_table_visit_some(aabb_list *unvisited, kept_key_visitor *visit, void *context);

#endif
