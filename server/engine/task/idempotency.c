#include "server/engine/task/idempotency.h"

#include "core/memory/memory.h"
#include "server/engine/state.h"

#include <search.h>
#include <zlib.h>

enum {
    KEEP_MS = 10 * 60 * 1000,
    TREE_NODE_BYTES = 32, /* what tsearch allocates, uncounted */
};

struct key_claim {
    stored_reply reply; /* first, so that a claim can stand for its key in the tree */
    idempotency_table *table;
    bool concluded;
    aabb_link link;    /* among the kept, once concluded */
    aabb_list waiting; /* retries that came before then */
    char key[];
};

struct idempotency_table {
    engine *owner;
    mutex lock;
    void *by_key;
    aabb_list kept; /* soonest to expire first */
};

bool request_key_set(request_key *key, aabb_text text, unsigned method, aabb_text target,
                     problem *error) {
    if (text.length == 0 || text.length > LIMIT_KEY_BYTES) {
        return problem_set(error, PROBLEM_BAD_REQUEST,
                           "the Idempotency-Key has %zu bytes, not 1 to %d", text.length,
                           LIMIT_KEY_BYTES);
    }
    memcpy(key->bytes, text.bytes, text.length);
    key->length = text.length;
    key->fingerprint = (uint64_t)method << 32 | 1;
    request_key_mix(key, target);
    request_key_mix(key, TEXT(" "));
    return true;
}

/* Two unlike checksums. They catch a key that is reused by mistake, and need do no more. */
void request_key_mix(request_key *key, aabb_text bytes) {
    if (key->length > 0 && bytes.length > 0) {
        const Bytef *data = (const Bytef *)bytes.bytes;
        key->fingerprint = (uint64_t)crc32_z(key->fingerprint >> 32, data, bytes.length) << 32 |
                           adler32_z((uint32_t)key->fingerprint, data, bytes.length);
    }
}

static int compare_keys(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

static size_t claim_size(aabb_text key) {
    return sizeof(key_claim) + key.length + TREE_NODE_BYTES;
}

static key_claim *add_claim(idempotency_table *table, aabb_text key, uint64_t fingerprint) {
    key_claim *claim = aabb_alloc_zeroed(claim_size(key));
    if (!claim) {
        return NULL;
    }
    memcpy(claim->key, key.bytes, key.length);
    claim->reply = (stored_reply){.key = {claim->key, key.length}, .fingerprint = fingerprint};
    claim->table = table;
    if (!tsearch(claim, &table->by_key, compare_keys)) {
        aabb_free(claim, claim_size(key));
        return NULL;
    }
    return claim;
}

static void remove_claim(key_claim *claim) {
    tdelete(claim, &claim->table->by_key, compare_keys);
    aabb_free((char *)claim->reply.body.bytes, claim->reply.body.length);
    aabb_free(claim, claim_size(claim->reply.key));
}

idempotency_table *idempotency_new(engine *owner) {
    idempotency_table *table = aabb_alloc(sizeof *table);
    if (table) {
        *table = (idempotency_table){.owner = owner};
        mutex_init(&table->lock, LOCK_IDEMPOTENCY);
    }
    return table;
}

void idempotency_free(idempotency_table *table) {
    if (table) {
        idempotency_expire(table, INT64_MAX);
        mutex_destroy(&table->lock);
        aabb_free(table, sizeof *table);
    }
}

static void answer(task *request, const stored_reply *first) {
    if (first->fingerprint == request->key.fingerprint) {
        buffer_append(&request->reply, first->body);
    } else {
        problem_set(&request->problem, PROBLEM_KEY_REUSED,
                    "the Idempotency-Key \"%.*s\" was used for another request",
                    TEXT_ARGS(first->key));
    }
}

bool idempotency_admit(idempotency_table *table, task *request) {
    request_key *key = &request->key;
    if (key->length == 0 || key->claim) {
        return true;
    }
    aabb_text text = {key->bytes, key->length};
    bool waits = false;
    mutex_lock(&table->lock);
    key_claim *const *found = tfind(&text, &table->by_key, compare_keys);
    if (!found) {
        key->claim = add_claim(table, text, key->fingerprint);
        if (!key->claim) {
            problem_no_memory(&request->problem);
        }
    } else if (!(*found)->concluded) {
        aabb_list_push_back(&(*found)->waiting, &request->job.link);
        waits = true;
    } else {
        answer(request, &(*found)->reply);
    }
    bool claimed = key->claim != NULL;
    mutex_unlock(&table->lock);
    if (!claimed && !waits) {
        task_finish(request);
    }
    return claimed;
}

const stored_reply *idempotency_prepare(key_claim *claim, aabb_text reply) {
    char *copy = aabb_alloc(reply.length);
    if (!copy) {
        return NULL;
    }
    aabb_free((char *)claim->reply.body.bytes, claim->reply.body.length);
    claim->reply.body = (aabb_text){memcpy(copy, reply.bytes, reply.length), reply.length};
    claim->reply.expires_at_ms = store_clock_ms() + KEEP_MS;
    return &claim->reply;
}

void idempotency_conclude(key_claim *claim, bool succeeded) {
    idempotency_table *table = claim->table;
    aabb_list waiting = {0};
    mutex_lock(&table->lock);
    aabb_list_move_all(&waiting, &claim->waiting);
    if (succeeded) {
        claim->concluded = true;
        aabb_list_push_back(&table->kept, &claim->link);
    } else {
        remove_claim(claim);
    }
    mutex_unlock(&table->lock);
    for (aabb_link *link; (link = aabb_list_pop_front(&waiting));) {
        engine_defer(table->owner->interactive, AABB_CONTAINER_OF(link, task, job.link));
    }
}

void idempotency_answer_from(task *request, const stored_reply *stored) {
    answer(request, stored);
    idempotency_conclude(request->key.claim, false);
    request->key.claim = NULL;
}

bool idempotency_restore(void *table, const stored_reply *reply, problem *error) {
    key_claim *claim = add_claim(table, reply->key, reply->fingerprint);
    if (!claim) {
        return problem_no_memory(error);
    }
    bool copied = idempotency_prepare(claim, reply->body) != NULL;
    claim->reply.expires_at_ms = reply->expires_at_ms;
    idempotency_conclude(claim, copied);
    return copied || problem_no_memory(error);
}

void idempotency_expire(idempotency_table *table, int64_t now_ms) {
    mutex_lock(&table->lock);
    while (!aabb_list_is_empty(&table->kept) &&
           AABB_CONTAINER_OF(aabb_list_first(&table->kept), key_claim, link)->reply.expires_at_ms <=
               now_ms) {
        remove_claim(AABB_CONTAINER_OF(aabb_list_pop_front(&table->kept), key_claim, link));
    }
    mutex_unlock(&table->lock);
}
