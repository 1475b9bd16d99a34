/* Lists the sets from the catalog. Format 1 kept no figures, so those of a durable set that it
 * wrote last are worked out from its records, once. */
#include "proto/base/names.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/postgres/internal.h"
#include "server/store/replay.h"

#include <aabb/set.h>
#include <inttypes.h>

/* A set that could not be listed in full is tried and logged again after about this long. */
#define RETRY_NS (600 * NS_PER_SECOND)

/* A set that is not durable has lost its boxes along with its holder, unless it has checkpoints. */
#define LISTED_SETS(condition)                                                                     \
    "SELECT " POSTGRES_SET_COLUMNS ", name, listed_revision, " POSTGRES_FIGURES_COLUMNS ","        \
    " durable OR checkpoint_ms > 0"                                                                \
    "  OR " POSTGRES_HOLDER_HAS_LEASE " OR " POSTGRES_IS_INTACT                                    \
    " FROM aabbd.catalog WHERE " condition

enum {
    NAME_COLUMN = POSTGRES_SET_COLUMN_COUNT,
    LISTED_REVISION_COLUMN,
    FIGURES_COLUMN,
    KEEPS_BOXES_COLUMN = FIGURES_COLUMN + POSTGRES_FIGURES_COLUMN_COUNT,
};

typedef struct listed_set {
    stored_set set; /* its id is 0 if it is gone, and it has no name until it is used */
    set_figures figures;
    bool lacks_figures;
    set_name name;
} listed_set;

void postgres_list_init(postgres_store *self) {
    mutex_init(&self->unlisted.lock, LOCK_DATABASE_POOL);
}

void postgres_list_destroy(postgres_store *self) {
    buffer_free(&self->unlisted.ids);
    mutex_destroy(&self->unlisted.lock);
}

static bool has_failed_lately(postgres_unlisted *unlisted, uint64_t id) {
    mutex_lock(&unlisted->lock);
    if (unlisted->ids.failed || clock_steady_ns() > unlisted->forget_at_ns) {
        buffer_free(&unlisted->ids);
    }
    aabb_text ids = buffer_text(&unlisted->ids);
    bool found = ids.length > 0 && memmem(ids.bytes, ids.length, &id, sizeof id);
    mutex_unlock(&unlisted->lock);
    return found;
}

static void note_failure(postgres_unlisted *unlisted, uint64_t id) {
    mutex_lock(&unlisted->lock);
    if (unlisted->ids.length == 0) {
        unlisted->forget_at_ns = clock_steady_ns() + RETRY_NS;
    }
    buffer_append(&unlisted->ids, (aabb_text){(const char *)&id, sizeof id});
    mutex_unlock(&unlisted->lock);
}

/* Reads all but the name. */
static void read_row(const pg *db, listed_set *listed) {
    stored_set set = postgres_set_in_row(db);
    uint64_t listed_revision = pg_number(db, LISTED_REVISION_COLUMN);
    listed->lacks_figures = set.options.durable && listed_revision != set.revision;
    listed->figures = pg_number(db, KEEPS_BOXES_COLUMN) != 0 && !listed->lacks_figures
                          ? postgres_figures_in_row(db, FIGURES_COLUMN)
                          : (set_figures){.bounds = aabb_box_empty()};
    if (!set.options.durable && listed_revision != 0) {
        set.revision = listed_revision;
    }
    set.name = listed->set.name;
    listed->set = set;
}

static void gather_row(postgres_store *self, const pg *db, buffer *rows) {
    aabb_text name = pg_bytes(db, NAME_COLUMN);
    listed_set listed = {0};
    read_row(db, &listed);
    problem damage;
    if (store_check_set_name(name, &damage)) {
        listed.name = set_name_of(name);
        buffer_append(rows, (aabb_text){(const char *)&listed, sizeof listed});
    } else if (!has_failed_lately(&self->unlisted, listed.set.id)) {
        note_failure(&self->unlisted, listed.set.id);
        log_line(LOG_ERROR, "the set with id %" PRIu64 " is not listed: %s", listed.set.id,
                 damage.detail);
    }
}

