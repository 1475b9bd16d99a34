/* The bytes in which a set's idempotency keys go from one daemon to the next. They are stored, so
 * every later release must read them. No keys are no bytes. Otherwise there is a record for each
 * key, newest first, and then a trailer. Numbers are little-endian.
 *
 *     record:   8 bytes  the fingerprint
 *               8        the revision of the write
 *               8        the end of the window, by store_clock_ms
 *               2        the length of the key
 *               2        the form of the reply's body: 0 for JSON, 1 for packed
 *               4        the length of the reply's body, or 0 if that was given up
 *                        the key, and then the body
 *     trailer:  4        the format, which is 1
 *               4        store_checksum_bytes of the set's name, and then of all before this
 *
 * Safe on any thread. */
#ifndef SERVER_ENGINE_TASK_HANDED_KEYS_H
#define SERVER_ENGINE_TASK_HANDED_KEYS_H

#include "server/store/store.h"

/* Appends a record. `now_ms` is the time of store_clock_ms from which reply->keep_ms counts. */
void handed_keys_add(buffer *out, const stored_reply *reply, int64_t now_ms);
/* Ends the records that begin at the offset `start`. */
void handed_keys_finish(buffer *out, size_t start, aabb_text set);

/* Visits the keys whose windows have not ended, but none if the checksum is wrong. False, with the
 * problem, if the bytes are damaged or the visitor fails. */
bool handed_keys_read(aabb_text bytes, aabb_text set, store_reply_visitor *visit, void *context,
                      problem *error);

#endif
