/* Finding revisions by their time, which never falls between two restores. */
#include "core/set/set_internal.h"

#include <aabb/interpolation.h>

/* With the set's lock held. NULL if it is not kept, or is from before the set had a clock or
 * was last restored. Only the writer has a `latest` that is past the current version, so only it
 * follows `older`. */
static const aabb_version *version_at(const aabb_version_record *latest, uint64_t revision) {
    const uint64_t published = atomic_load(&latest->set->current)->version.revision;
    const aabb_version_record *record = latest;
    if (revision <= published && revision != latest->version.revision) {
        record = aabb_set_find_revision(latest->set, revision);
    }
    while (record && record->version.revision > revision) {
        record = record->older;
    }
    bool counts = record && record->version.revision == revision && record->version.has_clock &&
                  record->version.rewind_count == latest->version.rewind_count;
    return counts ? &record->version : NULL;
}

/* The last version from `first` on whose time is at most `time_ms`, or NULL. A revision that is
 * missing counts as early, so the next one after the result is always kept. */
static const aabb_version *last_by(const aabb_version_record *latest, uint64_t first,
                                   double time_ms) {
    const aabb_version *found = NULL;
    for (uint64_t count = latest->version.revision - first + 1; count > 0;) {
        const uint64_t half = count / 2;
        const aabb_version *middle = version_at(latest, first + half);
        if (middle && middle->time_ms > time_ms) {
            count = half;
        } else {
            found = middle;
            first += half + 1;
            count -= half + 1;
        }
    }
    return found;
}

static aabb_status find_ticks(const aabb_version_record *latest, double time_ms,
                              aabb_ticks *ticks) {
    const uint64_t oldest = aabb_set_find_oldest(latest->set)->version.revision;
    const uint64_t newest = latest->version.revision;
    const aabb_version *earlier = last_by(latest, oldest < newest ? oldest : newest, time_ms);
    const aabb_version *later = earlier;
    if (earlier && earlier->time_ms < time_ms) {
        const uint64_t next = earlier->revision + 1;
        later = last_by(latest, next, version_at(latest, next)->time_ms);
    }
    if (!later) {
        return AABB_NOT_FOUND;
    }
    *ticks = (aabb_ticks){earlier->revision, later->revision};
    return AABB_OK;
}

aabb_status aabb_version_find_ticks(const aabb_version *latest, double time_ms, aabb_ticks *ticks) {
    if (!latest->has_clock || !(time_ms <= latest->time_ms)) {
        return AABB_INVALID;
    }
    const aabb_version_record *record = aabb_version_record_of(latest);
    pthread_mutex_lock(&record->set->lock);
    aabb_status status = find_ticks(record, time_ms, ticks);
    pthread_mutex_unlock(&record->set->lock);
    return status;
}
