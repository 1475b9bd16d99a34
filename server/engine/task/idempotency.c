#include "server/engine/task/idempotency.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/mutex.h"
#include "server/engine/task/handed_keys.h"
#include "server/engine/task/key_table.h"

/* The shares are parts of this where memory has no limit. */
#define NOMINAL_LIMIT_BYTES (4 * GIB)
/* A longer reply is not copied on an event loop. */
#define LOOP_COPY_BYTES (256 * KIB)
#define EXPORTED_BODY_BYTES MIB

enum {
    BODY_SHARE_DIVISOR = 16,
    KEY_SHARE_DIVISOR = 4,
};

struct key_claim {
    idempotency_table *table;
    kept_key *key;
    aabb_list waiting; /* the jobs of retries that came before it ended */
    kept_body *body;   /* NULL if the reply will not be kept */
    bool is_stored;    /* its write goes to a shared store */
    stored_reply reply;
};

struct idempotency_table {
    workers *pool;
    bool store_is_shared;
    mutex lock;
    key_table keys;
};

static uint64_t share_bytes(unsigned divisor) {
    uint64_t limit = budget_limit_bytes();
    return (limit == UINT64_MAX ? NOMINAL_LIMIT_BYTES : limit) / divisor;
}

static bool body_fits(aabb_text text) {
    return text.length > 0 && text.length < share_bytes(BODY_SHARE_DIVISOR);
}

/* NULL if there is no room for it, which is no failure. */
static kept_body *copy_body(const stored_reply *reply) {
    return body_fits(reply->body) ? kept_body_new(reply->body, reply->form, reply->revision) : NULL;
}

/* Releases the lock, and then the bodies that were given up under it. */
static void unlock_and_release(idempotency_table *table, aabb_list *given_up) {
    mutex_unlock(&table->lock);
    for (aabb_link *link; (link = aabb_list_pop_front(given_up));) {
        kept_body_release(AABB_CONTAINER_OF(link, kept_body, link));
    }
}

static void trim_set(idempotency_table *table, aabb_text set, uint64_t kept_bytes) {
    for (bool is_done = false; !is_done;) {
        aabb_list given_up = {0};
        mutex_lock(&table->lock);
        key_account *account = key_accounts_find(&table->keys.accounts, set);
        is_done = !account || key_table_trim_some(&table->keys, account, kept_bytes, &given_up);
        unlock_and_release(table, &given_up);
    }
}

/* Finding the largest account means looking at all, so it gives up an eighth at a time. */
static void trim_to_share(idempotency_table *table) {
    for (bool fits = false; !fits;) {
        aabb_list given_up = {0};
        mutex_lock(&table->lock);
        fits = table->keys.accounts.body_bytes <= share_bytes(BODY_SHARE_DIVISOR);
        if (!fits) {
            key_account *largest = key_accounts_most_bodies(&table->keys.accounts, TEXT(""));
            key_table_trim_some(&table->keys, largest, largest->body_bytes / 8 * 7, &given_up);
        }
        unlock_and_release(table, &given_up);
    }
}

void idempotency_expire(idempotency_table *table, int64_t now_ns) {
    for (bool is_done = false; !is_done;) {
        aabb_list given_up = {0};
        mutex_lock(&table->lock);
        is_done = key_table_expire_some(&table->keys, now_ns, &given_up);
        unlock_and_release(table, &given_up);
    }
}

idempotency_table *idempotency_new(workers *pool, bool store_is_shared) {
    idempotency_table *table = aabb_alloc_zeroed(sizeof *table);
    if (table) {
        table->pool = pool;
        table->store_is_shared = store_is_shared;
        key_table_init(&table->keys);
        mutex_init(&table->lock, LOCK_IDEMPOTENCY);
    }
    return table;
}

void idempotency_free(idempotency_table *table) {
    if (table) {
        aabb_list given_up = {0};
        mutex_lock(&table->lock);
        key_table_destroy(&table->keys, &given_up);
        unlock_and_release(table, &given_up);
        mutex_destroy(&table->lock);
        aabb_free(table, sizeof *table);
    }
}

/* A retry that has no memory for the reply must still learn that its write was applied. */
static void answer(const request_key *key, const stored_reply *first, key_answer to) {
    aabb_text sent = request_key_as_sent(key);
    if (first->fingerprint != key->fingerprint) {
        problem_set(to.error, PROBLEM_KEY_REUSED,
                    "the Idempotency-Key \"%.*s\" was used for another request", TEXT_ARGS(sent));
        return;
    }
    buffer_append(to.reply, first->body);
    if (first->body.length == 0 || to.reply->failed) {
        buffer_free(to.reply);
        problem_set(to.error, PROBLEM_REPLY_GONE,
                    "the write under the Idempotency-Key \"%.*s\" was applied, but its reply was "
                    "given up, for room or because its set was dropped",
                    TEXT_ARGS(sent));
        to.error->revision = first->revision;
        return;
    }
    *to.form = first->form;
}

