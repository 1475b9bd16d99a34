/* Spreads the parts of one read over the cores that no other request wants.
 *
 * The caller does parts itself, and posts helpers to the workers of its own priority, so that it
 * never waits for a thread that the system favors less. It waits only for parts that have begun. A
 * helper gives its core up between parts: for good if another job wants it, and otherwise to any
 * thread that is ready to run. In a part that is long it takes turns as one of its set's long
 * reads. */
#ifndef SERVER_ENGINE_CALLS_SHARED_JOB_H
#define SERVER_ENGINE_CALLS_SHARED_JOB_H

#include "proto/run/world.h"
#include "server/engine/calls/time_limit.h"

/* The `share_job` of a call_world, for a read on a worker. `work` and `scratch` are the caller's,
 * and `limit` is what that `work` asks. The running of all the threads counts against the limit.
 * Returns how long the helpers ran. Without memory or idle cores the caller does it all. */
int64_t shared_job_run(call_part_function *do_part, void *parts, time_limit *limit, aabb_work *work,
                       call_scratch *scratch);

#endif
