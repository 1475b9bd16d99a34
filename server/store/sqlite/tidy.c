/* Garbage is removed a little at a time, between commits, so that dropping a large set keeps no
 * writer waiting. What is left to do is noted in temporary tables: they roll back with a failed
 * commit, cost no disk, and can be worked out again after a crash. */
#include "server/store/sqlite/internal.h"

/* What the least step writes fits in the reserve. */
static const allowance least_step = {.rows = 32, .bytes = 128 * KIB};

enum {
    /* With room to spare, a step is this many times the least. */
    MAX_STEP_SCALE = 32,
    STEP_PARTS = 8,
    /* After a failure. */
    REST_MS = 1000,
    /* Free pages are not given back for less than this. */
    SLACK_PAGES = 64,
    /* How long free pages wait for a busy set's log to fill them again. */
    REUSE_MS = 1000,
};

void sqlite_start_tidying(sqlite_store *self) {
    sql_script(&self->db,
               "CREATE TEMP TABLE old_logs (set_id INTEGER PRIMARY KEY, kept_from INTEGER);"
               "CREATE TEMP TABLE old_runs (run INTEGER PRIMARY KEY);"
               "CREATE TEMP TRIGGER retire_run AFTER DELETE ON log WHEN old.run <> 0"
               " BEGIN INSERT OR IGNORE INTO old_runs VALUES (old.run); END;"

               "INSERT INTO old_logs SELECT set_id, coalesce(base, 0x7fffffffffffffff) AS kept_from"
               " FROM (SELECT set_id, min(revision) AS first FROM log GROUP BY set_id)"
               " LEFT JOIN sets ON id = set_id WHERE first < kept_from;"
               "INSERT INTO old_runs SELECT run FROM parts EXCEPT SELECT run FROM log WHERE run;");
    self->has_garbage = true;
    self->first_expiry_ms = 0;
}

void sqlite_retire_log(sqlite_store *self, uint64_t set_id, uint64_t revision) {
    sql_run(&self->db, "REPLACE INTO old_logs VALUES (?1, ?2)",
            SQL_VALUES(SQL_NUMBER(set_id), SQL_NUMBER(revision)));
    self->has_garbage = true;
    self->shrink_at_ms = 0;
}

void sqlite_retire_run(sqlite_store *self, uint64_t run) {
    sql_run(&self->db, "REPLACE INTO old_runs VALUES (?1)", SQL_VALUES(SQL_NUMBER(run)));
    self->has_garbage = true;
}

void sqlite_discard(store *base, uint64_t run) {
    sqlite_store *self = sqlite_store_of(base);
    problem ignored; /* the next start finds the run */
    sqlite_retire_run(self, run);
    sql_check(&self->db, &ignored);
}

static void remove_records(sql *db, int64_t set_id, allowance *left) {
    sqlite3_stmt *rows =
        sql_query(db,
                  "SELECT revision, length(bytes) FROM log WHERE set_id = ?1 AND revision <"
                  " (SELECT kept_from FROM old_logs WHERE set_id = ?1) ORDER BY revision",
                  SQL_VALUES(SQL_NUMBER(set_id)));
    int64_t last = -1;
    for (; !allowance_is_spent(*left) && sql_next(db, rows); left->rows--) {
        last = sqlite3_column_int64(rows, 0);
        left->bytes -= sqlite3_column_int64(rows, 1);
    }
    sqlite3_reset(rows);
    sql_run(db, "DELETE FROM log WHERE set_id = ?1 AND revision <= ?2",
            SQL_VALUES(SQL_NUMBER(set_id), SQL_NUMBER(last)));
    if (!allowance_is_spent(*left)) {
        sql_run(db, "DELETE FROM old_logs WHERE set_id = ?1", SQL_VALUES(SQL_NUMBER(set_id)));
    }
}

static void remove_old_logs(sql *db, allowance *left) {
    for (int64_t set_id; !allowance_is_spent(*left) &&
                         (set_id = sql_number(db, "SELECT set_id FROM old_logs", NULL));) {
        remove_records(db, set_id, left);
    }
}

static void remove_old_runs(sql *db) {
    int removed = sql_run(db,
                          "DELETE FROM parts WHERE rowid IN"
                          " (SELECT rowid FROM parts WHERE run IN old_runs LIMIT ?1)",
                          SQL_VALUES(SQL_NUMBER(STEP_PARTS)));
    if (removed < STEP_PARTS) {
        sql_run(db, "DELETE FROM old_runs", NULL);
    }
}

