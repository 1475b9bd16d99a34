#include "server/store/sqlite/gathered_writes.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    /* The default VFS takes less than 128 KiB in one write. */
    GATHERED_BYTES = 124 * 1024
};

/* It stands between SQLite and the methods that the file was opened with. */
typedef struct gatherer {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *plain;
    sqlite3_int64 offset; /* of what is gathered */
    int length;
    char bytes[GATHERED_BYTES];
} gatherer;

static gatherer *gatherer_of(const sqlite3_file *file) {
    _Static_assert(offsetof(gatherer, methods) == 0, "a file's methods lead to its gatherer");
    return (gatherer *)file->pMethods;
}

/* What cannot be written is kept, since a transaction may outlive the failure of a read. */
static int flush(sqlite3_file *file) {
    gatherer *self = gatherer_of(file);
    int code = self->length > 0 ? self->plain->xWrite(file, self->bytes, self->length, self->offset)
                                : SQLITE_OK;
    if (code == SQLITE_OK) {
        self->length = 0;
    }
    return code;
}

/* For a write or a sync, whose failure ends the transaction that the bytes belong to. */
static int flush_or_drop(sqlite3_file *file) {
    int code = flush(file);
    gatherer_of(file)->length = 0;
    return code;
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset) {
    gatherer *self = gatherer_of(file);
    bool follows = offset == self->offset + self->length && length <= GATHERED_BYTES - self->length;
    int code = follows ? SQLITE_OK : flush_or_drop(file);
    if (code != SQLITE_OK) {
        return code;
    }
    assert(length <= GATHERED_BYTES); /* a page has at most 64 KiB */
    self->offset = offset - self->length;
    memcpy(self->bytes + self->length, bytes, (size_t)length);
    self->length += length;
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *bytes, int length, sqlite3_int64 offset) {
    const gatherer *self = gatherer_of(file);
    bool overlaps = offset < self->offset + self->length && self->offset < offset + length;
    int code = overlaps ? flush(file) : SQLITE_OK;
    return code != SQLITE_OK ? code : self->plain->xRead(file, bytes, length, offset);
}

static int sync_file(sqlite3_file *file, int flags) {
    int code = flush_or_drop(file);
    return code != SQLITE_OK ? code : gatherer_of(file)->plain->xSync(file, flags);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    int code = flush(file);
    return code != SQLITE_OK ? code : gatherer_of(file)->plain->xTruncate(file, size);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
    int code = flush(file);
    return code != SQLITE_OK ? code : gatherer_of(file)->plain->xFileSize(file, size);
}

/* What has not been synced by now belongs to no commit. */
static int close_file(sqlite3_file *file) {
    gatherer *self = gatherer_of(file);
    file->pMethods = self->plain;
    sqlite3_free(self);
    return file->pMethods->xClose(file);
}

/* Unless overwriting is safe from power loss, SQLite pads a commit to a whole sector, and writes
 * the end of its last frame after the sync. */
static bool commits_end_with_sync(sqlite3 *connection) {
    int is_powersafe = -1; /* which only asks */
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_POWERSAFE_OVERWRITE, &is_powersafe);
    return is_powersafe == 1;
}

void gathered_writes_begin(sqlite3 *connection) {
    if (!commits_end_with_sync(connection)) {
        return;
    }
    sqlite3_file *file = NULL;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&file);
    gatherer *self = file && file->pMethods ? sqlite3_malloc(sizeof *self) : NULL;
    if (!self) {
        return;
    }
    self->plain = file->pMethods;
    self->offset = self->length = 0;
    self->methods = *self->plain;
    self->methods.xWrite = write_file;
    self->methods.xRead = read_file;
    self->methods.xSync = sync_file;
    self->methods.xTruncate = truncate_file;
    self->methods.xFileSize = measure_file;
    self->methods.xClose = close_file;
    file->pMethods = &self->methods;
}
