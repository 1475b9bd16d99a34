/* Frees the unused room in a set's pages. For the set's writer, on a worker. */
#ifndef SERVER_ENGINE_WRITE_REPACK_H
#define SERVER_ENGINE_WRITE_REPACK_H

#include "server/engine/write/write_path.h"

/* With no write in flight. Returns whether the set has shrunk. */
bool repack_step(hosted_set *set);
/* Frees all of it at once, if reclaim.h's repack_under has asked. Maintenance leaves a set the room
 * that its next write would fill, which does no good if that write is refused for the set's size.
 */
void repack_if_asked(const write_path *path, hosted_set *set);

/* A snapshot keeps all that is replaced while it is written, and leaves that many holes, which the
 * next one fills again. So while snapshots follow each other closely, and memory is ample,
 * repacking waits for a few seconds. */

/* For whoever has written a snapshot, on any thread. */
void repack_note_snapshot(set_repack *state, int64_t began_ns, int64_t ended_ns);
/* Whether to take a step now. `needs_room` forbids waiting. */
bool repack_is_due(set_repack *state, bool is_fragmented, bool needs_room, int64_t now_ns);
/* Whether one that waited should be looked at again. Safe on any thread. */
bool repack_has_waited(const set_repack *state, int64_t now_ns);

#endif
