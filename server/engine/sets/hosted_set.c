#include "server/engine/sets/hosted_set.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/engine/state.h"
#include "server/engine/watch/set_watches.h"

static size_t size_with(size_t stripe_count) {
    /* One more keeps the last count apart from whatever is allocated next. */
    return sizeof(hosted_set) + (stripe_count + 1) * sizeof(hold_count);
}

hosted_set *hosted_set_new(engine *owner, aabb_text name, uint64_t revision, size_t stripe_count) {
    hosted_set *set = aabb_alloc_zeroed(size_with(stripe_count));
    if (!set) {
        return NULL;
    }
    set->owner = owner;
    set->id = store_new_id();
    set->stripe_count = stripe_count;
    set->next_deadline_ms = INT64_MAX;
    set->revision = revision;
    set->name_length = name.length;
    memcpy(set->name, name.bytes, name.length);
    atomic_store(&set->options, (set_options){.durable = true});
    mutex_init(&set->lock, LOCK_SET);
    set->boxes = aabb_set_new(revision);
    if (!set->boxes) {
        hosted_set_free(set);
        return NULL;
    }
    return set;
}

void hosted_set_free(hosted_set *set) {
    aabb_set_free(set->boxes);
    mutex_destroy(&set->lock);
    aabb_free(set, size_with(set->stripe_count));
}

bool hosted_set_is_unused(hosted_set *set) {
    /* Holds first: only a holder can make the set busy again. */
    for (size_t i = 0; i < set->stripe_count; i++) {
        if (atomic_load(&set->stripe[i].holds) > 0) {
            return false;
        }
    }
    mutex_lock(&set->lock);
    bool busy = set->busy || set->log.compacting || set->watches;
    mutex_unlock(&set->lock);
    return !busy;
}

int64_t hosted_set_last_used_ns(const hosted_set *set) {
    int64_t last_ns = 0;
    for (size_t i = 0; i < set->stripe_count; i++) {
        int64_t used_ns = atomic_load_explicit(&set->stripe[i].used_ns, memory_order_relaxed);
        last_ns = used_ns > last_ns ? used_ns : last_ns;
    }
    return last_ns;
}

void hosted_set_publish(hosted_set *set, const aabb_version *version) {
    aabb_set_publish(set->boxes, version);
    set->revision = aabb_version_revision(version);
    if (set->watches) {
        set_watches_on_publish(set->watches, version);
    }
    if (set->pending_read_count > 0) {
        pending_reads_wake(set->owner->pending);
    }
}
