/* Appends that commit without waiting for anything. A statement costs the database far more than a
 * row does, so one statement takes them all, as arrays.
 *
 * The appends to one set are a chain, which is applied whole or not at all. */
#include "core/memory/memory.h"
#include "server/store/postgres/array.h"
#include "server/store/postgres/write.h"

#include <stdlib.h>

/* The statement's arrays, from $1 on. */
enum {
    CHAIN_SET_ID,
    CHAIN_PREVIOUS_REVISION,
    CHAIN_PREVIOUS_MARK,
    CHAIN_FIRST_REVISION,
    CHAIN_LOCK_KEY,
    CHAIN_LAST_RECORD, /* its place among the records, from 1 */
    CHAIN_BOX_COUNT,
    CHAIN_BOUNDS,
    CHAIN_TIME,

    RECORD_SET_ID,
    RECORD_REVISION,
    RECORD_MARK,
    RECORD_WHOLE,
    RECORD_RUN,
    RECORD_PART_COUNT,
    RECORD_CHECKSUM,
    RECORD_BYTES,
    RECORD_SKIPPED,

    REPLY_SET_ID,
    REPLY_KEY,
    REPLY_FINGERPRINT,
    REPLY_KEEP_MS,
    REPLY_BODY,
    REPLY_SET_NAME,
    REPLY_REVISION,
    REPLY_IS_PACKED,

    ARRAY_COUNT
};

/* In place of a lock's key, for a daemon that has the lock; and of a revision, to match no set. */
#define NONE UINT64_MAX

#define LOCK_OF_CHAIN POSTGRES_WRITE_LOCK("lock_key")

/* Every table is reached by its key alone and never by a join, so no statistics can lead to a bad
 * plan. A row is locked only after the write lock has been tried, or it would be in the way of that
 * lock's holder. The result is the sets that have a conflict. */
/* clang-format off */
static const char append_all[] =
    "WITH admitted AS MATERIALIZED (SELECT * FROM unnest($1, $2, $3, $4, $5)"
    "   AS chain (id, previous_revision, previous_mark, first_revision, lock_key)"
    "  WHERE CASE WHEN first_revision < (SELECT max(next_revision) FROM aabbd.origin) THEN false"
    "   WHEN lock_key < 0 THEN true"
    "   WHEN id = ANY (ARRAY(SELECT set_id FROM unnest($19, $20) AS reply (set_id, key)"
    "    WHERE (SELECT expires_at_ms FROM aabbd.kept_replies WHERE key = reply.key)"
    "     > " POSTGRES_NOW_MS ")) THEN false"
    "   ELSE pg_try_advisory_xact_lock_shared" LOCK_OF_CHAIN " END),"

    " advanced AS (UPDATE aabbd.catalog"
    "  SET (revision, listed_revision, mark, box_count, bounds, time_ms) ="
    "   (SELECT $11[$6[i]], $11[$6[i]], $12[$6[i]], $7[i], $8[i], $9[i]"
    "    FROM (SELECT array_position($1, id) AS i OFFSET 0) AS chain)"
    "  WHERE id = ANY (ARRAY(SELECT (SELECT id FROM aabbd.catalog WHERE id = admitted.id"
    "    AND revision = previous_revision AND mark = previous_mark AND " POSTGRES_IS_NAMED
    "    FOR NO KEY UPDATE SKIP LOCKED) FROM admitted))"
    "  RETURNING id),"

    " recorded AS (" POSTGRES_INSERT_RECORD
    "  SELECT set_id, revision, mark, whole <> 0, nullif(run, 0), part_count, checksum, bytes,"
    "   skipped FROM unnest($10, $11, $12, $13, $14, $15, $16, $17, $18)"
    "   AS record (set_id, revision, mark, whole, run, part_count, checksum, bytes, skipped)"
    "  WHERE set_id = ANY (ARRAY(TABLE advanced))),"

    " kept AS (" POSTGRES_INSERT_REPLY
    "  SELECT key, fingerprint, " POSTGRES_NOW_MS " + keep_ms, body, set_name, revision,"
    "   packed <> 0, " POSTGRES_NOW_US " FROM unnest($19, $20, $21, $22, $23, $24, $25, $26)"
    "   AS reply (set_id, key, fingerprint, keep_ms, body, set_name, revision, packed)"
    "  WHERE set_id = ANY (ARRAY(TABLE advanced))" POSTGRES_OR_REPLACE_REPLY ")"

    "SELECT id FROM unnest($1) AS id WHERE id <> ALL (ARRAY(TABLE advanced))";

