/* What other modules keep in each set. Each part belongs to the module that it names, and is
 * declared here so that a set can embed it. "Under the lock" means the set's lock. */
#ifndef SERVER_ENGINE_SETS_SET_PARTS_H
#define SERVER_ENGINE_SETS_SET_PARTS_H

#include "server/base/thread_role.h"
#include "server/engine/task/workers.h"

enum {
    CACHE_LINE_BYTES = 64
};

/* sets/registry.h and sets/usage.h: the holds and the use of one stripe. Padded so that no two of
 * these, and nothing else, share a cache line. */
typedef struct set_stripe {
    char padding[CACHE_LINE_BYTES];
    atomic_size_t holds;
    _Atomic int64_t used_ns; /* roughly when the set was last asked for */
    _Atomic uint64_t request_count, busy_ns;
} set_stripe;

/* sets/reclaim.h */
typedef struct set_reclaim {
    atomic_bool is_owed;     /* its history has been halved, and its writer has yet to free that */
    atomic_bool must_repack; /* for a quota, however little that may gain */
    _Atomic uint64_t repacked_revision; /* when that was last done */
} set_reclaim;

/* watch/set_watches.h: it is allocated, since most sets have none. */
typedef struct set_watches set_watches;

/* read/pending_reads.h */
typedef struct set_pending_reads {
    atomic_size_t count;
} set_pending_reads;

/* write/queue.h: under the lock, but for `drain`, which goes with the role of writer. */
typedef struct set_queue {
    aabb_list tasks;
    aabb_list reruns; /* go before `tasks`, once the writes that they were part of are undone */
    bool has_writer;  /* some thread is the writer, or a worker is about to be */
    bool wants_maintenance;
    thread_owner writer;
    job drain;
} set_queue;

/* write/publish.h */
typedef struct set_commits {
    atomic_size_t in_flight;       /* writes that are with the committer */
    atomic_bool has_failed;        /* one of those has, and the writer has yet to undo it */
    atomic_bool has_conflict;      /* it did so because another daemon wrote first */
    unsigned undo_count;           /* the writer's: how often it has undone writes */
    atomic_uint failure_count;     /* how often the store has failed this set */
    atomic_bool found_store_full;  /* cleared by compaction, which makes room */
    _Atomic int64_t full_until_ns; /* till then, its deletes wait for the writes before them */
} set_commits;

/* write/set_log.h: what the store holds of the current version. Under the lock. */
typedef struct set_log {
    uint64_t stored_bytes;
    uint64_t live_bytes;     /* of a snapshot taken now */
    uint64_t whole_revision; /* of the last whole record */
    uint64_t mark;           /* of the current revision, as in stored_set */
} set_log;

/* write/checkpoint_log.h: what the store holds of a set that is not durable. Under the lock. */
typedef struct set_checkpoint_log {
    uint64_t last_stamp;     /* of the checkpoint that began last */
    uint64_t stored_stamp;   /* the store has this one, or a later one */
    uint64_t saved_revision; /* the store has its content; 0 if that is not known of any */
    bool may_have_content;
} set_checkpoint_log;

/* upkeep/checkpoints.h: under the lock. */
typedef struct set_checkpoint {
    bool is_running, has_failed;
    int64_t began_ns; /* the last one; before any, when the set became live */
} set_checkpoint;

/* upkeep/expiry.h */
typedef struct set_expiry {
    _Atomic int64_t next_deadline_ms; /* a Unix time, set by the writer */
    _Atomic int64_t not_before_ns;    /* INT64_MAX while boxes are being expired */
    atomic_bool in_batches;           /* the store had no room to delete all that is due at once */
} set_expiry;

/* write/repack.h: by the steady clock, with 0 for never. */
typedef struct set_repack {
    _Atomic int64_t snapshot_ended_ns;
    _Atomic int64_t busy_until_ns;    /* while its snapshots follow each other closely */
    _Atomic int64_t waiting_since_ns; /* set by the writer */
} set_repack;

/* upkeep/compaction.h: under the lock, but for `job`, which goes with `is_running`. */
typedef struct set_compaction {
    bool is_running;
    int64_t not_before_ns;
    job job;
} set_compaction;

/* cluster/write_lock.h: for the set's writer. */
typedef struct set_write_lock {
    struct shared_session *session; /* NULL unless the lock is held */
    int64_t expires_ns;
    /* As they were when the lock was taken. */
    unsigned failure_count, undo_count;
    uint64_t stored_set_count; /* if the store does not have this set */
} set_write_lock;

/* cluster/freshness.h: this daemon's copy of a set that others share. The times are steady ones. */
typedef struct set_copy {
    uint64_t id;
    _Atomic int64_t stale_ns;   /* when it was last learned that the store has more */
    _Atomic int64_t looked_ns;  /* when the last look began that has succeeded */
    _Atomic int64_t tried_ns;   /* the same, or of one that has failed while the store was away */
    atomic_bool wants_look;     /* as maintenance, whether or not a task needs it */
    atomic_bool has_store_task; /* the next task has been put back for the store's lane */
    bool is_on_record;          /* the writer's: the store may list this copy */
} set_copy;

/* cluster/confirmations.h */
typedef struct set_confirmed {
    _Atomic uint64_t revision; /* no daemon will answer from an earlier one */
    struct announcement *last; /* under that module's mutex; NULL once it has ended */
} set_confirmed;

/* cluster/commit_terms.h: for the set's writer. */
typedef struct set_sealed {
    uint64_t mark; /* of the last revision that this daemon has made */
} set_sealed;

/* cluster/handover.h: for the set's writer, but for `is_leaving`. */
typedef struct set_handover {
    bool is_queued, has_failed;
    atomic_bool is_leaving; /* another daemon may have it already */
} set_handover;

/* cluster/handover_waits.h: for the writer of a pending set, and then under that module's mutex. */
typedef struct set_handover_wait {
    int64_t began_ns; /* 0 if it is not waiting */
    int64_t asked_ns; /* when its last look began */
    aabb_link link;
} set_handover_wait;

/* cluster/eviction.h: for the set's writer. */
typedef struct set_eviction {
    unsigned idle_look_count; /* how often it has caught up since it fell out of use */
} set_eviction;

/* cluster/held_figures.h */
typedef struct set_listed {
    uint64_t revision; /* of the figures that this daemon has stored for a set that it holds */
} set_listed;

#endif
