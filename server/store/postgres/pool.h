/* The connections of one daemon, made as they are needed. Safe on any thread.
 *
 * A pooler such as PgBouncer has few connections to give, and lets the clients beyond those wait
 * until another leaves. So the pool keeps for good only the few sessions without which no write can
 * finish, and opens those before any session for writing. The others are spare, and soon closed.
 *
 * While the database cannot be reached, one caller at a time tries to reach it and the others fail
 * at once, so that waits do not pile up behind each other. */
#ifndef SERVER_STORE_POSTGRES_POOL_H
#define SERVER_STORE_POSTGRES_POOL_H

#include "core/memory/list.h"
#include "server/base/mutex.h"
#include "server/store/postgres/array.h"
#include "server/store/postgres/pg.h"
#include "server/store/shared.h"

typedef enum pool_use {
    /* It has `max_taken` places. It may wait for a reading while it is held, as when a write needs
     * another set loaded. */
    POOL_WRITING,
    /* It has one place and one kept session of its own, and beyond that shares writing's. */
    POOL_READING,
    /* It never waits for a place: for one of the few threads that the others wait for. Three
     * sessions are kept for it. */
    POOL_RESERVED,
    POOL_USE_COUNT,
} pool_use;

struct shared_session {
    pg db;
    struct pg_pool *pool;
    pool_use use;
    uint32_t serial; /* the pool numbers its sessions from 1 */
    uint32_t lock_key;
    bool has_lock;

    /* The rest is the pool's own. */
    aabb_link open_link, idle_link;
    pool_use place; /* the use whose place it has */
    bool is_kept;
    pool_use kept_for;
    bool is_behind_pooler;
    int64_t expires_at_ns; /* if it is spare */
};

typedef struct pg_pool {
    const char *url;
    size_t host_count;
    size_t max_taken;
    /* Optional, and set before other threads use the pool. It runs on each new connection. */
    void (*check_connection)(shared_session *session);
    /* Of the sessions that were closed without an answer, whose backends may be running still. */
    _Atomic uint64_t abandoned_count;

    mutex lock;
    condition granted;
    aabb_list open, idle;
    aabb_list queue;                     /* of those who wait for a session */
    size_t taken_counts[POOL_USE_COUNT]; /* of each use's places */
    size_t kept_counts[POOL_USE_COUNT];
    uint32_t last_serial;
    size_t connecting_count;
    size_t last_host; /* that has answered, by its place in the URL */
    bool was_reached, is_unreachable;
    bool has_answered; /* on some session, since the last attempt to connect */
    bool is_too_new;   /* the store, until a new connection finds otherwise */
    int64_t next_try_ns;
    problem connect_failure;
} pg_pool;

/* The URL is borrowed for the pool's life. */
void pool_init(pg_pool *pool, const char *url, size_t max_taken);
/* Every session must have been given back. */
void pool_destroy(pg_pool *pool);

/* Callers get each place in the order that they asked. NULL, with the problem. */
shared_session *pool_take(pg_pool *pool, pool_use use, problem *error);
/* Closes it if it has failed. Otherwise it must be idle. Also closes the spare sessions whose time
 * is up. Returns pg_check's answer. */
bool pool_give_back(shared_session *session, problem *error);
/* Opens any of the kept sessions that are missing, if it can. */
void pool_open_kept(pg_pool *pool);

/* Adds the serials of the open sessions to the array, and returns the last that was given out. */
uint32_t pool_list_open(pg_pool *pool, pg_array *serials);
bool pool_is_too_new(pg_pool *pool);

#endif
