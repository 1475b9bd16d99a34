/* The embedded store's own parts, for the files of this folder. docs/storage.md has the format. */
#ifndef SERVER_STORE_SQLITE_INTERNAL_H
#define SERVER_STORE_SQLITE_INTERNAL_H

#include "server/store/sqlite/folder.h"
#include "server/store/sqlite/sql.h"
#include "server/store/store.h"

typedef struct sqlite_store {
    store base; /* first, so that the two convert */
    store_folder folder;
    sql db;

    /* See tidy.c. */
    bool has_garbage;
    bool shrinking;
    int64_t first_expiry_ms; /* of a reply */
    int64_t rest_until_ms;
} sqlite_store;

static inline sqlite_store *sqlite_store_of(store *base) {
    return (sqlite_store *)base;
}

/* schema.c: these report through the connection. */
void sqlite_create_schema(sql *db);
/* Fails unless it is an undamaged store of a format that this version reads. Writes nothing. */
void sqlite_check_schema(sql *db);

/* read.c */
bool sqlite_each_set(store *base, store_set_visitor *visit, void *context, problem *error);
bool sqlite_read(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                 problem *error);
bool sqlite_each_reply(store *base, int64_t now_ms, store_reply_visitor *visit, void *context,
                       problem *error);

/* write.c */
bool sqlite_commit(store *base, const store_write *writes, problem *error);

/* tidy.c: the first three report through the connection. */
/* Finds what an earlier run left to be removed. */
void sqlite_start_tidying(sqlite_store *self);
/* These say, as part of the open transaction, what is garbage: a set's records before `revision`,
 * or a run of parts. */
void sqlite_retire_log(sqlite_store *self, uint64_t set_id, uint64_t revision);
void sqlite_retire_run(sqlite_store *self, uint64_t run);
void sqlite_discard(store *base, uint64_t run);
bool sqlite_tidy(store *base, int64_t now_ms);

#endif
