/* The record of which daemon has which sets in memory, for many copies at once. */
#include "server/store/postgres/array.h"
#include "server/store/postgres/internal.h"

/* Each statement takes the names, the ids of the copies, and this daemon's id. */
#define EACH_COPY "unnest($1, $2) WITH ORDINALITY AS copy (set_name, copy_id, place)"
/* OFFSET keeps the planner to one lookup for each name, where it might read the whole table. */
#define EACH_COPY_WITH_SET                                                                         \
    EACH_COPY " LEFT JOIN LATERAL"                                                                 \
              " (SELECT * FROM aabbd.catalog WHERE name = set_name OFFSET 0) AS found ON true"

static const char record_copies[] =
    "INSERT INTO aabbd.copies SELECT name, copy_id, $3 FROM " EACH_COPY_WITH_SET
    " WHERE durable ON CONFLICT DO NOTHING";

static const char states_query[] =
    "SELECT " POSTGRES_SET_COLUMNS ", place - 1, " POSTGRES_IS_WANTED " FROM " EACH_COPY_WITH_SET;

static const char forget_copies[] =
    "DELETE FROM aabbd.copies WHERE ctid = ANY (ARRAY(SELECT"
    " (SELECT ctid FROM aabbd.copies WHERE name = set_name AND id = copy_id) FROM " EACH_COPY "))";

/* Queues it as a transaction of its own. */
static void queue_for_all(shared_session *session, const char *statement, const shared_copy *copies,
                          size_t count) {
    pg *db = &session->db;
    pg_array names = {0}, ids = {0};
    for (size_t i = 0; i < count; i++) {
        pg_array_add_bytes(&names, set_name_text(&copies[i].name));
        pg_array_add_number(&ids, copies[i].id);
    }
    postgres_begin(db);
    pg_queue(db, statement,
             PG_VALUES(pg_array_value(&names, PG_TEXT_TYPE, db),
                       pg_array_value(&ids, PG_BIGINT_TYPE, db), postgres_own_id(session)));
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    pg_array_free(&names);
    pg_array_free(&ids);
}

bool shared_look_at_all(store *base, const shared_copy *copies, size_t count,
                        shared_state_visitor *visit, void *context, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    queue_for_all(session, record_copies, copies, count);
    queue_for_all(session, states_query, copies, count);
    pg_finish(db);
    while (pg_next(db)) {
        stored_state state = {
            .set = postgres_set_in_row(db),
            .is_wanted = pg_number(db, POSTGRES_SET_COLUMN_COUNT + 1) != 0,
        };
        state.exists = state.set.id != 0;
        visit(context, pg_number(db, POSTGRES_SET_COLUMN_COUNT), &state);
    }
    pg_finish(db);
    return pool_give_back(session, error);
}

bool shared_forget(store *base, const shared_copy *copies, size_t count, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_READING, error);
    if (!session) {
        return false;
    }
    queue_for_all(session, forget_copies, copies, count);
    pg_finish(&session->db);
    return pool_give_back(session, error);
}
