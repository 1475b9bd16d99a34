/* Replaces a set's log with a snapshot once the log has outgrown it. It reads a pinned version and
 * writes it a part at a time, so neither readers nor writers wait for it. */
#ifndef SERVER_ENGINE_UPKEEP_COMPACTION_H
#define SERVER_ENGINE_UPKEEP_COMPACTION_H

#include "server/engine/sets/hosted_set.h"

/* Starts one if it is due. On any thread; the caller keeps the set alive meanwhile. */
void compaction_consider(hosted_set *set);

#endif
