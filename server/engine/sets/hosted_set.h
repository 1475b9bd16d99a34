/* A named set as the engine holds it: its boxes, its options, its state, and a part for each module
 * that keeps something about it. Any thread that holds it may read it; write/queue.h says which one
 * is its writer. */
#ifndef SERVER_ENGINE_SETS_HOSTED_SET_H
#define SERVER_ENGINE_SETS_HOSTED_SET_H

#include "server/engine/sets/set_events.h"
#include "server/engine/sets/set_parts.h"
#include "server/engine/sets/stats.h"
#include "server/store/store.h"

/* Whether a set exists, is listed in the registry and is loaded. Only its writer changes this,
 * under the set's lock, and only along these arrows:
 *
 *                  created, restored           unloaded                 unlisted
 *     SET_PENDING ------------------> SET_LIVE --------> SET_UNLOADING ---------> SET_UNLOADED
 *          |          or loaded          |
 *          |                             |     dropped                  unlisted
 *          |                             +-------------> SET_DROPPING ----------> SET_DROPPED
 *          |                                                                          ^
 *          +----------------- unlisted, when its queue has created nothing -----------+
 *
 * A set that is made again, or loaded again, under the same name is another hosted_set. */
typedef enum set_state {
    /* Listed, so that the write which creates or loads it has a queue to wait in. */
    SET_PENDING,
    /* The only state in which it exists and readers can find it. */
    SET_LIVE,
    /* Ended, but listed until its writer has released the name. */
    SET_DROPPING,
    SET_UNLOADING, /* a shared store still has it */
    /* Unlisted. It has no writer any more, and is freed once nothing holds it. */
    SET_DROPPED,
    SET_UNLOADED,
} set_state;

/* Whether the drawing has that arrow. */
static inline bool set_state_leads_to(set_state from, set_state to) {
    switch (from) {
    case SET_PENDING:
        return to == SET_LIVE || to == SET_DROPPED;
    case SET_LIVE:
        return to == SET_DROPPING || to == SET_UNLOADING;
    case SET_DROPPING:
        return to == SET_DROPPED;
    case SET_UNLOADING:
        return to == SET_UNLOADED;
    default:
        return false;
    }
}

/* What the sets of one registry share. */
typedef struct set_common {
    size_t stripe_count;
    const set_events *events;
    engine_stats *stats;
} set_common;

struct hosted_set {
    /* Fixed once it is live. */
    const set_common *common;
    aabb_set *boxes;
    uint64_t id; /* in the store */
    size_t name_length;
    char name[LIMIT_SET_NAME_BYTES];

    _Atomic set_state state;
    atomic_bool has_ended; /* the state is past SET_LIVE: a flag for long work to give up by */
    _Atomic set_options options;    /* changed by the writer */
    char padding[CACHE_LINE_BYTES]; /* every read uses the above, and writes change the below */

    mutex lock;
    const aabb_version *current; /* the last one published; valid under the lock */
    _Atomic uint64_t revision;   /* of `current` */

    uint64_t least_next_revision; /* the writer's */

    set_queue queue;
    set_commits commits;
    set_log log;
    set_checkpoint_log checkpoint_log;
    set_checkpoint checkpoint;
    set_watches *watches; /* under the lock; NULL without watchers */
    atomic_size_t watch_count;
    set_pending_reads pending_reads;
    set_expiry expiry;
    set_compaction compaction;
    set_repack repack;
    set_reclaim reclaim;
    set_write_lock write_lock;
    set_copy copy;
    set_confirmed confirmed;
    set_sealed sealed;
    set_handover handover;
    set_handover_wait handover_wait;
    set_eviction eviction;
    set_listed listed;

    aabb_link removed_link; /* the registry's */
    set_stripe stripe[];
};

/* An empty, pending set. NULL without memory. */
hosted_set *hosted_set_new(const set_common *common, aabb_text name, uint64_t revision);
/* It must be unused. */
void hosted_set_free(hosted_set *set);
/* Whether nothing holds, writes, watches or compacts it. The answer lasts only for a set that can
 * no longer be found. */
