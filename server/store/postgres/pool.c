#include "server/store/postgres/pool.h"

#include "core/memory/memory.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread_role.h"

#define RETRY_NS (200 * NS_PER_MS)
/* A spare session is closed once it has been idle for this long. */
#define MAX_IDLE_NS (5 * NS_PER_SECOND)
/* Behind a pooler it is closed at this age even if it is in steady use, since another daemon may be
 * waiting for its connection. */
#define MAX_POOLED_AGE_NS NS_PER_SECOND

/* The reserved ones are for the listener and the two committers. */
static const size_t wanted_kept_counts[POOL_USE_COUNT] = {[POOL_READING] = 1, [POOL_RESERVED] = 3};

/* These override whatever the server, the database or the role has. They are set by a statement,
 * since a pooler refuses them as parameters of the connection. */
static const char session_settings[] =
    "SELECT pg_backend_pid(), count(set_config(name, value, false)) FROM (VALUES"
    /* These end a wait before ours does, so that its outcome is known. */
    " ('lock_timeout', '4s'), ('idle_in_transaction_session_timeout', '10s'),"
    /* These would end long loads, and the sessions that listen or hold a lock. */
    " ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_session_timeout', '0'),"
    /* These let the server notice a daemon that has vanished. */
    " ('tcp_keepalives_idle', '5'), ('tcp_user_timeout', '10000'),"
    " ('jit', 'off'), ('default_transaction_isolation', 'read committed'),"
    /* A commit waits for its sync and for the standby, and only a warning says that it did not. */
    " ('synchronous_commit',"
    "  regexp_replace(current_setting('synchronous_commit'), '^(off|local)$', 'on')),"
    " ('client_min_messages', 'warning')"
    ") AS settings (name, value) WHERE current_setting(name, true) IS NOT NULL";

void pool_init(pg_pool *pool, const char *url, size_t max_taken) {
    *pool = (pg_pool){.url = url, .host_count = pg_host_count(url), .max_taken = max_taken};
    mutex_init(&pool->lock, LOCK_DATABASE_POOL);
    condition_init(&pool->granted);
}

static void session_free(shared_session *session) {
    if (session->is_kept) {
        session->pool->kept_counts[session->kept_for]--;
    }
    aabb_list_remove(&session->open_link);
    aabb_list_remove(&session->idle_link);
    pg_close(&session->db);
    aabb_free(session, sizeof *session);
}

static void close_idle(pg_pool *pool) {
    AABB_LIST_FOR_EACH (link, &pool->idle) {
        session_free(AABB_CONTAINER_OF(link, shared_session, idle_link));
    }
}

static void close_expired(pg_pool *pool) {
    int64_t now_ns = clock_steady_ns();
    AABB_LIST_FOR_EACH (link, &pool->idle) {
        shared_session *session = AABB_CONTAINER_OF(link, shared_session, idle_link);
        if (!session->is_kept && session->expires_at_ns <= now_ns) {
            session_free(session);
        }
    }
}

void pool_destroy(pg_pool *pool) {
    close_idle(pool);
    assert(aabb_list_is_empty(&pool->open));
    condition_destroy(&pool->granted);
    mutex_destroy(&pool->lock);
}

static bool lacks_kept(const pg_pool *pool, pool_use use) {
    return pool->kept_counts[use] < wanted_kept_counts[use];
}

static bool lacks_any_kept(const pg_pool *pool) {
    return lacks_kept(pool, POOL_RESERVED) || lacks_kept(pool, POOL_READING);
}

static void keep_if_lacking(shared_session *session, pool_use use) {
    if (!session->is_kept && lacks_kept(session->pool, use)) {
        session->is_kept = true;
        session->kept_for = use;
        session->pool->kept_counts[use]++;
    }
}

static void make_idle(shared_session *session) {
    keep_if_lacking(session, POOL_RESERVED);
    keep_if_lacking(session, POOL_READING);
    if (!session->is_behind_pooler) {
        session->expires_at_ns = clock_steady_ns() + MAX_IDLE_NS;
    }
    aabb_list_push_front(&session->pool->idle, &session->idle_link);
}

/* One that is kept for this use, or else the spare one that was used last. */
static shared_session *find_idle(pg_pool *pool, pool_use use) {
    shared_session *spare = NULL;
    AABB_LIST_FOR_EACH (link, &pool->idle) {
        shared_session *session = AABB_CONTAINER_OF(link, shared_session, idle_link);
        if (session->is_kept && session->kept_for == use) {
            return session;
        }
        spare = spare || session->is_kept ? spare : session;
    }
    return spare;
}

