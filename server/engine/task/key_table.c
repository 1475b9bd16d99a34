#include "server/engine/task/key_table.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"

#include <search.h>

#define TICK_NS (250 * NS_PER_MS)

enum {
    /* How many keys or bodies one call lets go of. */
    STEP_COUNT = 64,
    /* About what malloc adds to a block. A key also has a node in tsearch's tree. */
    BLOCK_OVERHEAD_BYTES = 16,
    KEY_OVERHEAD_BYTES = BLOCK_OVERHEAD_BYTES + 32,
};

_Static_assert((KEY_WHEEL_TICKS - 2) * TICK_NS > LIMIT_RETRY_WINDOW_SECONDS * NS_PER_SECOND,
               "the wheel must span the longest window");

static size_t body_cost(const kept_body *body) {
    return sizeof *body + body->length + BLOCK_OVERHEAD_BYTES;
}

kept_body *kept_body_new(aabb_text text, body_form form, uint64_t revision) {
    kept_body *body = aabb_alloc(sizeof *body + text.length);
    if (body) {
        *body = (kept_body){
            .revision = revision, .length = text.length, .reference_count = 1, .form = form};
        memcpy(body->bytes, text.bytes, text.length);
    }
    return body;
}

void kept_body_release(kept_body *body) {
    if (body && --body->reference_count == 0) {
        aabb_free(body, sizeof *body + body->length);
    }
}

/* They lie just before their key, in the same block. */
typedef struct key_links {
    aabb_link in_tick, in_account;
    int64_t end_ns;
} key_links;

static key_links *links_of(const kept_key *key) {
    assert(key->has_links);
    return (key_links *)key - 1;
}

#define KEY_OF(link, member) ((kept_key *)(AABB_CONTAINER_OF(link, key_links, member) + 1))

static size_t key_size(size_t length, bool has_links) {
    return (has_links ? sizeof(key_links) : 0) + offsetof(kept_key, bytes) + length;
}

static size_t key_cost(const kept_key *key) {
    return key_size(key->length, key->has_links) + KEY_OVERHEAD_BYTES;
}

kept_key *kept_key_new(aabb_text text, uint64_t fingerprint, bool has_links) {
    assert(text.length <= UINT16_MAX);
    void *block = aabb_alloc_zeroed(key_size(text.length, has_links));
    if (!block) {
        return NULL;
    }
    kept_key *key = has_links ? (void *)((key_links *)block + 1) : block;
    key->fingerprint = fingerprint;
    key->length = (uint16_t)text.length;
    key->state = KEPT_KEY_CLAIMED;
    key->has_links = has_links;
    memcpy(key->bytes, text.bytes, text.length);
    return key;
}

void kept_key_free(kept_key *key) {
    aabb_free(key->has_links ? (void *)links_of(key) : key, key_size(key->length, key->has_links));
}

uint64_t kept_key_revision(const kept_key *key) {
    assert(key->state != KEPT_KEY_CLAIMED);
    return key->state == KEPT_KEY_WITH_BODY ? key->body->revision : key->revision;
}

int64_t kept_key_end_ns(const kept_key *key) {
    return links_of(key)->end_ns;
}

static int compare_keys(const void *a, const void *b) {
    return aabb_text_compare(kept_key_text(a), kept_key_text(b));
}

kept_key *key_table_add(key_table *table, kept_key *key) {
    kept_key *const *found = tsearch(key, &table->by_key, compare_keys);
    return found ? *found : NULL;
}

/* Where the tree has the key with those bytes, which must be there. Another with the same bytes may
 * be put in its place. */
static kept_key **place_of(key_table *table, const kept_key *key) {
    return tfind(key, &table->by_key, compare_keys);
}

static void hide(kept_key *kept, kept_key *claimed) {
    assert(kept->has_links && !claimed->hidden);
    kept->is_hidden = true;
    claimed->hidden = kept;
}

void key_table_hide(key_table *table, kept_key *kept, kept_key *claimed) {
    *place_of(table, kept) = claimed;
    hide(kept, claimed);
}

static void refund(key_table *table, kept_key *key) {
    if (key->account) {
        key_accounts_remove_key(&table->accounts, key->account, key_cost(key));
        aabb_memory_refund(KEY_OVERHEAD_BYTES);
        key->account = NULL;
    }
}

bool key_table_charge(key_table *table, kept_key *key, aabb_text set) {
    assert(key->state == KEPT_KEY_CLAIMED);
    refund(table, key);
    if (!aabb_memory_charge(KEY_OVERHEAD_BYTES)) {
        return false;
    }
    key->account = key_accounts_add_key(&table->accounts, set, key_cost(key));
    if (!key->account) {
        aabb_memory_refund(KEY_OVERHEAD_BYTES);
    }
    return key->account != NULL;
}

void key_table_remove(key_table *table, kept_key *key) {
    assert(key->state != KEPT_KEY_WITH_BODY);
    refund(table, key);
    if (key->is_hidden) {
        (*place_of(table, key))->hidden = NULL;
    } else if (key->state == KEPT_KEY_CLAIMED && key->hidden) {
        key->hidden->is_hidden = false;
        *place_of(table, key) = key->hidden;
    } else {
        tdelete(key, &table->by_key, compare_keys);
    }
    kept_key_free(key);
}

static void give_up(key_table *table, kept_body *body, aabb_list *given_up) {
    kept_key *key = body->key;
    key->state = KEPT_KEY_WITHOUT_BODY;
    key->revision = body->revision;
    key_accounts_remove_body(&table->accounts, key->account, body_cost(body));
    aabb_list_remove(&body->link);
    aabb_list_push_back(given_up, &body->link);
}

