/* The shared store's own parts, for the files of this folder. docs/scaling.md has the format. */
#ifndef SERVER_STORE_POSTGRES_INTERNAL_H
#define SERVER_STORE_POSTGRES_INTERNAL_H

#include "proto/base/buffer.h"
#include "server/store/postgres/garbage.h"
#include "server/store/postgres/pool.h"

#include <stdatomic.h>

/* Covers the tables, the checksums and the effects. A store of a later format is refused. */
#define POSTGRES_FORMAT 2

/* The sets that a list has lately failed to read. */
typedef struct postgres_unlisted {
    mutex lock;
    buffer ids;
    int64_t forget_at_ns;
} postgres_unlisted;

typedef struct postgres_store {
    store base; /* first, so that the two convert */
    pg_pool pool;
    uint64_t daemon_id; /* in aabbd.daemons; new at each start */

    /* Of the replies that this daemon has committed since it last kept them within their bound. */
    _Atomic uint64_t new_reply_bytes;
    _Atomic uint64_t unvacuumed_bytes; /* of the bodies that it has given up */

    /* The pool's count of abandoned sessions, when none was last seen to wait for the standby. */
    _Atomic uint64_t cleared_abandoned_count;

    garbage_map garbage;
    uint64_t last_swept_set, last_swept_run; /* in the rounds of the one thread that tidies */
    store unreplicated;                      /* what shared_unreplicated gives */
    postgres_unlisted unlisted;

    /* For a store that is read-only. */
    bool has_format_1;
    shared_session *snapshot_holder;
    char import_snapshot[80]; /* the statement that does so */
} postgres_store;

static inline postgres_store *postgres_store_of(store *base) {
    return (postgres_store *)base;
}

static inline postgres_store *postgres_owner_of(shared_session *session) {
    return AABB_CONTAINER_OF(session->pool, postgres_store, pool);
}

static inline pg_pool *postgres_pool_of(store *base) {
    return &postgres_store_of(base)->pool;
}

/* Starts every transaction that uses the tables, and fails it if they have another format. */
static inline void postgres_begin(pg *db) {
    pg_queue(db, "CALL aabbd.require_format(" STORE_QUOTED(POSTGRES_FORMAT) ")", NULL);
}

/* Of a piece of a record: its bytes, and the two numbers that say where they belong. */
static inline uint32_t postgres_checksum(uint64_t owner, uint64_t place, aabb_text bytes) {
    return store_checksum_bytes(store_checksum_number(store_checksum_number(0, owner), place),
                                bytes);
}

/* The database's time, in Unix microseconds and milliseconds. */
#define POSTGRES_NOW_US "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
#define POSTGRES_NOW_MS "(SELECT " POSTGRES_NOW_US " / 1000)"

/* For a transaction that loses nothing if it is lost. */
#define POSTGRES_COMMIT_LAZILY "SELECT set_config('synchronous_commit', 'off', true)"

/* For a transaction that reaches its rows by their keys. Its statements are planned once, and a
 * plan that was made for a small table stays good as the table grows. This one gives a row. */
#define POSTGRES_USE_INDEXES                                                                       \
    "SELECT set_config('enable_seqscan', 'off', true),"                                            \
    " set_config('plan_cache_mode', 'force_generic_plan', true)"

/* A set's write lock is an advisory lock on two numbers: this one, and one from its name. */
#define POSTGRES_WRITE_LOCK(key) "(x'61616262'::int, " key "::bit(32)::int)"

static inline uint32_t postgres_lock_key(aabb_text name) {
    return store_checksum_bytes(0, name);
}

/* A daemon renews its lease each second, for this long. */
#define POSTGRES_LEASE "interval '10 s'"
/* Whether the daemon with that id has a lease. The rows of those that have lapsed are deleted. */
#define POSTGRES_HAS_LEASE(id) "EXISTS (SELECT FROM aabbd.daemons WHERE daemons.id = " id ")"
#define POSTGRES_HOLDER_HAS_LEASE POSTGRES_HAS_LEASE("holder")
/* Of a row of the catalog: another daemon is waiting for its holder to hand it over. */
#define POSTGRES_IS_WANTED POSTGRES_HAS_LEASE("next_holder")
/* Of a row whose holder has no lease: no daemon has gone past the record. */
#define POSTGRES_IS_INTACT "is_handed_over AND (catalog.holder IS NULL OR NOT is_in_use)"
/* An expression, for a transaction that must outlast a crash but need not wait for a standby. */
#define POSTGRES_COMMIT_LOCALLY "set_config('synchronous_commit', 'local', true)"

/* The daemon that a copy belongs to may have frozen with its row locked. */
#define POSTGRES_DELETE_COPIES(condition)                                                          \
    "DELETE FROM aabbd.copies WHERE (name, id) IN"                                                 \
    " (SELECT name, id FROM aabbd.copies WHERE " condition " FOR UPDATE SKIP LOCKED)"

static inline pg_value postgres_own_id(shared_session *session) {
    return PG_NUMBER(postgres_owner_of(session)->daemon_id);
}

/* A message is its kind, its five numbers and its name, as in daemon_message. */
#define POSTGRES_CHANNEL "aabbd_daemons"
#define POSTGRES_NOTIFY(kind, numbers, name)                                                       \
    "pg_notify('" POSTGRES_CHANNEL "', concat_ws(' ', '" kind "', " numbers ", " name "))"
