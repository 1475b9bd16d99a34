/* Reads sets and their records. A store that is read-only may still have format 1. */
#include "server/store/postgres/internal.h"

#include <inttypes.h>

stored_set postgres_set_in_row(const pg *db) {
    uint64_t revision = pg_number(db, 4);
    uint64_t next_revision = pg_number(db, 6);
    return (stored_set){
        .id = pg_number(db, 0),
        .options = {.durable = pg_number(db, 1) != 0,
                    .manual_clock = pg_number(db, 7) != 0,
                    .history = (uint32_t)pg_number(db, 2),
                    .checkpoint_ms = (uint32_t)pg_number(db, 3)},
        .revision = revision,
        .mark = pg_number(db, 5),
        .next_revision = next_revision > revision ? next_revision : 0,
    };
}

#define NAMED_SETS(columns, table)                                                                 \
    "SELECT " columns ", name FROM " table " WHERE name IS NOT NULL ORDER BY name"

bool postgres_each_set(store *base, store_set_visitor *visit, void *context, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    if (postgres_store_of(base)->has_format_1) {
        pg_queue(db, NAMED_SETS("id, durable, history, 0, revision, mark, 0, false", "aabbd.sets"),
                 NULL);
    } else {
        postgres_begin(db);
        pg_queue(db, NAMED_SETS(POSTGRES_SET_COLUMNS, "aabbd.catalog"), NULL);
    }
    pg_flush(db);
    bool going = true;
    while (going && pg_next(db)) {
        stored_set set = postgres_set_in_row(db);
        set.name = pg_bytes(db, POSTGRES_SET_COLUMN_COUNT);
        going = visit(context, &set, error);
    }
    pg_end_rows(db, going, error);
    return pool_give_back(session, error);
}

/* The pieces of set $1 after revision $2 and up to $3. A reader follows on from where it is, unless
 * a snapshot lies ahead and tidying has begun on the way there. Of a revision's two records, the
 * first of a reading from the base is the whole one, and any other is the one with its changes. */
#define PIECES(records, parts)                                                                     \
    "WITH log AS NOT MATERIALIZED (" records " WHERE set_id = $1 AND revision <= $3),"             \
    " start AS MATERIALIZED (SELECT base, $2 > 0 AND (base <= $2 OR base - $2 ="                   \
    "   (SELECT coalesce(sum(1 + skipped), 0) FROM (SELECT DISTINCT revision, skipped FROM log"    \
    "    WHERE revision > $2 AND revision <= base) AS steps)) AS follows"                          \
    "  FROM (SELECT max(revision) AS base FROM log WHERE whole) AS last_whole),"                   \
    " wanted AS (SELECT DISTINCT ON (revision) log.* FROM start, log"                              \
    "  WHERE revision >= (SELECT CASE WHEN follows THEN $2 + 1 ELSE base END FROM start)"          \
    "  ORDER BY revision, whole <> (NOT follows AND revision = base))"                             \
    "SELECT revision, whole, mark, run, part_count, piece.*, skipped FROM wanted, LATERAL"         \
    " (SELECT number, checksum, bytes FROM " parts " AS part WHERE part.run = wanted.run"          \
    "  UNION ALL SELECT part_count, wanted.checksum, wanted.bytes) AS piece"                       \
    " ORDER BY revision, number"

static const char pieces_query[] = PIECES("SELECT * FROM aabbd.records", "aabbd.record_parts");
static const char format_1_pieces_query[] =
    PIECES("SELECT *, 0 AS skipped FROM aabbd.log", "aabbd.parts");

/* How far a reading has come. */
typedef struct progress {
    uint64_t revision;    /* of the last record that is complete */
    uint64_t part_number; /* of the next piece */
    bool has_begun;
} progress;

static bool check_piece(const pg *db, const stored_set *set, const stored_piece *piece,
                        progress *reached, problem *error) {
    uint64_t number = pg_number(db, 5);
    bool is_last = number == pg_number(db, 4);
    uint64_t previous = piece->revision - 1 - pg_number(db, 8);
    if (!reached->has_begun && piece->whole) {
        reached->revision = previous;
    }
    if (previous != reached->revision || number != reached->part_number) {
        return store_damaged(error, "the record of revision %" PRIu64 " is missing or lacks a part",
                             previous != reached->revision ? previous : piece->revision);
    }
    uint32_t checksum = is_last ? postgres_checksum(set->id, piece->revision, piece->bytes)
                                : postgres_checksum(pg_number(db, 3), number, piece->bytes);
    *reached = (progress){is_last ? piece->revision : previous, is_last ? 0 : number + 1, true};
    return checksum == pg_number(db, 6) ||
           store_damaged(error, "the record of revision %" PRIu64 " fails its checksum",
                         piece->revision);
}

static const char has_moved_on_query[] =
    "SELECT NOT EXISTS (SELECT FROM aabbd.catalog WHERE id = $1 AND name IS NOT NULL)"
    " OR EXISTS (SELECT FROM aabbd.records WHERE set_id = $1 AND whole AND revision > $2)";

/* The set may have been dropped or compacted since the caller heard of it. */
static bool check_has_not_moved_on(pg *db, const stored_set *set, problem *error) {
    bool has_moved_on = false;
    postgres_begin(db);
    pg_queue(db, has_moved_on_query, PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision)));
    pg_flush(db);
    while (pg_next(db)) {
        has_moved_on = pg_number(db, 0) != 0;
    }
    return pg_end_rows(db, true, error) &&
           (!has_moved_on ||
            problem_set(error, PROBLEM_UNAVAILABLE,
                        "the store no longer has the set's revision %" PRIu64, set->revision));
}

static bool check_end(shared_session *session, const stored_set *set, const progress *reached,
                      problem *error) {
    if (set->options.durable ? reached->revision == set->revision : reached->has_begun) {
        return true;
    }
    bool is_one_moment = reached->has_begun || postgres_owner_of(session)->snapshot_holder;
    return (is_one_moment || check_has_not_moved_on(&session->db, set, error)) &&
           store_damaged(error, "the record of revision %" PRIu64 " is missing", set->revision);
}

bool shared_read(shared_session *session, const stored_set *set, uint64_t after,
                 store_piece_visitor *visit, void *context, problem *error) {
    const postgres_store *self = postgres_owner_of(session);
    pg *db = &session->db;
    if (!self->has_format_1) {
        postgres_begin(db);
    }
    /* Another checkpoint may have taken the place of the one that the caller heard of. */
    uint64_t last = set->options.durable ? set->revision : INT64_MAX;
    pg_queue(db, self->has_format_1 ? format_1_pieces_query : pieces_query,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(after), PG_NUMBER(last)));
    pg_flush(db);
    progress reached = {.revision = after};
    bool going = true;
    while (going && pg_next(db)) {
        stored_piece piece = {
            .revision = pg_number(db, 0),
            .whole = pg_number(db, 1) != 0,
            .mark = pg_number(db, 2),
            .bytes = pg_bytes(db, 7),
        };
        going = check_piece(db, set, &piece, &reached, error) && visit(context, &piece, error);
    }
    return pg_end_rows(db, going, error) && check_end(session, set, &reached, error);
}

bool postgres_read(store *base, const stored_set *set, store_piece_visitor *visit, void *context,
                   problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    bool read = shared_read(session, set, 0, visit, context, error);
    return pool_give_back(session, error) && read;
}