static bool shrinking_is_due(const sqlite_store *self) {
    return self->shrink_at_ms != 0 && sqlite_clock_ms(self) >= self->shrink_at_ms;
}

/* Later writes reuse free pages, so the file is cut only once most of it is free. That is so after
 * every compaction of a set that fills the store, and cutting would write its new snapshot a second
 * time. So it is put off, unless the file is larger than compaction alone can make it. */
static bool begins_shrinking(sqlite_store *self, int64_t free_pages, int64_t used_pages) {
    bool is_mostly_free = free_pages > used_pages + SLACK_PAGES;
    bool may_wait = free_pages <= 2 * used_pages + SLACK_PAGES && !sqlite_is_short(self) &&
                    !shrinking_is_due(self);
    if (!is_mostly_free || !may_wait) {
        self->shrink_at_ms = 0;
    } else if (self->shrink_at_ms == 0) {
        self->shrink_at_ms = sqlite_clock_ms(self) + REUSE_MS;
    }
    return is_mostly_free && !may_wait;
}

/* Returns whether it goes on. */
static bool shrink(sqlite_store *self) {
    int64_t free_pages = sql_number(&self->db, "PRAGMA freelist_count", NULL);
    int64_t used_pages = sql_number(&self->db, "PRAGMA page_count", NULL) - free_pages;
    self->shrinking =
        self->shrinking ? free_pages > 0 : begins_shrinking(self, free_pages, used_pages);
    if (self->shrinking) {
        sql_run(&self->db, "PRAGMA incremental_vacuum(128)", NULL);
    }
    return self->shrinking;
}

static allowance step_that_fits(sqlite_store *self) {
    uint64_t reserves = sqlite_measure_room(self).bytes / RESERVE_BYTES;
    int64_t scale =
        reserves > MAX_STEP_SCALE ? MAX_STEP_SCALE : (int64_t)reserves + (reserves == 0);
    return (allowance){scale * least_step.rows, scale * least_step.bytes};
}

/* Returns whether more may remain. Pruning and shrinking write much, so they have steps of their
 * own, and a disk that is too full for them holds nothing else up. */
static bool take_step(sqlite_store *self) {
    sql *db = &self->db;
    int changes = sqlite3_total_changes(db->connection);
    allowance for_logs = step_that_fits(self);
    allowance for_replies = for_logs;
    remove_old_logs(db, &for_logs);
    remove_old_runs(db);
    sqlite_tidy_replies(self, &for_replies);
    if (sqlite3_total_changes(db->connection) != changes) {
        return true;
    }
    if (sqlite_pruning_is_due(self)) {
        sqlite_prune(self, least_step);
        return true;
    }
    return shrink(self);
}

bool sqlite_tidy(store *base) {
    sqlite_store *self = sqlite_store_of(base);
    problem failure; /* a disk that fails here fails the next write too, which is logged */
    bool is_due = self->has_garbage || sqlite_replies_are_untidy(self) ||
                  sqlite_pruning_is_due(self) || shrinking_is_due(self);
    if (!is_due || sqlite_clock_ms(self) < self->rest_until_ms ||
        !sqlite_check_files(self, &failure)) {
        return false;
    }
    bool was_shrinking = self->shrinking;
    sqlite_pruning pruning = self->pruning;
    sql_begin(&self->db);
    bool more = take_step(self);
    if (!sqlite_end(self, &failure)) {
        self->pruning = pruning;
        self->has_garbage = true;
        self->first_expiry_ms = 0;
        self->rest_until_ms = sqlite_clock_ms(self) + REST_MS;
        if (failure.kind == PROBLEM_STORAGE_FULL) {
            sqlite_make_room(self, NULL);
        }
        return false;
    }
    /* The file is cut only when the write-ahead file is folded into it. */
    if ((was_shrinking && !self->shrinking) || (more && sqlite_is_short(self))) {
        sqlite_fold_write_ahead(self);
    }
    self->has_garbage = more;
    return more;
}

bool sqlite_remove_garbage(sqlite_store *self) {
    const char *has_any = "SELECT EXISTS (SELECT 1 FROM old_logs UNION ALL SELECT 1 FROM old_runs)";
    return sql_number(&self->db, has_any, NULL) != 0 && sqlite_tidy(&self->base);
}
