/* Reads a bulk body, a run of items and arrays of items, from pieces cut anywhere. It holds one
 * item's text at a time. One thread at a time. */
#ifndef PROTO_BULK_BULK_READER_H
#define PROTO_BULK_BULK_READER_H

#include "proto/base/problem.h"

#include <aabb/draft.h>

typedef struct bulk_reader bulk_reader;

/* `max_bytes` bounds the body after inflating. A ttl_ms counts from `now_ms`. NULL without
 * memory. */
bulk_reader *bulk_reader_new(bool gzip, uint64_t max_bytes, int64_t now_ms);
/* Accepts NULL. */
void bulk_reader_free(bulk_reader *reader);

/* Shows the observer each piece of the body from now on, after inflating. */
typedef void bulk_observer(void *context, aabb_text text);
void bulk_reader_observe(bulk_reader *reader, bulk_observer *observer, void *context);

/* On failure the problem has a line, and the reader can only be freed. A fault near the body's
 * start may be reported only by a later call. */
bool bulk_reader_feed(bulk_reader *reader, aabb_text piece, problem *error);
/* The items so far. */
size_t bulk_reader_count(const bulk_reader *reader);
/* About how much counted memory they take. */
size_t bulk_reader_held_bytes(const bulk_reader *reader);
/* Ends the body and hands over its items, sorted and unique; or NULL, with the problem. */
aabb_load *bulk_reader_finish(bulk_reader *reader, problem *error);
/* Makes each ttl_ms in the load that it has handed over count from `now_ms` instead, for a set with
 * a clock of its own. Call it once at most. */
void bulk_reader_restart_lifetimes(const bulk_reader *reader, aabb_load *load, int64_t now_ms);

#endif
