#include "server/engine/sets/hosted_set.h"

#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "server/base/clock.h"

static size_t size_with(const set_common *common) {
    /* One more keeps the last count apart from whatever is allocated next. */
    return sizeof(hosted_set) + (common->stripe_count + 1) * sizeof(set_stripe);
}

static bool replace_boxes(hosted_set *set, uint64_t revision) {
    aabb_set *empty = aabb_set_new(revision);
    if (!empty) {
        return false;
    }
    aabb_set_free(set->boxes);
    set->boxes = empty;
    set->current = aabb_set_tip(empty);
    set->revision = revision;
    return true;
}

hosted_set *hosted_set_new(const set_common *common, aabb_text name, uint64_t revision) {
    assert(name.length <= LIMIT_SET_NAME_BYTES);
    hosted_set *set = aabb_alloc_zeroed(size_with(common));
    if (!set) {
        return NULL;
    }
    set->common = common;
    set->id = store_new_id();
    set->copy.id = store_new_id();
    set->name_length = name.length;
    memcpy(set->name, name.bytes, name.length);
    set->state = SET_PENDING;
    atomic_store(&set->options, (set_options){.durable = true});
    set->expiry.next_deadline_ms = INT64_MAX;
    mutex_init(&set->lock, LOCK_SET);
    if (!replace_boxes(set, revision)) {
        hosted_set_free(set);
        return NULL;
    }
    return set;
}

void hosted_set_free(hosted_set *set) {
    assert(hosted_set_is_unused(set));
    assert(aabb_list_is_empty(&set->queue.tasks));
    assert(set->commits.in_flight == 0 && set->pending_reads.count == 0);
    assert(!set->write_lock.session);
    aabb_set_free(set->boxes);
    mutex_destroy(&set->lock);
    aabb_free(set, size_with(set->common));
}

bool hosted_set_is_unused(hosted_set *set) {
    /* Holds first: only a holder can put the set to use again. */
    for (size_t i = 0; i < set->common->stripe_count; i++) {
        if (atomic_load(&set->stripe[i].holds) > 0) {
            return false;
        }
    }
    mutex_lock(&set->lock);
    bool in_use = set->queue.has_writer || set->compaction.is_running || set->watches;
    mutex_unlock(&set->lock);
    return !in_use;
}

int64_t hosted_set_last_used_ns(const hosted_set *set) {
    int64_t last_ns = 0;
    for (size_t i = 0; i < set->common->stripe_count; i++) {
        int64_t used_ns = atomic_load_explicit(&set->stripe[i].used_ns, memory_order_relaxed);
        last_ns = used_ns > last_ns ? used_ns : last_ns;
    }
    return last_ns;
}

set_summary hosted_set_summary(hosted_set *set) {
    const aabb_version *version = aabb_set_pin(set->boxes);
    set_summary summary = {
        .name = hosted_set_name(set),
        .options = hosted_set_options(set),
        .revision = aabb_version_revision(version),
        .figures = set_figures_of(version),
    };
    aabb_version_unpin(version);
    return summary;
}

const aabb_version *hosted_set_tip(const hosted_set *set) {
    assert(hosted_set_is_writer(set));
    return aabb_set_tip(set->boxes);
}

/* No other thread uses the boxes of a pending set. */
bool hosted_set_clear(hosted_set *set, uint64_t revision) {
    assert(hosted_set_is_writer(set));
    assert(set->state == SET_PENDING);
    return replace_boxes(set, revision);
}

bool hosted_set_start_clock(hosted_set *set) {
    assert(hosted_set_is_writer(set) && set->state == SET_PENDING);
    aabb_draft *draft = aabb_draft_begin(set->boxes);
    if (!draft) {
        return false;
    }
    aabb_draft_set_time(draft, 0);
    const aabb_version *started = aabb_draft_seal(draft, set->revision);
    mutex_lock(&set->lock);
    hosted_set_publish(set, started);
    mutex_unlock(&set->lock);
    aabb_set_collect(set->boxes);
    return true;
}

static void enter_state(hosted_set *set, set_state next) {
    assert(hosted_set_is_writer(set));
    assert(mutex_is_held(&set->lock));
    assert(set_state_leads_to(set->state, next));
    set->state = next;
}

/* A set that becomes live has just been stored, or read from the store, as it is. */
static void start_checkpoints(hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    set->checkpoint.began_ns = clock_steady_ns();
    set->checkpoint_log = (set_checkpoint_log){
        .last_stamp = set->revision,
        .stored_stamp = set->revision,
        .saved_revision = set->revision,
        .may_have_content = hosted_set_has_content(set),
    };
}

void hosted_set_make_live(hosted_set *set, set_options options) {
    assert(hosted_set_is_writer(set));
    if (hosted_set_exists(set)) {
        /* Most writes change no option, and must leave the readers' cache line alone. */
        if (!set_options_equal(options, hosted_set_options(set))) {
            set->options = options;
        }
        return;
    }
    engine_stats *stats = set->common->stats;
    set->options = options;
    mutex_lock(&set->lock);
    stats->set_count++;
    stats->box_count += aabb_version_count(set->current);
    start_checkpoints(set);
    enter_state(set, SET_LIVE);
    mutex_unlock(&set->lock);
}

void hosted_set_end(hosted_set *set, set_state ending) {
    assert(set->commits.in_flight == 0);
    engine_stats *stats = set->common->stats;
    mutex_lock(&set->lock);
    stats->set_count--;
    stats->box_count -= aabb_version_count(set->current);
    enter_state(set, ending);
    set->has_ended = true;
    hosted_set_emit(set, SET_EVENT_ENDED);
    mutex_unlock(&set->lock);
}

void hosted_set_mark_unlisted(hosted_set *set) {
    enter_state(set, set->state == SET_UNLOADING ? SET_UNLOADED : SET_DROPPED);
}

bool hosted_set_has_content(const hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    return aabb_version_count(set->current) > 0 || aabb_version_time_ms(set->current) > 0;
}

void hosted_set_publish(hosted_set *set, const aabb_version *version) {
    assert(mutex_is_held(&set->lock));
    assert(hosted_set_is_writer(set) || thread_role_is(THREAD_COMMITTER));
    assert(set->state == SET_PENDING || set->state == SET_LIVE);
    /* Modulo 2^64. The writer may free the old version as soon as the new one is published. */
    size_t growth = aabb_version_count(version) - aabb_version_count(set->current);
    aabb_set_publish(set->boxes, version);
    set->current = version;
    set->revision = aabb_version_revision(version);
    if (growth != 0 && hosted_set_exists(set)) {
        set->common->stats->box_count += growth;
    }
    hosted_set_emit(set, SET_EVENT_PUBLISHED);
}