/* The same for one append without a reply. PostgreSQL takes longer to set the other statement up
 * than to run it, which a lone writer would pay for each write. */
static const char append_one[] =
    "WITH advanced AS (UPDATE aabbd.catalog SET revision = $2, listed_revision = $2, mark = $3,"
    "   box_count = $10, bounds = $11, time_ms = $12"
    "  WHERE id = (SELECT id FROM aabbd.catalog WHERE id = $1 AND revision = $2 - 1 - $9"
    "   AND mark = $13 AND " POSTGRES_IS_NAMED " AND $2 >= ALL (SELECT next_revision FROM aabbd.origin)"
    "   AND ($14 < 0 OR pg_try_advisory_xact_lock_shared" POSTGRES_WRITE_LOCK("$14") ")"
    "   FOR NO KEY UPDATE SKIP LOCKED) RETURNING id),"
    " recorded AS (" POSTGRES_INSERT_RECORD " SELECT id, " POSTGRES_RECORD_COLUMNS ", $9 FROM advanced)"
    "SELECT $1 WHERE NOT EXISTS (TABLE advanced)";
/* clang-format on */

static uint64_t previous_revision(const store_write *append) {
    return append->set.revision - 1 - append->skipped;
}

static bool follows(const store_write *later, const store_write *earlier) {
    return previous_revision(later) == earlier->set.revision &&
           later->shared.previous_mark == earlier->set.mark;
}

static void add_record(pg_array *arrays, const store_write *append) {
    const stored_set *set = &append->set;
    const stored_record *record = &append->record;
    pg_array_add_number(&arrays[RECORD_SET_ID], set->id);
    pg_array_add_number(&arrays[RECORD_REVISION], set->revision);
    pg_array_add_number(&arrays[RECORD_MARK], set->mark);
    pg_array_add_number(&arrays[RECORD_WHOLE], record->whole);
    pg_array_add_number(&arrays[RECORD_RUN], record->run);
    pg_array_add_number(&arrays[RECORD_PART_COUNT], record->part_count);
    pg_array_add_number(&arrays[RECORD_CHECKSUM],
                        postgres_checksum(set->id, set->revision, record->bytes));
    pg_array_add_bytes(&arrays[RECORD_BYTES], record->bytes);
    pg_array_add_number(&arrays[RECORD_SKIPPED], append->skipped);
}

static void add_reply(pg_array *arrays, uint64_t set_id, const stored_reply *reply) {
    pg_array_add_number(&arrays[REPLY_SET_ID], set_id);
    pg_array_add_bytes(&arrays[REPLY_KEY], reply->key);
    pg_array_add_number(&arrays[REPLY_FINGERPRINT], reply->fingerprint);
    pg_array_add_number(&arrays[REPLY_KEEP_MS], (uint64_t)reply->keep_ms);
    pg_array_add_bytes(&arrays[REPLY_BODY], reply->body);
    pg_array_add_bytes(&arrays[REPLY_SET_NAME], reply->set);
    pg_array_add_number(&arrays[REPLY_REVISION], reply->revision);
    pg_array_add_number(&arrays[REPLY_IS_PACKED], reply->form == BODY_PACKED);
}

