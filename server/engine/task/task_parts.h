/* What the layers above keep in each task. Each part belongs to the module that it names, and is
 * declared here so that a task can embed it and allocate nothing. */
#ifndef SERVER_ENGINE_TASK_TASK_PARTS_H
#define SERVER_ENGINE_TASK_TASK_PARTS_H

#include "proto/bulk/bulk_reader.h"
#include "proto/call/watch.h"
#include "server/engine/task/set_hold.h"
#include "server/store/recorder.h"

/* calls/decode.h: the body, as its route needs it. Others read it. */
typedef struct task_input {
    bool is_decoded;
    uint64_t min_revision; /* 0 for any */
    arena memory;          /* of the call or the watch */
    call *call;            /* if it is packed, it borrows the body */
    watch *watch;
    set_options_change options;
    bulk_reader *bulk; /* while a bulk body is arriving, and until the task is finished */
    aabb_load *load;
    uint64_t loaded_bytes; /* all that reading the bulk body has asked for */
} task_input;

/* sets/usage.h: how much of the task its set has been charged for. */
typedef struct task_usage {
    bool is_counted;
    int64_t charged_ns;
} task_usage;

/* A set that a call names beside its own. Without a hold or a failure, there is no such set. */
typedef struct fetched_set {
    set_hold hold;
    const problem *failure; /* in the memory of the call */
} fetched_set;

/* cluster/fetch.h: sets that have been found up to date since the task began. */
typedef struct task_sets {
    set_hold own;
    fetched_set *others; /* in the order of call_other_sets, and in the memory of the call */
    size_t other_count;  /* of those that have been found or are being fetched */
} task_sets;

/* cluster/confirmations.h */
typedef struct task_confirmed {
    size_t set_count; /* of its own set and then the others, those that need no more waiting for */
} task_confirmed;

/* read/pending_reads.h */
typedef struct task_pending {
    int64_t deadline_ns; /* 0 until it has waited for min_revision */
} task_pending;

/* write/queue.h */
typedef struct task_queued {
    unsigned failure_count; /* of its set, as it joined the queue */
} task_queued;

/* write/publish.h: a write between its draft and its acknowledgement. */
typedef struct task_write {
    commit commit;
    recorder effects;
    const aabb_version *version; /* sealed; NULL if the boxes stay as they are */
    uint64_t mark;               /* as in stored_set; 0 unless the placement gives it one */
    store_receipt receipt;
    /* It was admitted without the write lock, so the tip may not be the store's latest revision. */
    bool is_tentative;
    unsigned rerun_count; /* how often it has gone back to its queue for that reason */
} task_write;

#endif
