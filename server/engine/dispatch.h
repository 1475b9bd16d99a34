/* Sends each task to the thread and the code that suit it. engine.h describes the three calls,
 * which are for a loop. */
#ifndef SERVER_ENGINE_DISPATCH_H
#define SERVER_ENGINE_DISPATCH_H

#include "server/engine/calls/decode.h"
#include "server/engine/read/pending_reads.h"
#include "server/engine/write/write_path.h"

/* Start-up fills it. */
typedef struct dispatcher {
    worker_lanes lanes;
    task_decoder decoder;
    pending_reads *pending;
    idempotency_table *idempotency;
    const read_path *reads;
    const write_path *writes;
} dispatcher;

void dispatch_submit(const dispatcher *self, thread_state *thread, task *request);
bool dispatch_keeps_order(const dispatcher *self, const thread_state *thread, task *request);
void dispatch_feed(const dispatcher *self, task *request);

#endif