/* Answers from the key's first use. Releases the lock, since copying the reply can take long. */
static void unlock_and_answer(idempotency_table *table, const kept_key *kept,
                              const request_key *key, key_answer to) {
    kept_body *body = kept->state == KEPT_KEY_WITH_BODY ? kept->body : NULL;
    stored_reply first = {.fingerprint = kept->fingerprint, .revision = kept_key_revision(kept)};
    if (body) {
        body->reference_count++;
        first.body = (aabb_text){body->bytes, body->length};
        first.form = body->form;
    }
    mutex_unlock(&table->lock);
    answer(key, &first, to);
    kept_body_release(body);
}

/* A claim lasts only as long as its request, and a delete must get one however full memory is. NULL
 * without memory. */
static key_claim *claim_new(idempotency_table *table, const request_key *key) {
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    key_claim *claim = aabb_alloc(sizeof *claim);
    kept_key *claimed =
        claim ? kept_key_new(request_key_text(key), key->fingerprint, table->store_is_shared)
              : NULL;
    budget_spend_on(before);
    if (!claimed) {
        aabb_free(claim, sizeof *claim);
        return NULL;
    }
    *claim = (key_claim){.table = table, .key = claimed};
    claimed->claim = claim;
    return claim;
}

/* For a retry, which has found `kept`. Releases the lock. */
static key_verdict unlock_and_admit_retry(idempotency_table *table, const kept_key *kept,
                                          request_key *key, job *retry, key_answer to) {
    if (kept->state == KEPT_KEY_CLAIMED) {
        key->is_on_worker = true;
        aabb_list_push_back(&kept->claim->waiting, &retry->link);
        mutex_unlock(&table->lock);
        return KEY_WAITING;
    }
    if (kept->state == KEPT_KEY_WITH_BODY && kept->body->length > LOOP_COPY_BYTES &&
        !key->is_on_worker) {
        key->is_on_worker = true;
        mutex_unlock(&table->lock);
        workers_post(table->pool, retry);
        return KEY_WAITING;
    }
    unlock_and_answer(table, kept, key, to);
    return KEY_ANSWERED;
}

key_verdict idempotency_admit(idempotency_table *table, request_key *key, job *retry,
                              key_answer to) {
    if (key->length == 0 || key->claim) {
        return KEY_PROCEED;
    }
    key_claim *claim = claim_new(table, key);
    if (!claim) {
        problem_no_memory(to.error);
        return KEY_ANSWERED;
    }
    key_verdict verdict = KEY_ANSWERED;
    mutex_lock(&table->lock);
    kept_key *found = key_table_add(&table->keys, claim->key);
    bool was_stored = found && found->is_stored && found->fingerprint == key->fingerprint;
    if (was_stored) {
        key_table_hide(&table->keys, found, claim->key);
    }
    if (found == claim->key || was_stored) {
        mutex_unlock(&table->lock);
        key->claim = claim;
        key->was_stored = was_stored;
        return KEY_PROCEED;
    }
    if (found) {
        verdict = unlock_and_admit_retry(table, found, key, retry, to);
    } else {
        mutex_unlock(&table->lock);
        problem_no_memory(to.error);
    }
    kept_key_free(claim->key);
    aabb_free(claim, sizeof *claim);
    return verdict;
}

/* Refusing the set with most keys is not enough, since two could overtake each other for ever. So
 * at 1.25 times the share every set with more than an even part of it is refused, and at 1.5 times
 * their deletes are too. */
static bool has_room(const key_accounts *all, const key_account *account, bool only_deletes) {
    uint64_t share = share_bytes(KEY_SHARE_DIVISOR);
    if (all->key_bytes <= share) {
        return true;
    }
    bool is_modest = account->key_bytes <= share / all->count;
    if (only_deletes) {
        return is_modest || all->key_bytes <= share + share / 2;
    }
    return (is_modest || all->key_bytes <= share + share / 4) &&
           !key_accounts_has_most_keys(all, account);
}

static bool reserve_key(key_claim *claim, const store_write *write, bool drops_set,
                        problem *error) {
    idempotency_table *table = claim->table;
    kept_key *key = claim->key;
    mutex_lock(&table->lock);
    bool is_charged = key_table_charge(&table->keys, key, write->set.name);
    bool fits = is_charged &&
                (drops_set || has_room(&table->keys.accounts, key->account, write->only_deletes));
    mutex_unlock(&table->lock);
    if (!is_charged) {
        return problem_no_memory(error);
    }
    return fits || problem_set(error, PROBLEM_TOO_MANY_KEYS,
                               "set %.*s has more idempotency keys than there is room for; send "
                               "Aabbd-Retry-Window to have them kept for less time",
                               TEXT_ARGS(write->set.name));
}

