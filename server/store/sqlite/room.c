/* Decides which writes the disk has room for. The room is what the disk has free, the reserve, and
 * the free pages inside the database.
 *
 * Deletes and drops are always tried. A set may grow only while the reserve and a quarter of its
 * own size stay free. So as the disk fills the largest sets are refused first, and what they leave
 * serves the small ones. */
#include "server/store/effects.h"
#include "server/store/recorder.h"
#include "server/store/sqlite/internal.h"

#include <sys/resource.h>

/* With this much free beyond the store's own size, nothing need be counted. */
#define PLENTY_BYTES (1024 * MIB)

enum {
    /* A larger part would refuse writes during a compaction that has room enough. */
    GROWTH_SHARE = 4,
    /* A run of parts has no set yet and may be a compaction, so it need leave less. */
    RUN_SHARE = 8,
    /* Under a limit on the size of files, the reserve is at most one part in this many of it. */
    RESERVE_SHARE = 4,
    /* For how long after a refusal the store counts as short of room. */
    SHORT_MS = 60 * 1000,
};

/* A row and its index entry take about 64 bytes besides. */
#define RECORD_BYTES(row)                                                                          \
    "(64 + length(" row ".bytes) + (SELECT total(length(bytes)) FROM parts WHERE run = " row       \
    ".run))"
#define NEW_RECORD_BYTES RECORD_BYTES("new")
#define OLD_RECORD_BYTES RECORD_BYTES("old")

static const char counting[] =
    "CREATE TEMP TABLE log_sizes (set_id INTEGER PRIMARY KEY, bytes INTEGER);"
    "INSERT INTO log_sizes SELECT set_id, sum(" NEW_RECORD_BYTES ") FROM log AS new GROUP BY 1;"

    "CREATE TEMP TRIGGER count_record AFTER INSERT ON log BEGIN"
    " INSERT INTO log_sizes VALUES (new.set_id, " NEW_RECORD_BYTES ")"
    " ON CONFLICT (set_id) DO UPDATE SET bytes = bytes + excluded.bytes; END;"

    "CREATE TEMP TRIGGER discount_record AFTER DELETE ON log BEGIN"
    " UPDATE log_sizes SET bytes = bytes - " OLD_RECORD_BYTES " WHERE set_id = old.set_id;"
    " DELETE FROM log_sizes WHERE set_id = old.set_id AND bytes <= 0; END";

/* Counting slows every write a little, so it begins only once it is needed. */
static void count_logs(sqlite_store *self) {
    sql_begin(&self->db);
    sql_script(&self->db, counting);
    problem ignored; /* the next write tries again */
    self->counts_logs = sql_end(&self->db, &ignored);
}

void sqlite_discount_log(sqlite_store *self, uint64_t set_id, uint64_t bytes) {
    if (self->counts_logs) {
        sql_run(&self->db, "UPDATE log_sizes SET bytes = bytes - ?2 WHERE set_id = ?1",
                SQL_VALUES(SQL_NUMBER(set_id), SQL_NUMBER(bytes)));
    }
}

/* The bodies of replies are left out, since they are given up for room. */
static uint64_t size_of_set(sqlite_store *self, uint64_t set_id) {
    if (!self->counts_logs) {
        count_logs(self);
    }
    const sql_value *id = SQL_VALUES(SQL_NUMBER(set_id));
    int64_t keys = sql_number(&self->db, "SELECT key_bytes FROM reply_sizes WHERE set_id = ?1", id);
    int64_t log = self->counts_logs
                      ? sql_number(&self->db, "SELECT bytes FROM log_sizes WHERE set_id = ?1", id)
                      : 0;
    return (uint64_t)(keys + log);
}

static bool only_shrinks(const store_write *write) {
    const stored_record *record = &write->record;
    bool empties = write->verb == STORE_APPEND && record->whole && record->part_count == 0 &&
                   record->bytes.length <= EFFECT_TIME_MAX_BYTES;
    return write->only_deletes || write->verb == STORE_DROP || empties;
}