/* The rows are gathered first, so that no connection waits for a visitor or for another. */
static bool gather(postgres_store *self, aabb_text prefix, buffer *rows, problem *error) {
    shared_session *session = pool_take(&self->pool, POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    postgres_begin(db);
    pg_queue(db, LISTED_SETS("name >= $1 AND starts_with(name, $1) ORDER BY name"),
             PG_VALUES(PG_TEXT(prefix)));
    pg_flush(db);
    while (pg_next(db)) {
        gather_row(self, db, rows);
    }
    pg_finish(db);
    return pool_give_back(session, error) && (!rows->failed || problem_no_memory(error));
}

/* The sets before it may have taken long, and it may have been written or dropped meanwhile. */
static void read_again(pg *db, listed_set *listed) {
    postgres_begin(db);
    pg_queue(db, LISTED_SETS("id = $1 AND name IS NOT NULL"), PG_VALUES(PG_NUMBER(listed->set.id)));
    pg_flush(db);
    listed->set.id = 0;
    listed->lacks_figures = false;
    while (pg_next(db)) {
        read_row(db, listed);
    }
    pg_finish(db);
}

static bool replay_for_figures(shared_session *session, listed_set *listed, problem *error) {
    aabb_set *scratch = aabb_set_new(0);
    replay log = {.draft = scratch ? aabb_draft_begin(scratch) : NULL};
    bool replayed = (log.draft || problem_no_memory(error)) &&
                    shared_read(session, &listed->set, 0, replay_piece, &log, error) &&
                    replay_finish(&log, error);
    if (replayed) {
        listed->figures = set_figures_of(aabb_draft_version(log.draft));
    }
    replay_free(&log);
    aabb_draft_drop(log.draft);
    aabb_set_free(scratch);
    return replayed;
}

#define LOCK_OF_NAME POSTGRES_WRITE_LOCK("$4")

/* It gives way to any writer, whose append has the figures too. */
static const char store_first_figures[] =
    "UPDATE aabbd.catalog SET listed_revision = $2, box_count = $5, bounds = $6, time_ms = $7"
    " WHERE id = (SELECT CASE WHEN pg_try_advisory_xact_lock_shared" LOCK_OF_NAME " THEN"
    "  (SELECT id FROM aabbd.catalog WHERE id = $1 AND revision = $2 AND mark = $3"
    "   FOR NO KEY UPDATE SKIP LOCKED) END)";

static void store_figures(pg *db, const listed_set *listed) {
    const stored_set *set = &listed->set;
    postgres_begin(db);
    pg_queue(db, store_first_figures,
             PG_VALUES(PG_NUMBER(set->id), PG_NUMBER(set->revision), PG_NUMBER(set->mark),
                       PG_NUMBER(postgres_lock_key(set->name)),
                       POSTGRES_FIGURES_VALUES(listed->figures)));
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    pg_finish(db);
}

/* Figures that were not stored are worked out again by the next list. */
static bool find_figures(postgres_store *self, listed_set *listed, problem *error) {
    shared_session *session = pool_take(&self->pool, POOL_READING, error);
    if (!session) {
        return false;
    }
    pg *db = &session->db;
    read_again(db, listed);
    bool found =
        listed->lacks_figures ? replay_for_figures(session, listed, error) : pg_check(db, error);
    if (found && listed->lacks_figures) {
        store_figures(db, listed);
    }
    problem ignored;
    pool_give_back(session, &ignored);
    return found;
}

/* Replaying takes more memory than the set does, so one that has filled a daemon needs the reserve.
 */
static bool find_figures_with_room(postgres_store *self, listed_set *listed,
                                   const shared_lister *lister, problem *error) {
    if (find_figures(self, listed, error)) {
        return true;
    }
    if (error->kind != PROBLEM_OUT_OF_MEMORY || !lister->make_room) {
        return false;
    }
    lister->make_room(lister->context);
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    bool found = find_figures(self, listed, error);
    budget_spend_on(before);
    return found;
}

/* Fails only if the database does, rather than the set. */
static bool complete(postgres_store *self, listed_set *listed, const shared_lister *lister,
                     problem *error) {
    listed->set.name = set_name_text(&listed->name);
    problem failure;
    if (!listed->lacks_figures || has_failed_lately(&self->unlisted, listed->set.id) ||
        find_figures_with_room(self, listed, lister, &failure)) {
        return true;
    }
    if (!failure.is_damage && failure.kind != PROBLEM_OUT_OF_MEMORY) {
        *error = failure;
        return false;
    }
    note_failure(&self->unlisted, listed->set.id);
    log_line(LOG_ERROR, "set %.*s is listed without its boxes: %s", TEXT_ARGS(listed->set.name),
             failure.detail);
    return true;
}

bool shared_list(store *base, aabb_text prefix, const shared_lister *lister, problem *error) {
    /* No name starts with what is not a name itself, and the database might refuse its bytes. */
    problem ignored;
    if (prefix.length > 0 && !names_check_set(prefix, &ignored)) {
        return true;
    }
    postgres_store *self = postgres_store_of(base);
    buffer rows = {0};
    bool going = gather(self, prefix, &rows, error);
    for (size_t at = 0; going && at < rows.length; at += sizeof(listed_set)) {
        listed_set listed;
        memcpy(&listed, rows.bytes + at, sizeof listed);
        going = complete(self, &listed, lister, error) &&
                (listed.set.id == 0 ||
                 lister->visit(lister->context, &listed.set, listed.figures, error));
    }
    buffer_free(&rows);
    return going;
}
