/* Answers a request to watch a set, with a stream of its events. */
#ifndef SERVER_ENGINE_WATCH_WATCH_STREAM_H
#define SERVER_ENGINE_WATCH_WATCH_STREAM_H

#include "server/engine/sets/set_events.h"
#include "server/engine/task/settings.h"
#include "server/engine/task/task.h"

/* Start-up fills it. */
typedef struct watch_path {
    const engine_settings *settings;
    workers *pool; /* where later events are worked out */
} watch_path;

/* For a worker. Gives a watch task that holds its set a stream or a problem, for the caller to
 * finish. */
void watch_stream_open(const watch_path *path, task *request);

#endif
