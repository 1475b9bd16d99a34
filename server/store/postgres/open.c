#include "core/memory/memory.h"
#include "server/store/postgres/internal.h"

static void close_store(store *base) {
    pool_destroy(postgres_pool_of(base));
    aabb_free(base, sizeof(postgres_store));
}

static const store_methods methods = {
    .each_set = postgres_each_set,
    .read = postgres_read,
    .each_reply = postgres_each_reply,
    .commit = postgres_commit,
    .discard = postgres_discard,
    .tidy = postgres_tidy,
    .close = close_store,
};

store *shared_store_open(const char *url, size_t max_sessions, problem *error) {
    if (!postgres_check_url(url, error)) {
        return NULL;
    }
    postgres_store *self = aabb_alloc_zeroed(sizeof *self);
    if (!self || !pool_init(&self->pool, url, max_sessions, error)) {
        aabb_free(self, sizeof *self);
        problem_no_memory(error);
        return NULL;
    }
    self->base = (store){.methods = &methods, .is_shared = true};
    if (!postgres_prepare_schema(&self->pool, error)) {
        close_store(&self->base);
        return NULL;
    }
    return &self->base;
}
