/* The side of a set that all threads share, under its lock: the current version, the history and
 * counted pins. */
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

#include <assert.h>

static aabb_version_record **table_slot(const aabb_history *history, uint64_t revision) {
    return &history->table[revision % history->table_slots];
}

aabb_version_record *aabb_set_find_revision(const aabb_set *set, uint64_t revision) {
    aabb_version_record *record = atomic_load(&set->current);
    if (record->version.revision != revision && !aabb_list_is_empty(&set->history.kept)) {
        record = *table_slot(&set->history, revision);
    }
    return record && record->version.revision == revision ? record : NULL;
}

aabb_version_record *aabb_set_find_oldest(const aabb_set *set) {
    aabb_version_record *oldest = aabb_version_record_at(aabb_list_first(&set->history.kept));
    return oldest ? oldest : atomic_load(&set->current);
}

static void drop_pin(aabb_version_record *record) {
    /* The set has a pin of its own on the current version. */
    assert(record->pins > (record == atomic_load(&record->set->current) ? 1 : 0));
    if (--record->pins == 0 && !record->queued) {
        record->queued = true;
        aabb_list_push_back(&record->set->unpinned, &record->link);
    }
}

static void drop_own_pin(aabb_version_record *record) {
    atomic_fetch_add(&record->set->uncollected, 1);
    drop_pin(record);
}

/* Releases what is more than `revisions` behind the current version. */
static void trim_history(aabb_set *set, size_t revisions) {
    aabb_history *history = &set->history;
    uint64_t now = atomic_load(&set->current)->version.revision;
    AABB_LIST_FOR_EACH (link, &history->kept) {
        aabb_version_record *oldest = aabb_version_record_at(link);
        if (now - oldest->version.revision <= revisions) {
            break;
        }
        aabb_list_remove(&oldest->link);
        *table_slot(history, oldest->version.revision) = NULL;
        drop_own_pin(oldest);
    }
}

void aabb_set_publish(aabb_set *set, const aabb_version *version) {
    aabb_history *history = &set->history;
    pthread_mutex_lock(&set->lock);
    assert(aabb_version_record_of(version)->older == atomic_load(&set->current));
    aabb_version_record *past = atomic_exchange(&set->current, aabb_version_record_of(version));
    /* The writer leaves these blocks alone until a version from `past` on is released. */
    atomic_fetch_add_explicit(&set->history_bytes, sizeof *past + past->retired.pushed_bytes,
                              memory_order_relaxed);
    trim_history(set, history->wanted);
    uint64_t age = version->revision - past->version.revision;
    if (age > 0 && age <= history->wanted) {
        aabb_list_push_back(&history->kept, &past->link);
        *table_slot(history, past->version.revision) = past;
    } else {
        drop_own_pin(past);
    }
    pthread_mutex_unlock(&set->lock);
}

static void keep_in_table(aabb_set *set, size_t revisions, aabb_version_record **table,
                          size_t slots) {
    assert(revisions <= slots);
    aabb_history *history = &set->history;
    pthread_mutex_lock(&set->lock);
    trim_history(set, revisions);
    history->wanted = revisions;
    history->table = table;
    history->table_slots = slots;
    AABB_LIST_FOR_EACH (link, &history->kept) {
        aabb_version_record *record = aabb_version_record_at(link);
        assert(slots > 0);
        *table_slot(history, record->version.revision) = record;
    }
    pthread_mutex_unlock(&set->lock);
}

aabb_status aabb_set_keep_history(aabb_set *set, size_t revisions) {
    /* Only the writer changes these members, so it may read them without the lock. */
    aabb_version_record **old_table = set->history.table;
    size_t old_slots = set->history.table_slots;
    if (revisions == set->history.wanted) {
        return AABB_OK;
    }
    bool possible = revisions > 0 && revisions <= SIZE_MAX / sizeof *old_table;
    aabb_version_record **table = possible ? aabb_alloc_zeroed(revisions * sizeof *table) : NULL;
    if (table || revisions == 0) {
        keep_in_table(set, revisions, table, revisions);
        aabb_free(old_table, old_slots * sizeof *old_table);
    } else if (revisions <= old_slots) {
        keep_in_table(set, revisions, old_table, old_slots);
    } else {
        return AABB_NO_MEMORY;
    }
    aabb_set_recount(set);
    return AABB_OK;
}

uint64_t aabb_set_oldest_revision(aabb_set *set) {
    pthread_mutex_lock(&set->lock);
    uint64_t revision = aabb_set_find_oldest(set)->version.revision;
    pthread_mutex_unlock(&set->lock);
    return revision;
}

bool aabb_set_halve_history(aabb_set *set) {
    pthread_mutex_lock(&set->lock);
    const aabb_version_record *oldest = aabb_version_record_at(aabb_list_first(&set->history.kept));
    if (oldest) {
        uint64_t now = atomic_load(&set->current)->version.revision;
        trim_history(set, (now - oldest->version.revision) / 2);
    }
    pthread_mutex_unlock(&set->lock);
    return oldest != NULL;
}

const aabb_version *aabb_set_pin(aabb_set *set) {
    pthread_mutex_lock(&set->lock);
    aabb_version_record *record = atomic_load(&set->current);
    record->pins++;
    pthread_mutex_unlock(&set->lock);
    return &record->version;
}

const aabb_version *aabb_set_pin_at(aabb_set *set, uint64_t revision) {
    pthread_mutex_lock(&set->lock);
    aabb_version_record *record = aabb_set_find_revision(set, revision);
    if (record) {
        record->pins++;
    }
    pthread_mutex_unlock(&set->lock);
    return record ? &record->version : NULL;
}

const aabb_version *aabb_version_pin(const aabb_version *version) {
    aabb_version_record *record = aabb_version_record_of(version);
    pthread_mutex_lock(&record->set->lock);
    record->pins++;
    pthread_mutex_unlock(&record->set->lock);
    return version;
}

void aabb_version_unpin(const aabb_version *version) {
    if (version) {
        aabb_set *set = aabb_version_record_of(version)->set;
        pthread_mutex_lock(&set->lock);
        drop_pin(aabb_version_record_of(version));
        pthread_mutex_unlock(&set->lock);
    }
}
