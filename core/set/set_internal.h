/* What a set is made of, for the set's own files.
 *
 * A version is drafted, sealed, published, kept in the history, and then released by the set. From
 * then on only pins keep it alive, and once it has none the writer collects it. */
#ifndef CORE_SET_SET_INTERNAL_H
#define CORE_SET_SET_INTERNAL_H

#include "core/memory/list.h"
#include "core/set/staging.h"
#include "core/set/version_internal.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* That of a version until it is sealed. No later version than a set's first keeps it. */
    DRAFT_STAMP = 0,
    /* About how many boxes a bulk build gets through in the time of one put. */
    AABB_BUILT_PER_PUT = 4,
};

/* A version with all that decides how long it lives. */
typedef struct aabb_version_record {
    aabb_version version;
    aabb_set *set;

    /* The writer's. */
    uint64_t stamp;                            /* it holds no block born later */
    struct aabb_version_record *older, *newer; /* among those not yet collected */
    aabb_block_stack retired;                  /* the blocks that no newer version holds */

    /* Under the set's lock. */
    aabb_link link;             /* in the history, or among the unpinned */
    size_t pins;                /* counted ones, and the set's own until it releases it */
    bool queued;                /* among the unpinned, or in the collector's hands */
    struct aabb_motion *motion; /* the last that was asked of it, or NULL */
} aabb_version_record;

static inline aabb_version_record *aabb_version_record_of(const aabb_version *version) {
    return (aabb_version_record *)version;
}

/* NULL for NULL. */
static inline aabb_version_record *aabb_version_record_at(aabb_link *link) {
    return link ? AABB_CONTAINER_OF(link, aabb_version_record, link) : NULL;
}

struct aabb_draft {
    aabb_version_record *record; /* NULL while no draft is open */
    aabb_edit edit;              /* since the mark */
    aabb_bvh_editor bvh;
    size_t group_limit; /* the moves that the next group takes, at most */
    aabb_version marked;
    uint64_t marked_stamp;
    aabb_block_stack retired_before_mark; /* the tip's blocks that were retired before the mark */
};

/* The revisions before the current one. */
typedef struct aabb_history {
    size_t wanted;
    aabb_list kept;              /* oldest first */
    aabb_version_record **table; /* by revision, modulo `table_slots` */
    size_t table_slots;          /* at least `wanted` */
} aabb_history;

/* What decides when the steps of upkeep.h are taken. */
typedef struct aabb_upkeep {
    size_t written_blocks; /* a measure of how far writes are ahead of steps */
    bool is_postponed, was_refused;
    size_t refused_history_bytes; /* as they were at the refusal */
    size_t first_used_bytes;      /* of the heap, when the draft began */
    size_t turnover_bytes;   /* the holes that the largest of the recent drafts would fill again */
    size_t pages_to_close;   /* at most, by the repacking that is under way; else 0 */
    size_t left_spare_bytes; /* the least that the heap has had to spare since the last ended */
} aabb_upkeep;

struct aabb_set {
    /* Every read loads this, so nothing else that changes shares its cache line. */
    char gap_before[AABB_CACHE_LINE_BYTES];
    _Atomic(aabb_version_record *) current; /* stored under the lock */
    char gap_after[AABB_CACHE_LINE_BYTES];

    pthread_mutex_t lock;
    aabb_history history;
    aabb_list unpinned;        /* released and without counted pins; readers may still hold them */
    atomic_size_t uncollected; /* released and not yet freed; read without the lock */

    /* Read on any thread, without the lock. */
    atomic_size_t bytes;
    atomic_size_t history_bytes; /* of the past versions and their own blocks */
    atomic_size_t closed_bytes;  /* as in the heap */
    atomic_size_t motion_bytes;  /* which are in none of those */

    /* The writer's. */
    aabb_version_record *tip;
    aabb_version_record *collecting; /* partly collected */
    size_t sealed_count;             /* the versions that are not yet collected */
    uint64_t last_stamp;
    aabb_draft draft;
    aabb_upkeep upkeep;
    aabb_bvh_writer bvh_writer;
    aabb_heap heap;
};

/* Writer. Brings `bytes` and `closed_bytes` up to date. */
void aabb_set_recount(aabb_set *set);

/* With the lock held: the current version or one in the history, or NULL. */
aabb_version_record *aabb_set_find_revision(const aabb_set *set, uint64_t revision);
/* Likewise, the oldest of those. */
aabb_version_record *aabb_set_find_oldest(const aabb_set *set);

/* Any thread. Whether some aabb_reader holds it without a counted pin. Once that is false of a
 * version that was released, it stays false. */
bool aabb_readers_hold(const aabb_version_record *record);

/* Upkeep must hear of each draft that begins, and of each that is sealed. */
void aabb_upkeep_note_begin(aabb_set *set);
void aabb_upkeep_note_seal(const aabb_draft *draft);
/* Seals a step of upkeep.h, at the tip's revision. It took about as long as rebuilding `boxes`. */
const aabb_version *aabb_draft_seal_step(aabb_draft *draft, size_t boxes);

/* Puts an entry of the draft's own in place of its namesake. Takes it, whatever the outcome. */
aabb_status aabb_draft_place(aabb_draft *draft, aabb_entry *entry);
/* The same, where the namesake is `old`, which was found at `path`. */
aabb_status aabb_draft_supersede(aabb_draft *draft, aabb_id_path *path, aabb_entry *old,
                                 aabb_entry *entry);

/* Makes `ids`, a new map of `entries`, the draft's own, and builds the BVH afresh over those.
 * `dropped` are the draft's entries that are not among them. */
aabb_status aabb_draft_reindex(aabb_draft *draft, aabb_id_map ids, aabb_entry *const *entries,
                               const aabb_entry *const *dropped, size_t dropped_count);

/* Frees the blocks of the newest version that were born after `stamp`, and brings back `retired`,
 * the older blocks that it had dropped. The version is then unusable. */
void aabb_set_roll_back(aabb_set *set, aabb_version *newest, uint64_t stamp,
                        aabb_block_stack retired);

#endif