static shared_session *take_idle(pg_pool *pool, pool_use use) {
    assert(mutex_is_held(&pool->lock));
    for (shared_session *session; (session = find_idle(pool, use)); session_free(session)) {
        if (pg_listen(&session->db, 0)) {
            aabb_list_remove(&session->idle_link);
            return session;
        }
    }
    return NULL;
}

static void note_too_new(pg_pool *pool, const pg *db) {
    assert(mutex_is_held(&pool->lock));
    if (!pool->is_too_new) {
        log_line(LOG_ERROR, "no longer serving %s", db->failure.detail);
    }
    pool->is_too_new = true;
}

/* Clients get less than the log does, since libpq's message names hosts and users. */
static void note_attempt(pg_pool *pool, const pg *db) {
    assert(mutex_is_held(&pool->lock));
    if (db->cause == PG_TOO_NEW) {
        note_too_new(pool, db);
    } else if (pg_failed(db) && pool->was_reached && !pool->is_unreachable) {
        log_line(LOG_ERROR, "cannot reach %s", db->failure.detail);
    } else if (!pg_failed(db) && pool->is_unreachable) {
        log_line(LOG_INFO, "the database is back");
    }
    pool->connect_failure = db->failure;
    if (pool->was_reached && db->cause != PG_TOO_NEW) {
        problem_set(&pool->connect_failure, PROBLEM_UNAVAILABLE, "the database cannot be reached");
    }
    pool->is_unreachable = pg_failed(db);
    pool->has_answered = !pool->is_unreachable;
    pool->is_too_new &= pool->is_unreachable;
    pool->was_reached |= !pool->is_unreachable;
    pool->next_try_ns = clock_steady_ns() + RETRY_NS;
}

/* A pooler gives its clients process ids of its own making. */
static void try_host(shared_session *session, size_t index) {
    pg *db = &session->db;
    pg_host host = pg_host_at(session->pool->url, index);
    pg_connect(db, session->pool->url, &host);
    pg_queue(db, session_settings, NULL);
    pg_flush(db);
    while (pg_next(db)) {
        session->is_behind_pooler = pg_number(db, 0) != (uint64_t)PQbackendPID(db->connection);
    }
    pg_finish(db);
}

/* Tries the hosts from `first` on, since each that hangs costs a wait. libpq would stop at a proxy
 * or a pooler whose server is dead, because those accept connections. Returns the one that has
 * answered. If none has, it returns `first`, and the session has that one's failure. */
static size_t try_hosts(shared_session *session, size_t first) {
    pg *db = &session->db;
    size_t count = session->pool->host_count;
    size_t index = first;
    try_host(session, first);
    const problem first_failure = db->failure;
    while (pg_failed(db) && (index = (index + 1) % count) != first) {
        pg_close(db);
        try_host(session, index);
    }
    if (pg_failed(db)) {
        db->failure = first_failure;
    }
    return index;
}

static void session_connect(shared_session *session, size_t *host) {
    *host = try_hosts(session, *host);
    if (session->pool->check_connection) {
        session->pool->check_connection(session);
    }
    session->expires_at_ns = clock_steady_ns() + MAX_POOLED_AGE_NS;
}

/* The caller has added itself to `connecting_count`. Lets go of the lock meanwhile. */
static shared_session *connect_anew(pg_pool *pool, problem *error) {
    if (pool->is_unreachable &&
        (pool->connecting_count > 1 || clock_steady_ns() < pool->next_try_ns)) {
        *error = pool->connect_failure;
        return NULL;
    }
    shared_session *session = aabb_alloc_zeroed(sizeof *session);
    if (!session) {
        problem_no_memory(error);
        return NULL;
    }
    session->pool = pool;
    session->serial = ++pool->last_serial;
    aabb_list_push_back(&pool->open, &session->open_link);
    size_t host = pool->last_host;
    mutex_unlock(&pool->lock);
    session_connect(session, &host);
    mutex_lock(&pool->lock);
    pool->last_host = host;
    note_attempt(pool, &session->db);
    if (pool->is_unreachable) {
        *error = pool->connect_failure;
        session_free(session);
        return NULL;
    }
    return session;
}

typedef struct session_request {
    aabb_link link;
    pool_use use, place;
    bool is_granted, is_refused;
    shared_session *session; /* if it is granted none, it is to connect */
    problem *error;
} session_request;

static pool_use place_for(const pg_pool *pool, pool_use use) {
    return use == POOL_READING && pool->taken_counts[POOL_READING] > 0 ? POOL_WRITING : use;
}

/* Only one caller connects at a time. The others take the sessions that are given back meanwhile,
 * which may be much sooner if a pooler has no connection to give. */
