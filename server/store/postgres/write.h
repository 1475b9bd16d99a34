/* The statements of a commit that write.c leaves to other files. */
#ifndef SERVER_STORE_POSTGRES_WRITE_H
#define SERVER_STORE_POSTGRES_WRITE_H

#include "server/store/postgres/internal.h"

#define POSTGRES_INSERT_RECORD                                                                     \
    "INSERT INTO aabbd.records"                                                                    \
    " (set_id, revision, mark, whole, run, part_count, checksum, bytes, skipped)"

/* Whether a set still exists. IS NOT NULL could have the planner read the index of names. */
#define POSTGRES_IS_NAMED "octet_length(name) > 0"

/* A statement's first eight values, of which all but the set's id stand for these columns. */
#define POSTGRES_RECORD_COLUMNS "$2, $3, $4 <> 0, nullif($5, 0), $6, $7, $8"
#define POSTGRES_RECORD_VALUES(set, record, is_whole)                                              \
    PG_NUMBER((set)->id), PG_NUMBER((set)->revision), PG_NUMBER((set)->mark), PG_NUMBER(is_whole), \
        PG_NUMBER((record)->run), PG_NUMBER((record)->part_count),                                 \
        PG_NUMBER(postgres_checksum((set)->id, (set)->revision, (record)->bytes)),                 \
        PG_BYTES((record)->bytes)

/* appends.c: one statement for a series of appends with receipts, and for their replies. Both
 * functions take the first of the series, and return the first write that is not in it. */

static inline bool postgres_may_conflict(const store_write *write) {
    return write && write->verb == STORE_APPEND && write->shared.receipt;
}

const store_write *postgres_queue_appends(pg *db, const store_write *first);
/* Reads that statement's rows, and sets `has_conflict` in the receipts of those left out. */
const store_write *postgres_read_conflicts(pg *db, const store_write *first);

/* checkpoints.c: a handover has one statement with rows, which say nothing. */
void postgres_queue_checkpoint(pg *db, const store_write *write);
void postgres_queue_handover(pg *db, const store_write *write);

#endif
