#include "core/memory/memory.h"
#include "server/base/log.h"
#include "server/store/postgres/internal.h"

static void close_store(store *base) {
    shared_session *holder = postgres_store_of(base)->snapshot_holder;
    if (holder) {
        problem ignored;
        pool_give_back(holder, &ignored);
    }
    pool_destroy(postgres_pool_of(base));
    postgres_list_destroy(postgres_store_of(base));
    aabb_free(base, sizeof(postgres_store));
}

static const store_methods methods = {
    .each_set = postgres_each_set,
    .read = postgres_read,
    .each_reply = postgres_each_reply,
    .commit = postgres_commit,
    .discard = postgres_discard,
    .tidy = store_tidy_nothing, /* no commit should wait for the round trips of shared_tidy */
    .close = close_store,
};

static bool bring_to_this_format(pg_pool *pool, problem *error) {
    int64_t found;
    if (!postgres_read_format(pool, &found, error)) {
        return false;
    }
    if (found == POSTGRES_FORMAT) {
        return true;
    }
    if (found > 0) {
        log_line(LOG_INFO, "upgrading the store from format %d to %d", (int)found, POSTGRES_FORMAT);
    }
    return postgres_migrate(pool, error) && postgres_read_format(pool, &found, error);
}

static void prepare_session(shared_session *session) {
    postgres_mark_session(session);
    postgres_check_origin(session);
}

/* No session is marked until the migration is over, so no other daemon can end that. */
static bool prepare_for_writing(postgres_store *self, problem *error) {
    pg_pool *pool = &self->pool;
    shared_session *session =
        bring_to_this_format(pool, error) ? pool_take(pool, POOL_READING, error) : NULL;
    if (!session) {
        return false;
    }
    postgres_backends_init(session);
    postgres_check_origin_at_start(&session->db);
    pool->check_connection = prepare_session;
    postgres_tidy_init(self);
    postgres_replies_init(self);
    return pool_give_back(session, error);
}

static store *open_store(const char *url, size_t max_sessions,
                         bool (*prepare)(postgres_store *, problem *), problem *error) {
    if (!postgres_check_url(url, error)) {
        return NULL;
    }
    postgres_store *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        problem_no_memory(error);
        return NULL;
    }
    pool_init(&self->pool, url, max_sessions);
    self->daemon_id = store_new_id();
    self->base = (store){.methods = &methods, .is_shared = true};
    self->unreplicated = (store){.methods = &postgres_unreplicated_methods};
    postgres_list_init(self);
    if (!prepare(self, error)) {
        close_store(&self->base);
        return NULL;
    }
    return &self->base;
}

store *shared_store_open(const char *url, size_t max_sessions, problem *error) {
    return open_store(url, max_sessions, prepare_for_writing, error);
}

/* Reading has a place more than that, so a visitor of sets can read one. */
store *shared_store_open_read_only(const char *url, problem *error) {
    return open_store(url, 1, postgres_prepare_read_only, error);
}

bool shared_is_too_new(store *base) {
    return pool_is_too_new(postgres_pool_of(base));
}