static void try_to_grant(pg_pool *pool, session_request *request) {
    bool can_wait = request->use != POOL_RESERVED;
    request->place = place_for(pool, request->use);
    if (request->place == POOL_WRITING && pool->taken_counts[POOL_WRITING] >= pool->max_taken) {
        return;
    }
    request->session = take_idle(pool, request->use);
    if (!request->session && pool->connecting_count > 0) {
        if (pool->is_unreachable && !(can_wait && pool->has_answered)) {
            request->is_refused = true;
            *request->error = pool->connect_failure;
            return;
        }
        if (can_wait) {
            return;
        }
    }
    request->is_granted = true;
    pool->taken_counts[request->place]++;
    pool->connecting_count += !request->session;
}

/* A session is handed on rather than left idle, or a busy set would take it straight back. */
static void grant_requests(pg_pool *pool) {
    assert(mutex_is_held(&pool->lock));
    AABB_LIST_FOR_EACH (link, &pool->queue) {
        session_request *request = AABB_CONTAINER_OF(link, session_request, link);
        try_to_grant(pool, request);
        if (request->is_granted || request->is_refused) {
            aabb_list_remove(link);
            condition_broadcast(&pool->granted);
        }
    }
}

static bool await_grant(pg_pool *pool, session_request *request) {
    aabb_list_push_back(&pool->queue, &request->link);
    grant_requests(pool);
    int64_t deadline_ns = clock_steady_ns() + PG_WAIT_MS * NS_PER_MS;
    for (int64_t left_ns;
         aabb_link_is_listed(&request->link) && (left_ns = deadline_ns - clock_steady_ns()) > 0;) {
        condition_wait_for(&pool->granted, &pool->lock, left_ns);
    }
    aabb_list_remove(&request->link);
    if (!request->is_granted && !request->is_refused) {
        problem_set(request->error, PROBLEM_UNAVAILABLE,
                    "all connections to the database are busy (--postgres-connections)");
    }
    return request->is_granted;
}

static bool open_kept(pg_pool *pool, problem *error) {
    while (lacks_any_kept(pool)) {
        shared_session *session = connect_anew(pool, error);
        if (!session) {
            return false;
        }
        make_idle(session);
        grant_requests(pool);
    }
    return true;
}

static void connect_for(pg_pool *pool, session_request *request) {
    if (request->use != POOL_WRITING || open_kept(pool, request->error)) {
        request->session = connect_anew(pool, request->error);
    }
    pool->connecting_count--;
    if (request->session) {
        keep_if_lacking(request->session, request->use);
    } else {
        pool->taken_counts[request->place]--;
    }
    grant_requests(pool);
}

shared_session *pool_take(pg_pool *pool, pool_use use, problem *error) {
    assert(!thread_role_is(THREAD_LOOP) && mutex_none_held());
    session_request request = {.use = use, .error = error};
    mutex_lock(&pool->lock);
    if (await_grant(pool, &request) && !request.session) {
        connect_for(pool, &request);
    }
    mutex_unlock(&pool->lock);
    if (request.session) {
        request.session->use = use;
        request.session->place = request.place;
    }
    return request.session;
}

static void close_failed(shared_session *session) {
    pg_pool *pool = session->pool;
    /* If the server has gone silent, each idle connection would cost a whole wait. */
    if (!session->db.refused) {
        pool->abandoned_count++;
        close_idle(pool);
    }
    if (session->db.cause == PG_TOO_NEW) {
        note_too_new(pool, &session->db);
        close_idle(pool);
    }
    session_free(session);
}

bool pool_give_back(shared_session *session, problem *error) {
    pg_pool *pool = session->pool;
    bool sound = pg_check(&session->db, error);
    mutex_lock(&pool->lock);
    pool->taken_counts[session->place]--;
    if (sound) {
        pool->has_answered = true;
        make_idle(session);
    } else {
        close_failed(session);
    }
    close_expired(pool);
    grant_requests(pool);
    mutex_unlock(&pool->lock);
    return sound;
}

void pool_open_kept(pg_pool *pool) {
    problem ignored; /* it has been logged */
    mutex_lock(&pool->lock);
    if (pool->connecting_count == 0) {
        pool->connecting_count++;
        open_kept(pool, &ignored);
        pool->connecting_count--;
        grant_requests(pool);
    }
    mutex_unlock(&pool->lock);
}

uint32_t pool_list_open(pg_pool *pool, pg_array *serials) {
    mutex_lock(&pool->lock);
    AABB_LIST_FOR_EACH (link, &pool->open) {
        pg_array_add_number(serials, AABB_CONTAINER_OF(link, shared_session, open_link)->serial);
    }
    uint32_t last_serial = pool->last_serial;
    mutex_unlock(&pool->lock);
    return last_serial;
}

bool pool_is_too_new(pg_pool *pool) {
    mutex_lock(&pool->lock);
    bool is_too_new = pool->is_too_new;
    mutex_unlock(&pool->lock);
    return is_too_new;
}
