/* The input is a set's stored log. Each piece starts with a line of its own that says what it is:
 * "#W" begins a whole record, "#R" any other, and "#+" goes on with the same record.
 *
 * If its first byte is '1' or '2', a log that replays is also put in a store of format 1, migrated
 * and pruned, and must give the same set throughout. What follows a line "#X" is damage, in threes
 * of bytes: an offset and the bits to flip there. It is done to the store in the format of that
 * first byte, which may then be refused, but never read as another set. */
#include "core/set/version_internal.h"
#include "server/store/effects.h"
#include "server/store/embedded.h"
#include "server/store/replay.h"
#include "server/store/sqlite/sql.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require_one_spelling(aabb_text rest) {
    buffer written = {0};
    const char *start = rest.bytes;
    for (effect change; rest.length > 0 && effect_read(&rest, &change); start = rest.bytes) {
        written.length = 0;
        effect_write(&written, &change);
        aabb_text read = {start, (size_t)(rest.bytes - start)};
        fuzz_require(aabb_text_equals(read, buffer_text(&written)), "an effect writes as it read");
        fuzz_require(effect_size(&change) == read.length, "an effect's size is known");
    }
    buffer_free(&written);
}

/* From a block of its own, so that the sanitizer sees a read past it or after its time. */
static bool replay_copy(void *log, const stored_piece *given, problem *error) {
    stored_piece piece = *given;
    char *copy = malloc(piece.bytes.length > 0 ? piece.bytes.length : 1);
    fuzz_require(copy, "there is memory");
    piece.bytes.bytes = memcpy(copy, piece.bytes.bytes, piece.bytes.length);
    require_one_spelling(piece.bytes);
    bool replayed = replay_piece(log, &piece, error);
    free(copy);
    return replayed;
}

static bool each_piece(aabb_text input, store_piece_visitor *visit, void *context, problem *error) {
    const size_t mark_bytes = strlen("\n#W\n");
    const char *end = input.bytes + input.length;
    stored_piece piece = {.revision = 1, .whole = true};
    for (const char *mark = input.bytes; mark && (size_t)(end - mark) >= mark_bytes;) {
        if (mark[2] != '+') {
            piece = (stored_piece){.revision = piece.revision + 1, .whole = mark[2] == 'W'};
        }
        const char *start = mark + mark_bytes;
        mark = memmem(start, (size_t)(end - start), "\n#", 2);
        piece.bytes = (aabb_text){start, (size_t)((mark ? mark : end) - start)};
        if (!visit(context, &piece, error)) {
            return false;
        }
    }
    return true;
}

static char folder[PATH_MAX / 2];
static char database[PATH_MAX];

static void remove_files(void) {
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char path[PATH_MAX + sizeof "-journal"];
        snprintf(path, sizeof path, "%s%s", database, endings[i]);
        unlink(path);
    }
}

static void remove_folder(void) {
    remove_files();
    rmdir(folder);
}

static void empty_the_folder(void) {
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/store-fuzz-XXXXXX", parent ? parent : "/tmp");
        fuzz_require(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a folder");
        snprintf(database, sizeof database, "%s/aabbd.db", folder);
    }
    remove_files();
}

/* As the versions that wrote it had it. */
static const char format_1[] =
    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "PRAGMA application_id = 0x61616262; PRAGMA user_version = 1;"
    "CREATE TABLE sets (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
    " durable INTEGER NOT NULL, history INTEGER NOT NULL, base INTEGER NOT NULL,"
    " revision INTEGER NOT NULL, checksum INTEGER NOT NULL);"
    "CREATE TABLE log (set_id INTEGER NOT NULL, revision INTEGER NOT NULL, whole INTEGER NOT NULL,"
    " run INTEGER NOT NULL, part_count INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (set_id, revision));"
    "CREATE TABLE parts (run INTEGER NOT NULL, number INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (run, number));"
    "CREATE TABLE replies (key BLOB NOT NULL UNIQUE, fingerprint INTEGER NOT NULL,"
    " expires_at_ms INTEGER NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX replies_by_expiry ON replies (expires_at_ms);"
    "INSERT INTO log VALUES (1, 1, 1, 0, 0, 0, x'');"
    "INSERT INTO replies VALUES (x'6b', 2, 3, crc(x'6b', 2, 3, x'7b7d'), x'7b7d')";

/* A piece that another follows becomes a part, in the run that has the number of its revision. */
static bool store_piece(void *db, const stored_piece *piece, problem *error) {
    const sql_value *values =
        SQL_VALUES(SQL_NUMBER(piece->revision), SQL_NUMBER(piece->whole), SQL_BLOB(piece->bytes));
    sql_run(db,
            "INSERT INTO parts SELECT revision, part_count, crc(revision, part_count, bytes), bytes"
            " FROM log WHERE revision = ?1",
            SQL_VALUES(values[0]));
    sql_run(db,
            "INSERT INTO log VALUES (1, ?1, ?2, 0, 0, 0, ?3) ON CONFLICT (set_id, revision)"
            " DO UPDATE SET run = ?1, part_count = part_count + 1, bytes = ?3",
            values);
    return sql_check(db, error);
}