bool key_table_trim_some(key_table *table, key_account *account, uint64_t kept_bytes,
                         aabb_list *given_up) {
    for (int i = 0; i < STEP_COUNT && account->body_bytes > kept_bytes; i++) {
        aabb_link *oldest = aabb_list_first(&account->bodies);
        give_up(table, AABB_CONTAINER_OF(oldest, kept_body, link), given_up);
    }
    return account->body_bytes <= kept_bytes;
}

/* A key without links must have been taken out of its tick. */
static void forget(key_table *table, kept_key *key, aabb_list *given_up) {
    if (key->has_links) {
        aabb_list_remove(&links_of(key)->in_tick);
        aabb_list_remove(&links_of(key)->in_account);
    }
    if (key->state == KEPT_KEY_WITH_BODY) {
        give_up(table, key->body, given_up);
    }
    key_table_remove(table, key);
}

/* Forgets the first key of the next tick, or goes on to the tick after it. */
static void turn_wheel(key_table *table, aabb_list *given_up) {
    key_tick *due = &table->wheel[table->next_tick % KEY_WHEEL_TICKS];
    kept_key *key = due->without_links;
    if (key) {
        due->without_links = key->next;
        forget(table, key, given_up);
    } else if (!aabb_list_is_empty(&due->with_links)) {
        forget(table, KEY_OF(aabb_list_first(&due->with_links), in_tick), given_up);
    } else {
        table->next_tick++;
    }
}

bool key_table_expire_some(key_table *table, int64_t now_ns, aabb_list *given_up) {
    int64_t now_tick = now_ns / TICK_NS;
    for (int i = 0; i < STEP_COUNT && table->next_tick <= now_tick; i++) {
        turn_wheel(table, given_up);
    }
    return table->next_tick > now_tick;
}

static void schedule(key_table *table, kept_key *key, int64_t keep_ms, aabb_list *given_up) {
    int64_t end_ns = clock_steady_ns() + keep_ms * NS_PER_MS;
    int64_t tick = end_ns / TICK_NS + 1;
    /* This happens only if nothing has been expired for a long time. */
    while (tick - table->next_tick >= KEY_WHEEL_TICKS) {
        turn_wheel(table, given_up);
    }
    tick = tick > table->next_tick ? tick : table->next_tick;
    key_tick *due = &table->wheel[tick % KEY_WHEEL_TICKS];
    if (key->has_links) {
        links_of(key)->end_ns = end_ns;
        aabb_list_push_back(&due->with_links, &links_of(key)->in_tick);
    } else {
        key->next = due->without_links;
        due->without_links = key;
    }
}

/* Adds to one end of a list or the other. */
typedef void list_push(aabb_list *list, aabb_link *link);

static void keep(key_table *table, kept_key *key, uint64_t revision, kept_body *body,
                 list_push *push) {
    if (key->has_links && !key->is_stored) {
        push(&key->account->unstored_keys, &links_of(key)->in_account);
    }
    if (body) {
        key->state = KEPT_KEY_WITH_BODY;
        key->body = body;
        body->key = key;
        push(&key->account->bodies, &body->link);
        key_accounts_add_body(&table->accounts, key->account, body_cost(body));
    } else {
        key->state = KEPT_KEY_WITHOUT_BODY;
        key->revision = revision;
    }
}

void key_table_keep(key_table *table, kept_key *key, int64_t keep_ms, uint64_t revision,
                    kept_body *body, aabb_list *given_up) {
    assert(key->state == KEPT_KEY_CLAIMED && key->account);
    if (key->hidden) {
        forget(table, key->hidden, given_up);
    }
    schedule(table, key, keep_ms, given_up);
    keep(table, key, revision, body, aabb_list_push_back);
}

bool key_table_import(key_table *table, kept_key *key, aabb_text set, int64_t keep_ms,
                      uint64_t revision, kept_body *body, aabb_list *given_up) {
    kept_key *found = key_table_charge(table, key, set) ? key_table_add(table, key) : NULL;
    if (!found || found->state != KEPT_KEY_CLAIMED || found->hidden) {
        refund(table, key);
        kept_key_free(key);
        if (body) {
            aabb_list_push_back(given_up, &body->link);
        }
        return found != NULL;
    }
    if (found != key) {
        hide(key, found);
    }
    schedule(table, key, keep_ms, given_up);
    keep(table, key, revision, body, aabb_list_push_front);
    return true;
}

bool key_table_forget_some(key_table *table, key_account *account, aabb_list *given_up) {
    bool is_done = aabb_list_is_empty(&account->unstored_keys);
    for (int i = 0; i < STEP_COUNT && !is_done; i++) {
        aabb_link *oldest = aabb_list_first(&account->unstored_keys);
        is_done = oldest == aabb_list_last(&account->unstored_keys);
        forget(table, KEY_OF(oldest, in_account), given_up);
    }
    return is_done;
}

bool key_table_visit_some(aabb_list *unvisited, kept_key_visitor *visit, void *context) {
    for (int i = 0; i < STEP_COUNT && !aabb_list_is_empty(unvisited); i++) {
        aabb_link *newest = aabb_list_last(unvisited);
        const kept_key *key = KEY_OF(newest, in_account);
        aabb_list_remove(newest);
        aabb_list_push_front(&key->account->unstored_keys, newest);
        visit(context, key);
    }
    return aabb_list_is_empty(unvisited);
}

void key_table_init(key_table *table) {
    table->next_tick = clock_steady_ns() / TICK_NS;
}

void key_table_destroy(key_table *table, aabb_list *given_up) {
    for (int64_t end = table->next_tick + KEY_WHEEL_TICKS; table->next_tick < end;) {
        turn_wheel(table, given_up);
    }
    assert(table->by_key == NULL && table->accounts.count == 0);
}
