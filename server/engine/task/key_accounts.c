#include "server/engine/task/key_accounts.h"

#include "core/memory/memory.h"
#include "proto/base/names.h"

#define SLOT_BYTES sizeof(key_account *)

static aabb_text name_of(const key_account *account) {
    return (aabb_text){account->name, account->name_length};
}

static size_t size_with(size_t name_length) {
    return sizeof(key_account) + name_length;
}

/* Where the name is or would go, which is also where the names with that prefix begin. */
static size_t place_of(const key_accounts *all, aabb_text name) {
    size_t place = 0;
    for (size_t end = all->count; place < end;) {
        size_t middle = place + (end - place) / 2;
        if (aabb_text_compare(name_of(all->by_name[middle]), name) < 0) {
            place = middle + 1;
        } else {
            end = middle;
        }
    }
    return place;
}

static bool has_prefix_at(const key_accounts *all, size_t place, aabb_text prefix) {
    return place < all->count && names_has_prefix(name_of(all->by_name[place]), prefix);
}

key_account *key_accounts_find(const key_accounts *all, aabb_text set) {
    size_t place = place_of(all, set);
    bool found = place < all->count && aabb_text_equals(name_of(all->by_name[place]), set);
    return found ? all->by_name[place] : NULL;
}

static bool reserve_slot(key_accounts *all) {
    if (all->count < all->capacity) {
        return true;
    }
    size_t capacity = all->capacity * 2 + 16;
    key_account **grown =
        aabb_realloc(all->by_name, all->capacity * SLOT_BYTES, capacity * SLOT_BYTES);
    if (grown) {
        all->by_name = grown;
        all->capacity = capacity;
    }
    return grown != NULL;
}

static key_account *open_account(key_accounts *all, aabb_text set) {
    size_t bytes = size_with(set.length);
    key_account *account = aabb_alloc_zeroed(bytes);
    if (!account || !reserve_slot(all)) {
        aabb_free(account, bytes);
        return NULL;
    }
    if (set.length > 0) {
        memcpy(account->name, set.bytes, set.length);
    }
    account->name_length = set.length;
    account->key_bytes = bytes;
    all->key_bytes += bytes;
    size_t place = place_of(all, set);
    memmove(all->by_name + place + 1, all->by_name + place, (all->count++ - place) * SLOT_BYTES);
    all->by_name[place] = account;
    return account;
}

static void close_account(key_accounts *all, key_account *account) {
    assert(account->body_bytes == 0 && aabb_list_is_empty(&account->bodies));
    assert(aabb_list_is_empty(&account->unstored_keys));
    size_t place = place_of(all, name_of(account));
    memmove(all->by_name + place, all->by_name + place + 1, (--all->count - place) * SLOT_BYTES);
    all->key_bytes -= account->key_bytes;
    aabb_free(account, size_with(account->name_length));
    if (all->count == 0) {
        aabb_free(all->by_name, all->capacity * SLOT_BYTES);
        *all = (key_accounts){0};
    }
}

key_account *key_accounts_add_key(key_accounts *all, aabb_text set, size_t bytes) {
    key_account *account = key_accounts_find(all, set);
    account = account ? account : open_account(all, set);
    if (account) {
        account->key_bytes += bytes;
        all->key_bytes += bytes;
    }
    return account;
}

void key_accounts_remove_key(key_accounts *all, key_account *account, size_t bytes) {
    account->key_bytes -= bytes;
    all->key_bytes -= bytes;
    if (account->key_bytes == size_with(account->name_length)) {
        close_account(all, account);
    }
}

void key_accounts_add_body(key_accounts *all, key_account *account, size_t bytes) {
    account->body_bytes += bytes;
    all->body_bytes += bytes;
}

void key_accounts_remove_body(key_accounts *all, key_account *account, size_t bytes) {
    account->body_bytes -= bytes;
    all->body_bytes -= bytes;
}

uint64_t key_accounts_bytes_under(const key_accounts *all, aabb_text prefix) {
    uint64_t bytes = 0;
    for (size_t i = place_of(all, prefix); has_prefix_at(all, i, prefix); i++) {
        bytes += all->by_name[i]->key_bytes + all->by_name[i]->body_bytes;
    }
    return bytes;
}

key_account *key_accounts_most_bodies(const key_accounts *all, aabb_text prefix) {
    key_account *most = NULL;
    for (size_t i = place_of(all, prefix); has_prefix_at(all, i, prefix); i++) {
        if (all->by_name[i]->body_bytes > (most ? most->body_bytes : 0)) {
            most = all->by_name[i];
        }
    }
    return most;
}

bool key_accounts_has_most_keys(const key_accounts *all, const key_account *account) {
    for (size_t i = 0; i < all->count; i++) {
        if (all->by_name[i]->key_bytes > account->key_bytes) {
            return false;
        }
    }
    return true;
}