static void write_format_1(aabb_text log) {
    empty_the_folder();
    sql db;
    problem error;
    sql_open(&db, database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sql_script(&db, format_1);
    bool written = each_piece(log, store_piece, &db, &error);
    sql_script(
        &db,
        "UPDATE log SET checksum = crc(set_id, revision, whole, run, part_count, bytes);"
        "INSERT INTO sets SELECT 1, 's', 1, 0, max(revision * whole), max(revision), 0 FROM log;"
        "UPDATE sets SET checksum = crc(id, name, durable, history, base, revision)");
    sql_close(&db);
    fuzz_require(written && sql_check(&db, &error), "format 1 is written");
}

static void damage_database(aabb_text damage) {
    int file = open(database, O_RDWR);
    off_t size = lseek(file, 0, SEEK_END);
    const unsigned char *bytes = (const unsigned char *)damage.bytes;
    for (size_t at = 0; at + 3 <= damage.length; at += 3) {
        off_t offset = (bytes[at] << 8 | bytes[at + 1]) % size;
        unsigned char byte = 0;
        fuzz_require(pread(file, &byte, 1, offset) == 1, "the database can be read");
        byte ^= bytes[at + 2];
        fuzz_require(pwrite(file, &byte, 1, offset) == 1, "the database can be written");
    }
    close(file);
}

static bool add_to_checksum(void *context, const aabb_entry *entry) {
    uint32_t *sum = context;
    buffer bytes = {0};
    effect_write(&bytes, &(effect){EFFECT_PUT, .item = aabb_entry_item(entry)});
    *sum = store_checksum_bytes(*sum, buffer_text(&bytes));
    buffer_free(&bytes);
    return true;
}

static uint32_t checksum_of(const aabb_draft *draft) {
    uint32_t sum = 0;
    aabb_version_scan(aabb_draft_version(draft), (aabb_text){0}, add_to_checksum, &sum);
    return sum;
}

typedef struct comparison {
    store *source;
    uint32_t expected;
    bool has_read;
} comparison;

static bool compare_set(void *context, const stored_set *stored, problem *error) {
    comparison *self = context;
    aabb_set *set = aabb_set_new(1);
    replay log = {.draft = aabb_draft_begin(set)};
    self->has_read = self->source->methods->read(self->source, stored, replay_piece, &log, error) &&
                     replay_finish(&log, error);
    fuzz_require(!self->has_read || checksum_of(log.draft) == self->expected,
                 "a store gives the set that it was given");
    replay_free(&log);
    aabb_draft_drop(log.draft);
    aabb_set_free(set);
    return self->has_read;
}

static bool compare_reply(void *context, const stored_reply *reply, problem *error) {
    (void)context, (void)error;
    fuzz_require(aabb_text_equals(reply->body, TEXT("{}")),
                 "a store gives the reply that it was given");
    return true;
}

/* A write that no disk has room for makes the store prune. */
static void prune(store *opened) {
    problem error;
    store_write huge = {.verb = STORE_PART, .record = {.run = INT64_MAX, .part_count = UINT32_MAX}};
    opened->methods->commit(opened, &huge, &error);
    while (opened->methods->tidy(opened)) {
    }
}

/* Closes the store, which may be NULL. */
static void compare(store *opened, uint32_t expected, bool may_fail) {
    comparison self = {opened, expected, false};
    problem error;
    bool went_through = opened && opened->methods->each_set(opened, compare_set, &self, &error) &&
                        opened->methods->each_reply(opened, compare_reply, NULL, &error);
    fuzz_require(may_fail || (went_through && self.has_read), "a sound store is read");
    if (went_through && opened->methods->commit) {
        prune(opened);
    }
    if (opened) {
        opened->methods->close(opened);
    }
}

static void ignore_damage(void *context, aabb_text set, const problem *damage) {
    (void)context, (void)set, (void)damage;
}

static void store_and_compare(aabb_text log, aabb_text damage, uint32_t expected) {
    problem error;
    write_format_1(log);
    if (log.bytes[0] == '2') {
        compare(embedded_store_open(folder, &error), expected, false);
    }
    damage_database(damage);
    for (int i = 0; i < 2; i++) {
        store_damage_listener listener = {.visit = ignore_damage};
        compare(embedded_store_open_read_only(folder, listener, &error), expected,
                damage.length > 0);
        compare(embedded_store_open(folder, &error), expected, damage.length > 0);
    }
}

void fuzz_one(aabb_text input) {
    static const char damage_mark[] = "\n#X\n";
    const char *end = input.bytes + input.length;
    const char *mark = memmem(input.bytes, input.length, damage_mark, strlen(damage_mark));
    const char *damage = mark ? mark + strlen(damage_mark) : end;
    input.length = (size_t)((mark ? mark : end) - input.bytes);

    aabb_set *set = aabb_set_new(1);
    replay log = {.draft = aabb_draft_begin(set)};
    problem error = {0};
    bool replayed = each_piece(input, replay_copy, &log, &error) && replay_finish(&log, &error);
    replay_free(&log);
    if (replayed) {
        if (input.length > 0 && (input.bytes[0] == '1' || input.bytes[0] == '2')) {
            store_and_compare(input, (aabb_text){damage, (size_t)(end - damage)},
                              checksum_of(log.draft));
        }
        aabb_draft_commit(log.draft);
        fuzz_require(aabb_set_is_sound(set), "what is replayed makes a sound set");
    } else {
        fuzz_require(strstr(error.detail, "damaged"), "what cannot be replayed is called damage");
        aabb_draft_drop(log.draft);
    }
    aabb_set_free(set);
}