bool idempotency_prepare(request_key *key, store_write *write, aabb_text body, body_form form,
                         bool drops_set, problem *error) {
    key_claim *claim = key->claim;
    /* A delete gets its key however full memory is. */
    budget_purpose before = budget_spend_on(write->only_deletes ? BUDGET_UNLIMITED : BUDGET_GROWTH);
    bool reserved = reserve_key(claim, write, drops_set, error);
    budget_spend_on(before);
    if (!reserved) {
        return false;
    }
    kept_body_release(claim->body);
    claim->is_stored = claim->table->store_is_shared && write->verb != STORE_NOTHING;
    claim->reply = (stored_reply){
        .key = kept_key_text(claim->key),
        .fingerprint = key->fingerprint,
        .body = body,
        .set = write->set.name,
        .revision = write->set.revision,
        .keep_ms = key->window_ms,
        .form = form,
    };
    claim->body = claim->is_stored ? NULL : copy_body(&claim->reply);
    if (claim->is_stored ? !body_fits(body) : !claim->body) {
        claim->reply.body.length = 0;
    }
    write->reply = &claim->reply;
    return true;
}

void idempotency_conclude(request_key *key, bool succeeded) {
    key_claim *claim = key->claim;
    idempotency_table *table = claim->table;
    aabb_list given_up = {0};
    key->claim = NULL;
    mutex_lock(&table->lock);
    if (succeeded) {
        claim->key->is_stored = claim->is_stored;
        key_table_keep(&table->keys, claim->key, claim->reply.keep_ms, claim->reply.revision,
                       claim->body, &given_up);
    } else {
        key_table_remove(&table->keys, claim->key);
    }
    unlock_and_release(table, &given_up);
    if (succeeded) {
        trim_to_share(table);
    } else {
        kept_body_release(claim->body);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(&claim->waiting));) {
        workers_post(table->pool, AABB_CONTAINER_OF(link, job, link));
    }
    aabb_free(claim, sizeof *claim);
}

void idempotency_answer_from(request_key *key, const stored_reply *stored, key_answer to) {
    answer(key, stored, to);
    idempotency_conclude(key, false);
}

bool idempotency_answer_if_imported(request_key *key, key_answer to) {
    idempotency_table *table = key->claim->table;
    if (!table->store_is_shared) {
        return false;
    }
    mutex_lock(&table->lock);
    const kept_key *earlier = key->claim->key->hidden;
    if (!earlier || earlier->is_stored) {
        mutex_unlock(&table->lock);
        return false;
    }
    unlock_and_answer(table, earlier, key, to);
    idempotency_conclude(key, false);
    return true;
}

/* A key for a reply that was read from a store. NULL, with the problem, if there can be none. */
static kept_key *key_for(const idempotency_table *table, const stored_reply *stored,
                         problem *error) {
    if (stored->key.length == 0 || stored->key.length > UINT16_MAX ||
        stored->set.length > LIMIT_SET_NAME_BYTES) {
        store_damaged(error, "a reply's key or set is not valid");
        return NULL;
    }
    kept_key *key = kept_key_new(stored->key, stored->fingerprint, table->store_is_shared);
    if (!key) {
        problem_no_memory(error);
    }
    return key;
}

static int64_t keep_ms_of(const stored_reply *stored) {
    const int64_t most_ms = LIMIT_RETRY_WINDOW_SECONDS * INT64_C(1000);
    return stored->keep_ms < 0 ? 0 : stored->keep_ms > most_ms ? most_ms : stored->keep_ms;
}

static bool add_restored(idempotency_table *table, kept_key *key, const stored_reply *reply,
                         aabb_list *given_up, problem *error) {
    const kept_key *found = key_table_add(&table->keys, key);
    if (found != key) {
        kept_key_free(key);
        return found ? store_damaged(error, "a key has two replies") : problem_no_memory(error);
    }
    if (!key_table_charge(&table->keys, key, reply->set)) {
        key_table_remove(&table->keys, key);
        return problem_no_memory(error);
    }
    kept_body *body = copy_body(reply);
    key_table_keep(&table->keys, key, keep_ms_of(reply), reply->revision, body, given_up);
    return true;
}

bool idempotency_restore(void *context, const stored_reply *reply, problem *error) {
    idempotency_table *table = context;
    assert(!table->store_is_shared);
    kept_key *key = key_for(table, reply, error);
    if (!key) {
        return false;
    }
    aabb_list given_up = {0};
    mutex_lock(&table->lock);
    bool added = add_restored(table, key, reply, &given_up, error);
    unlock_and_release(table, &given_up);
    trim_to_share(table);
    return added;
}

