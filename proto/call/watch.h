/* A query that stays open, and the server-sent events that report on it. Once decoded it never
 * changes, so any thread may use it. */
#ifndef PROTO_CALL_WATCH_H
#define PROTO_CALL_WATCH_H

#include "proto/call/call.h"

/* The request of an op that can be watched. */
typedef struct op watch;

/* In the arena; it borrows nothing from the body. NULL with the problem. */
watch *watch_decode(aabb_text body, arena *memory, problem *error);

/* As call_min_revision. */
uint64_t watch_min_revision(const watch *query);
/* The id of the box that its region follows; empty if there is none. */
aabb_text watch_anchor(const watch *query);
/* Every box that can be in its answer at this version meets this one, which may be empty. */
aabb_box watch_reach(const watch *query, const aabb_version *version);
/* Whether its region is `"planes":[]`. */
bool watch_is_of_all_space(const watch *query);

/* Appends a change from `before` to the world's base, unless there is none to tell of; or with NULL
 * a snapshot. On failure it appends nothing and sets the problem. */
bool watch_write_event(const watch *query, const aabb_version *before, const call_world *world,
                       buffer *out, problem *error);
/* Appends the last event, which says why. */
void watch_write_end(buffer *out, const problem *cause, json_style style);
/* Appends a comment which says that no event is still to come for this revision or one before. */
void watch_write_progress(buffer *out, uint64_t revision);

/* A comment, which shows that the stream is alive. */
#define WATCH_HEARTBEAT TEXT(": alive\n\n")

#endif
