/* A named set as the engine holds it: its boxes, its options and its line of waiting writes. */
#ifndef SERVER_ENGINE_SETS_HOSTED_SET_H
#define SERVER_ENGINE_SETS_HOSTED_SET_H

#include "server/base/mutex.h"
#include "server/engine/task/workers.h"
#include "server/store/store.h"

#include <aabb/set.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    CACHE_LINE_BYTES = 64
};

/* Padded so that no two counts, and nothing else, share a cache line. */
typedef struct hold_count {
    char padding[CACHE_LINE_BYTES];
    atomic_size_t holds;
    _Atomic int64_t used_ns; /* roughly when the set was last asked for */
} hold_count;

/* What the store holds of a set, against what it would need to. */
typedef struct set_log {
    uint64_t stored_bytes;
    uint64_t live_bytes;     /* of a snapshot taken now */
    uint64_t whole_revision; /* of the last whole record */
    uint64_t mark;           /* of the current revision, as in stored_set */
    bool compacting;
    int64_t compact_after_ns;
} set_log;

/* See cluster/tenure.h. */
typedef struct set_turn {
    struct shared_session *session; /* NULL between turns */
    int64_t ends_ns;
    uint64_t first_revision;
    uint64_t set_count; /* in the store, as the turn began, if this set is not among them */
    bool changed_standing;
} set_turn;

typedef struct set_watches set_watches;

typedef struct hosted_set {
    /* Fixed once it exists. */
    engine *owner;
    aabb_set *boxes;
    uint64_t id; /* in the store */
    size_t name_length;
    char name[LIMIT_SET_NAME_BYTES];

    /* Changed by the writer, read by anyone. A set is listed before the write that creates it
     * runs, so that this write has a line to wait in; until then it does not exist. */
    atomic_bool exists;
    _Atomic set_options options;
    char padding[CACHE_LINE_BYTES];   /* every read uses the above, and writes change the below */
    _Atomic uint64_t revision;        /* the current one */
    atomic_size_t pending_read_count; /* see lobby.h */

    /* With a shared store. */
    set_turn turn;
    atomic_bool is_stale;      /* the store may have more */
    bool was_unloaded;         /* it has ended here, but not in the store */
    atomic_uint failure_count; /* how often the store has failed it */
    uint64_t agreed_round;     /* the follower's */

    /* See expiry.h. */
    _Atomic int64_t next_deadline_ms; /* set by the writer */
    _Atomic int64_t expire_after_ms;  /* INT64_MAX while boxes are being expired */

    atomic_bool shedding; /* see relief.h */

    /* See publish.h. */
    atomic_size_t in_flight; /* writes that are with the store */
    atomic_bool failed;

    /* Guarded by `lock`; see writer.h. */
    mutex lock;
    aabb_list waiting;
    bool busy; /* some thread is the writer, or is about to be */
    bool wants_maintenance;
    bool unlisted;
    job drain, compaction;
    set_log log;
    set_watches *watches; /* NULL without watchers */

    /* The registry's. */
    aabb_link removed_link;
    size_t stripe_count;
    hold_count stripe[];
} hosted_set;

/* Keeps a set's memory alive, even once it is dropped. Zero holds nothing. */
typedef struct set_hold {
    hosted_set *set;
    atomic_size_t *count;
} set_hold;

/* An empty set that does not exist yet. NULL without memory. */
hosted_set *hosted_set_new(engine *owner, aabb_text name, uint64_t revision, size_t stripe_count);
void hosted_set_free(hosted_set *set);
/* Whether nothing holds or writes it. Lasts only for a set that can no longer be found. */
bool hosted_set_is_unused(hosted_set *set);
int64_t hosted_set_last_used_ns(const hosted_set *set);

/* Needs the set's lock. Makes a sealed version current, and lets its watchers know. */
void hosted_set_publish(hosted_set *set, const aabb_version *version);

/* One more hold on a set that is held already, or is being visited in the registry. */
static inline set_hold hosted_set_hold(hosted_set *set, size_t stripe) {
    atomic_size_t *count = &set->stripe[stripe].holds;
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    return (set_hold){set, count};
}

static inline aabb_text hosted_set_name(const hosted_set *set) {
    return (aabb_text){set->name, set->name_length};
}

static inline set_options hosted_set_options(const hosted_set *set) {
    return set->options;
}

static inline stored_set hosted_set_as_stored(hosted_set *set, uint64_t revision) {
    return (stored_set){set->id, hosted_set_name(set), set->options, revision, .mark = 0};
}

/* On any thread. Leaves the hold zeroed. */
static inline void set_hold_release(set_hold *hold) {
    if (hold->set) {
        atomic_fetch_sub_explicit(hold->count, 1, memory_order_release);
        *hold = (set_hold){0};
    }
}

#endif