bool hosted_set_is_unused(hosted_set *set);
int64_t hosted_set_last_used_ns(const hosted_set *set);

/* What describes a set to clients. */
typedef struct set_summary {
    aabb_text name;
    set_options options;
    uint64_t revision;
    set_figures figures;
} set_summary;

/* Of its current version. It borrows the set's name. */
set_summary hosted_set_summary(hosted_set *set);

/* These are for the set's writer, which does not hold the lock. */

/* Empties a pending set and puts it at that revision. False without memory. */
bool hosted_set_clear(hosted_set *set, uint64_t revision);
/* Gives an empty, pending set a manual clock at 0, with no new revision. False without memory. */
bool hosted_set_start_clock(hosted_set *set);
/* Makes a pending set live with these options, or gives them to a live one. */
void hosted_set_make_live(hosted_set *set, set_options options);
/* Moves a live set to SET_DROPPING or SET_UNLOADING. */
void hosted_set_end(hosted_set *set, set_state ending);

/* These need the lock. */

/* For the set's writer, once the registry has removed a set that is not live. */
void hosted_set_mark_unlisted(hosted_set *set);
/* Whether it has what a new set lacks: boxes, or a clock that has moved. */
bool hosted_set_has_content(const hosted_set *set);
/* For the set's writer or the committer. Makes a sealed version current. */
void hosted_set_publish(hosted_set *set, const aabb_version *version);

static inline bool hosted_set_exists(const hosted_set *set) {
    return set->state == SET_LIVE;
}

static inline bool hosted_set_is_listed(const hosted_set *set) {
    set_state state = set->state;
    return state != SET_DROPPED && state != SET_UNLOADED;
}

static inline bool hosted_set_was_unloaded(const hosted_set *set) {
    set_state state = set->state;
    return state == SET_UNLOADING || state == SET_UNLOADED;
}

/* For assertions alone: whether the calling thread is the set's writer. */
static inline bool hosted_set_is_writer(const hosted_set *set) {
    return thread_owner_is_caller(&set->queue.writer);
}

/* For the set's writer. The newest version, published or not. */
const aabb_version *hosted_set_tip(const hosted_set *set);

static inline uint64_t hosted_set_tip_revision(const hosted_set *set) {
    return aabb_version_revision(hosted_set_tip(set));
}

/* For the set's writer. The number of the revision that its next write makes. */
static inline uint64_t hosted_set_next_revision(const hosted_set *set) {
    uint64_t following = hosted_set_tip_revision(set) + 1;
    return following > set->least_next_revision ? following : set->least_next_revision;
}

/* For the set's writer. The set stays at its revision, but its next write makes none below this
 * one, as in stored_set. A lower number than before changes nothing. */
static inline void hosted_set_raise_next_revision(hosted_set *set, uint64_t next_revision) {
    assert(hosted_set_is_writer(set));
    if (next_revision > set->least_next_revision) {
        set->least_next_revision = next_revision;
    }
}

/* Any thread. No daemon will answer from a revision below this one. */
static inline void hosted_set_raise_confirmed(hosted_set *set, uint64_t revision) {
    uint64_t known = set->confirmed.revision;
    while (known < revision &&
           !atomic_compare_exchange_weak(&set->confirmed.revision, &known, revision)) {
    }
}

/* One more hold on a set that is held already, or is being visited in the registry. */
static inline set_hold hosted_set_hold(hosted_set *set, size_t stripe) {
    assert(stripe < set->common->stripe_count);
    atomic_size_t *count = &set->stripe[stripe].holds;
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    return (set_hold){set, count};
}

static inline void hosted_set_emit(hosted_set *set, set_event kind) {
    set_events_emit(set->common->events, kind, set);
}

static inline aabb_text hosted_set_name(const hosted_set *set) {
    return (aabb_text){set->name, set->name_length};
}

static inline set_options hosted_set_options(const hosted_set *set) {
    return set->options;
}

static inline stored_set hosted_set_as_stored(hosted_set *set, uint64_t revision) {
    return (stored_set){
        .id = set->id, .name = hosted_set_name(set), .options = set->options, .revision = revision};
}

#endif
