/* Streams one revision of a set as JSON Lines. */
#ifndef SERVER_ENGINE_READ_EXPORT_H
#define SERVER_ENGINE_READ_EXPORT_H

#include "server/engine/sets/hosted_set.h"
#include "server/engine/task/stream.h"

/* Takes over the hold, and pins the version for itself. NULL without memory, with the hold left
 * alone. */
stream *export_new(set_hold *hold, const aabb_version *version, json_style style);

#endif