#define POSTGRES_NOTIFY_LOOK(name, to)                                                             \
    POSTGRES_NOTIFY("look", "coalesce(" to ", 0), 0, 0, 0, 0", name)
/* Of a row of the catalog, whose set has a new holder or none. */
#define POSTGRES_NOTIFY_ALL POSTGRES_NOTIFY_LOOK("name", "0")

/* A smaller body costs less than the rest of its row, so it is never given up for room. */
#define POSTGRES_BODY_IS_LARGE "octet_length(body) > 256"

/* A reply's values go between these two. */
#define POSTGRES_INSERT_REPLY                                                                      \
    "INSERT INTO aabbd.kept_replies"                                                               \
    " (key, fingerprint, expires_at_ms, body, set_name, revision, packed, kept_at_us)"
#define POSTGRES_OR_REPLACE_REPLY                                                                  \
    " ON CONFLICT (key) DO UPDATE SET fingerprint = excluded.fingerprint,"                         \
    " expires_at_ms = excluded.expires_at_ms, body = excluded.body, set_name = excluded.set_name," \
    " revision = excluded.revision, packed = excluded.packed, kept_at_us = excluded.kept_at_us"

/* The columns of aabbd.catalog that postgres_set_in_row reads, and how many they are. */
#define POSTGRES_SET_COLUMNS                                                                       \
    "id, durable, history, checkpoint_ms, revision, mark,"                                         \
    " (SELECT max(next_revision) FROM aabbd.origin), manual_clock"
enum {
    POSTGRES_SET_COLUMN_COUNT = 8
};

/* The same for postgres_figures_in_row. */
#define POSTGRES_FIGURES_COLUMNS "box_count, bounds, time_ms"
enum {
    POSTGRES_FIGURES_COLUMN_COUNT = 3
};

/* url.c */
bool postgres_check_url(const char *url, problem *error);

/* schema.c */

/* Gives 0 if the database has no store, and fails on a later format. Sets the store's clock. */
bool postgres_read_format(pg_pool *pool, int64_t *format, problem *error);
/* Creates the store or migrates it, unless another daemon does so first. */
bool postgres_migrate(pg_pool *pool, problem *error);

/* origin.c: each of these is a transaction, which raises the next revision of every set if the
 * database may have lost writes. */

void postgres_check_origin_at_start(pg *db);
void postgres_check_origin(shared_session *session);
/* For a revision that a daemon has seen and the database does not have. */
void postgres_note_lost_revision(pg *db, uint64_t revision);

/* backends.c */

/* For the first session, once the store has its format. */
void postgres_backends_init(shared_session *session);
/* Lets every daemon tell whose session this is. */
void postgres_mark_session(shared_session *session);
/* Ends the backends that this daemon has abandoned, and those of daemons that have gone silent. */
void postgres_end_orphans(shared_session *session);
/* Call it on an idle session before queueing a transaction that would wait for the standby. It is
 * false, with the problem, while an earlier one is stuck there; the session is then still sound,
 * unless pg_failed. It asks the database only after a session has been abandoned. */
bool postgres_check_standby(shared_session *session, problem *error);

/* read_only.c */
bool postgres_prepare_read_only(postgres_store *self, problem *error);

/* read.c */

/* From a row that starts with POSTGRES_SET_COLUMNS. It has no name. */
stored_set postgres_set_in_row(const pg *db);
bool postgres_each_set(store *base, store_set_visitor *visit, void *context, problem *error);
bool postgres_read(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                   problem *error);

/* replies.c */
void postgres_replies_init(postgres_store *self);
void postgres_keep_reply(pg *db, const stored_reply *reply);
void postgres_give_up_replies_of(pg *db, aabb_text set);
/* Gives up some bodies, if there are too many. Returns whether to call again at once. */
bool postgres_bound_replies(postgres_store *self, pg *db);
bool postgres_each_reply(store *base, store_reply_visitor *visit, void *context, problem *error);

/* figures.c */

/* A box as the catalog has it: min x, y, z and max x, y, z, as little-endian doubles. */
typedef struct postgres_bounds {
    uint64_t bits[6];
} postgres_bounds;

/* The result lies in `room`. */
aabb_text postgres_encode_bounds(aabb_box box, postgres_bounds *room);
/* A statement's values for POSTGRES_FIGURES_COLUMNS. They last to the end of the block. */
#define POSTGRES_FIGURES_VALUES(figures)                                                           \
    PG_NUMBER((figures).count),                                                                    \
        PG_BYTES(postgres_encode_bounds((figures).bounds, &(postgres_bounds){{0}})),               \
        PG_DOUBLE((figures).time_ms)
/* From POSTGRES_FIGURES_COLUMNS, which start at that column. They are of the catalog's
 * listed_revision. A set that format 1 wrote last may have none, which reads as no boxes. */
set_figures postgres_figures_in_row(const pg *db, int column);

/* list.c */
void postgres_list_init(postgres_store *self);
void postgres_list_destroy(postgres_store *self);

/* write.c */
extern const store_methods postgres_unreplicated_methods;
bool postgres_commit(store *base, const store_write *writes, problem *error);

/* tidy.c */
void postgres_tidy_init(postgres_store *self);
void postgres_discard(store *base, uint64_t run);

#endif