/* What must still be free once the write is stored. */
static uint64_t room_to_leave(sqlite_store *self, const store_write *write, uint64_t reserve,
                              bool by_size) {
    uint64_t run_bytes = write->record.part_count * RECORDER_PART_BYTES;
    if (write->verb == STORE_SNAPSHOT) {
        return reserve / 2;
    }
    if (write->verb == STORE_PART) {
        return reserve + run_bytes / RUN_SHARE;
    }
    uint64_t before = by_size ? size_of_set(self, write->set.id) : 0;
    uint64_t added = run_bytes + write->record.bytes.length;
    if (!write->record.whole) {
        return reserve + (before + added) / GROWTH_SHARE;
    }
    return reserve + (added / GROWTH_SHARE > before ? added / GROWTH_SHARE - before : 0);
}

static uint64_t free_page_bytes(sql *db) {
    return (uint64_t)sql_number(db, "PRAGMA freelist_count", NULL) * SQLITE_PAGE_BYTES;
}

sqlite_room sqlite_measure_room(sqlite_store *self) {
    sqlite_room room = {folder_room_bytes(&self->folder), RESERVE_BYTES};
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur == RLIM_INFINITY) {
        return room;
    }
    /* The pages that are still in the write-ahead file must fit in the database too. */
    uint64_t size = (uint64_t)sql_number(&self->db, "PRAGMA page_count", NULL) * SQLITE_PAGE_BYTES;
    uint64_t allowed = file_size.rlim_cur > size ? file_size.rlim_cur - size : 0;
    uint64_t share = file_size.rlim_cur / RESERVE_SHARE;
    return (sqlite_room){room.bytes < allowed ? room.bytes : allowed,
                         share < RESERVE_BYTES ? share : RESERVE_BYTES};
}

static void note_shortage(sqlite_store *self) {
    self->short_until_ms = sqlite_clock_ms(self) + SHORT_MS;
}

bool sqlite_is_short(const sqlite_store *self) {
    return sqlite_clock_ms(self) < self->short_until_ms;
}

bool sqlite_admit(sqlite_store *self, const store_write *writes, problem *error) {
    uint64_t size = folder_stored_bytes(&self->folder);
    sqlite_room room = sqlite_measure_room(self);
    room.bytes += room.bytes < size + PLENTY_BYTES ? free_page_bytes(&self->db) : 0;
    sqlite_bound_replies(self, room.bytes > room.reserve ? room.bytes - room.reserve : 0);

    /* What is written lies for a while both in the write-ahead file and in the database. */
    uint64_t taken = 0;
    bool fits = true;
    for (const store_write *write = writes; write && fits; write = write->next) {
        taken += 2 * write->record.bytes.length;
        bool size_matters = room.bytes < taken + room.reserve + size;
        fits = only_shrinks(write) ||
               room.bytes >= taken + room_to_leave(self, write, room.reserve, size_matters);
    }
    if (!sql_check(&self->db, error)) {
        return false;
    }
    if (!fits) {
        note_shortage(self);
        return problem_set(error, PROBLEM_STORAGE_FULL,
                           room.bytes < taken + room.reserve
                               ? "the store's disk is full"
                               : "the store's disk is too full for a set of this size to grow");
    }
    return true;
}

void sqlite_make_room(sqlite_store *self, const store_write *writes) {
    bool grows = false;
    for (const store_write *write = writes; write; write = write->next) {
        grows |= !only_shrinks(write);
    }
    /* Free pages can stand in for the reserve, while the write-ahead file needs the disk itself. */
    if (!grows || free_page_bytes(&self->db) >= RESERVE_BYTES) {
        folder_release_reserve(&self->folder);
    }
    note_shortage(self);
    sqlite_fold_write_ahead(self);
}
