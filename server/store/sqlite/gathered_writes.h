/* Gathers neighbouring writes to the write-ahead file. SQLite writes each frame in two system
 * calls, which for a large record take more of the processor than its sync does. */
#ifndef SERVER_STORE_SQLITE_GATHERED_WRITES_H
#define SERVER_STORE_SQLITE_GATHERED_WRITES_H

#include <sqlite3.h>

/* For a connection in WAL mode that has read its database. It must sync every commit, since the
 * sync is what writes the last frames. Gathering ends when it closes. It does not begin without
 * memory, or if SQLite would write a part of a commit after the sync. */
void gathered_writes_begin(sqlite3 *connection);

#endif