typedef struct key_export {
    buffer *out;
    int64_t now_ns, now_ms; /* one moment, by the steady clock and by the store's */
    size_t body_room_bytes;
} key_export;

static void export_key(void *context, const kept_key *key) {
    key_export *to = context;
    stored_reply reply = {
        .key = kept_key_text(key),
        .fingerprint = key->fingerprint,
        .revision = kept_key_revision(key),
        .keep_ms = (kept_key_end_ns(key) - to->now_ns) / NS_PER_MS + 1,
    };
    if (key->state == KEPT_KEY_WITH_BODY && key->body->length <= to->body_room_bytes) {
        reply.body = (aabb_text){key->body->bytes, key->body->length};
        reply.form = key->body->form;
        to->body_room_bytes -= reply.body.length;
    }
    handed_keys_add(to->out, &reply, to->now_ms);
}

bool idempotency_export_set(idempotency_table *table, aabb_text set, buffer *out) {
    key_export to = {out, clock_steady_ns(), store_clock_ms(), EXPORTED_BODY_BYTES};
    size_t start = out->length;
    aabb_list unvisited = {0};
    mutex_lock(&table->lock);
    key_account *account = key_accounts_find(&table->keys.accounts, set);
    if (account) {
        aabb_list_move_all(&unvisited, &account->unstored_keys);
    }
    mutex_unlock(&table->lock);
    for (bool is_done = false; !is_done;) {
        mutex_lock(&table->lock);
        is_done = key_table_visit_some(&unvisited, export_key, &to);
        mutex_unlock(&table->lock);
    }
    handed_keys_finish(out, start, set);
    return !out->failed;
}

static bool import_key(void *context, const stored_reply *reply, problem *error) {
    idempotency_table *table = context;
    kept_key *key = key_for(table, reply, error);
    if (!key) {
        return false;
    }
    kept_body *body = copy_body(reply);
    aabb_list given_up = {0};
    mutex_lock(&table->lock);
    bool added = key_table_import(&table->keys, key, reply->set, keep_ms_of(reply), reply->revision,
                                  body, &given_up);
    unlock_and_release(table, &given_up);
    return added || problem_no_memory(error);
}

bool idempotency_import_set(idempotency_table *table, aabb_text set, aabb_text bytes,
                            problem *error) {
    assert(table->store_is_shared);
    bool imported = handed_keys_read(bytes, set, import_key, table, error);
    trim_to_share(table);
    return imported;
}

void idempotency_forget_set(idempotency_table *table, aabb_text set) {
    for (bool is_done = false; !is_done;) {
        aabb_list given_up = {0};
        mutex_lock(&table->lock);
        key_account *account = key_accounts_find(&table->keys.accounts, set);
        is_done = !account || key_table_forget_some(&table->keys, account, &given_up);
        unlock_and_release(table, &given_up);
    }
}

uint64_t idempotency_bytes_of(idempotency_table *table, aabb_text set) {
    mutex_lock(&table->lock);
    const key_account *account = key_accounts_find(&table->keys.accounts, set);
    uint64_t bytes = account ? account->key_bytes + account->body_bytes : 0;
    mutex_unlock(&table->lock);
    return bytes;
}

uint64_t idempotency_bytes_under(idempotency_table *table, aabb_text prefix) {
    mutex_lock(&table->lock);
    uint64_t bytes = key_accounts_bytes_under(&table->keys.accounts, prefix);
    mutex_unlock(&table->lock);
    return bytes;
}

uint64_t idempotency_largest_replies(idempotency_table *table, aabb_text prefix) {
    mutex_lock(&table->lock);
    const key_account *largest = key_accounts_most_bodies(&table->keys.accounts, prefix);
    uint64_t bytes = largest ? largest->body_bytes : 0;
    mutex_unlock(&table->lock);
    return bytes;
}

bool idempotency_give_up_replies(idempotency_table *table, aabb_text prefix) {
    /* The account may be closed between two steps, so it is found again by its name. */
    char name[LIMIT_SET_NAME_BYTES];
    aabb_text set = {name, 0};
    uint64_t bytes = 0;
    mutex_lock(&table->lock);
    const key_account *largest = key_accounts_most_bodies(&table->keys.accounts, prefix);
    if (largest) {
        set.length = largest->name_length;
        memcpy(name, largest->name, set.length);
        bytes = largest->body_bytes;
    }
    mutex_unlock(&table->lock);
    if (bytes > 0) {
        trim_set(table, set, bytes / 2);
    }
    return bytes > 0;
}

void idempotency_give_up_set(idempotency_table *table, aabb_text set) {
    trim_set(table, set, 0);
}