static void add_chain(pg_array *arrays, const store_write *const *chain, size_t length) {
    bool is_unbroken = true;
    bool has_lock = true;
    for (size_t i = 0; i < length; i++) {
        is_unbroken &= i == 0 || follows(chain[i], chain[i - 1]);
        has_lock &= chain[i]->shared.has_lock;
        add_record(arrays, chain[i]);
        if (chain[i]->reply) {
            add_reply(arrays, chain[i]->set.id, chain[i]->reply);
        }
    }
    const store_write *first = chain[0];
    const set_figures *figures = &chain[length - 1]->shared.figures;
    postgres_bounds bounds;
    pg_array_add_number(&arrays[CHAIN_SET_ID], first->set.id);
    pg_array_add_number(&arrays[CHAIN_PREVIOUS_REVISION],
                        is_unbroken ? previous_revision(first) : NONE);
    pg_array_add_number(&arrays[CHAIN_PREVIOUS_MARK], first->shared.previous_mark);
    pg_array_add_number(&arrays[CHAIN_FIRST_REVISION], first->set.revision);
    pg_array_add_number(&arrays[CHAIN_LOCK_KEY],
                        has_lock ? NONE : postgres_lock_key(first->set.name));
    pg_array_add_number(&arrays[CHAIN_LAST_RECORD], arrays[RECORD_SET_ID].count);
    pg_array_add_number(&arrays[CHAIN_BOX_COUNT], figures->count);
    pg_array_add_bytes(&arrays[CHAIN_BOUNDS], postgres_encode_bounds(figures->bounds, &bounds));
    pg_array_add_double(&arrays[CHAIN_TIME], figures->time_ms);
}

static int by_set_and_revision(const void *left, const void *right) {
    const stored_set *a = &(*(const store_write *const *)left)->set;
    const stored_set *b = &(*(const store_write *const *)right)->set;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->revision > b->revision) - (a->revision < b->revision);
}

static void add_chains(pg_array *arrays, const store_write **appends, size_t count) {
    qsort((void *)appends, count, sizeof *appends, by_set_and_revision);
    for (size_t start = 0, end = 1; start < count; end++) {
        if (end == count || appends[end]->set.id != appends[start]->set.id) {
            add_chain(arrays, &appends[start], end - start);
            start = end;
        }
    }
}

static Oid element_type_of(int array) {
    switch (array) {
    case CHAIN_BOUNDS:
    case RECORD_BYTES:
    case REPLY_KEY:
    case REPLY_BODY:
        return PG_BYTEA_TYPE;
    case CHAIN_TIME:
        return PG_DOUBLE_TYPE;
    case REPLY_SET_NAME:
        return PG_TEXT_TYPE;
    default:
        return PG_BIGINT_TYPE;
    }
}

static void queue_chains(pg *db, const store_write **appends, size_t count) {
    _Static_assert((int)ARRAY_COUNT <= (int)PG_MAX_VALUES, "a statement can take all the arrays");
    pg_array arrays[ARRAY_COUNT] = {0};
    add_chains(arrays, appends, count);
    pg_array_queue(db, append_all, arrays, ARRAY_COUNT, element_type_of);
}

static void queue_one(pg *db, const store_write *append) {
    const shared_write *terms = &append->shared;
    pg_queue(db, append_one,
             PG_VALUES(POSTGRES_RECORD_VALUES(&append->set, &append->record, append->record.whole),
                       PG_NUMBER(append->skipped), POSTGRES_FIGURES_VALUES(terms->figures),
                       PG_NUMBER(terms->previous_mark),
                       PG_NUMBER(terms->has_lock ? NONE : postgres_lock_key(append->set.name))));
}

const store_write *postgres_queue_appends(pg *db, const store_write *first) {
    size_t count = 1;
    const store_write *end = first->next;
    for (; postgres_may_conflict(end); end = end->next) {
        count++;
    }
    if (count == 1 && !first->reply) {
        queue_one(db, first);
        return end;
    }
    const store_write **appends = aabb_alloc(count * sizeof(store_write *));
    if (!appends) {
        pg_fail_for_memory(db);
        return end;
    }
    for (size_t i = 0; i < count; i++) {
        appends[i] = i == 0 ? first : appends[i - 1]->next;
    }
    queue_chains(db, appends, count);
    aabb_free((void *)appends, count * sizeof(store_write *));
    return end;
}

const store_write *postgres_read_conflicts(pg *db, const store_write *first) {
    const store_write *end = first;
    while (postgres_may_conflict(end)) {
        end = end->next;
    }
    while (pg_next(db)) {
        uint64_t set_id = pg_number(db, 0);
        for (const store_write *write = first; write != end; write = write->next) {
            write->shared.receipt->has_conflict |= write->set.id == set_id;
        }
    }
    return end;
}
