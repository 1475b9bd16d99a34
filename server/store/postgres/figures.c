/* The figures in the catalog, by which a set is listed without being loaded. */
#include "server/store/postgres/array.h"
#include "server/store/postgres/internal.h"

#include <endian.h>

_Static_assert(sizeof(postgres_bounds) == sizeof(aabb_box), "a box is six doubles");

/* From this machine's order of bytes to little-endian, or back. */
static void swap_bytes(postgres_bounds *bounds) {
    for (size_t i = 0; i < sizeof bounds->bits / sizeof *bounds->bits; i++) {
        bounds->bits[i] = htole64(bounds->bits[i]);
    }
}

aabb_text postgres_encode_bounds(aabb_box box, postgres_bounds *room) {
    memcpy(room, &box, sizeof box);
    swap_bytes(room);
    return (aabb_text){(const char *)room, sizeof *room};
}

set_figures postgres_figures_in_row(const pg *db, int column) {
    set_figures figures = {.bounds = aabb_box_empty()};
    aabb_text stored = pg_bytes(db, column + 1);
    postgres_bounds bounds;
    if (stored.length == sizeof bounds) {
        memcpy(&bounds, stored.bytes, sizeof bounds);
        swap_bytes(&bounds);
        memcpy(&figures.bounds, &bounds, sizeof bounds);
        figures.count = pg_number(db, column);
        figures.time_ms = pg_double(db, column + 2);
    }
    return figures;
}

/* The statement's arrays, from $1 on. */
enum {
    IDS,
    MARKS,
    REVISIONS,
    BOX_COUNTS,
    BOUNDS,
    TIMES,
    ARRAY_COUNT
};

/* The result is the places, from 1, of the sets that it passes over. */
static const char refresh_figures[] =
    "WITH held AS (SELECT given.*, (SELECT id FROM aabbd.catalog WHERE id = given.set_id"
    "   AND mark = given.mark AND NOT durable FOR NO KEY UPDATE SKIP LOCKED) AS locked_id"
    "  FROM unnest($1, $2, $3, $4, $5, $6) WITH ORDINALITY"
    "   AS given (set_id, mark, revision, box_count, bounds, time_ms, place)),"
    " refreshed AS (UPDATE aabbd.catalog SET listed_revision = held.revision,"
    "  box_count = held.box_count, bounds = held.bounds, time_ms = held.time_ms"
    "  FROM held WHERE id = locked_id)"
    "SELECT place FROM held WHERE locked_id IS NULL";

static Oid element_type_of(int array) {
    return array == BOUNDS ? PG_BYTEA_TYPE : array == TIMES ? PG_DOUBLE_TYPE : PG_BIGINT_TYPE;
}

static void queue_refresh(pg *db, const stored_set *sets, const set_figures *figures,
                          size_t count) {
    pg_array arrays[ARRAY_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        postgres_bounds bounds;
        pg_array_add_number(&arrays[IDS], sets[i].id);
        pg_array_add_number(&arrays[MARKS], sets[i].mark);
        pg_array_add_number(&arrays[REVISIONS], sets[i].revision);
        pg_array_add_number(&arrays[BOX_COUNTS], figures[i].count);
        pg_array_add_bytes(&arrays[BOUNDS], postgres_encode_bounds(figures[i].bounds, &bounds));
        pg_array_add_double(&arrays[TIMES], figures[i].time_ms);
    }
    pg_array_queue(db, refresh_figures, arrays, ARRAY_COUNT, element_type_of);
}

bool shared_store_figures(store *base, const stored_set *sets, const set_figures *figures,
                          size_t count, bool *passed_over, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    postgres_begin(db);
    queue_refresh(db, sets, figures, count);
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    if (passed_over) {
        memset(passed_over, 0, count * sizeof *passed_over);
    }
    while (pg_next(db)) {
        uint64_t index = pg_number(db, 0) - 1;
        if (passed_over && index < count) {
            passed_over[index] = true;
        }
    }
    pg_finish(db);
    return pool_give_back(session, error);
}
