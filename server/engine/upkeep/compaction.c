#include "server/engine/upkeep/compaction.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/repack.h"

#include <inttypes.h>

/* A log below this is not worth a commit of its own. */
#define SLACK_BYTES (64 * KIB)
#define TIGHT_SLACK_BYTES (8 * KIB)
/* For this long after it refused a write for room, the store counts as full. */
#define FULL_NS (60 * NS_PER_SECOND)
#define RETRY_NS (2 * NS_PER_SECOND)

enum {
    /* So that one large set's snapshot does not hold up all the others. */
    MAX_THREADS = 4
};

struct compactor {
    const write_path *writes;
    workers *pool;
    atomic_bool cancelled;
    _Atomic int64_t full_until_ns;
};

/* At its worst the store holds the old snapshot, a log of half that size and the new snapshot. In a
 * full store a much shorter log is worth the room that it takes. */
static bool is_due(const compactor *self, const hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    const set_log *log = &set->log;
    if (!hosted_set_options(set).durable || set->compaction.is_running ||
        log->stored_bytes <= log->live_bytes + log->live_bytes / 8 + TIGHT_SLACK_BYTES) {
        return false;
    }
    int64_t now_ns = clock_steady_ns();
    return now_ns >= set->compaction.not_before_ns &&
           (now_ns < self->full_until_ns ||
            log->stored_bytes > log->live_bytes + log->live_bytes / 2 + SLACK_BYTES);
}

static bool write_snapshot(const compactor *self, hosted_set *set, const aabb_version *version,
                           uint64_t mark, recorder *snapshot) {
    problem error;
    if (recorder_record(snapshot, NULL, version, &error)) {
        store_write write = {
            .verb = STORE_SNAPSHOT,
            .set = hosted_set_as_stored(set, aabb_version_revision(version)),
            .record = snapshot->record,
        };
        write.set.mark = mark;
        if (committer_write(self->writes->committer, &write, &error)) {
            log_line(LOG_DEBUG, "compacted set %.*s to %" PRIu64 " bytes",
                     TEXT_ARGS(hosted_set_name(set)), snapshot->stored_bytes);
            return true;
        }
    }
    log_line(self->cancelled ? LOG_DEBUG : LOG_WARN, "cannot compact set %.*s for now: %s",
             TEXT_ARGS(hosted_set_name(set)), error.detail);
    return false;
}

static void compact(job *work, thread_state *thread) {
    (void)thread;
    const compactor *self = work->context;
    hosted_set *set = AABB_CONTAINER_OF(work, hosted_set, compaction.job);
    set_log *log = &set->log;
    int64_t began_ns = clock_steady_ns();
    mutex_lock(&set->lock);
    assert(set->compaction.is_running);
    const aabb_version *version = aabb_set_pin(set->boxes);
    set_log then = *log;
    mutex_unlock(&set->lock);

    budget_spend_on(BUDGET_RECLAIM);
    uint64_t revision = aabb_version_revision(version);
    recorder snapshot = {.parts_to = self->writes->committer, .stop = &self->cancelled};
    bool written = write_snapshot(self, set, version, then.mark, &snapshot);
    repack_note_snapshot(&set->repack, began_ns, clock_steady_ns());
    aabb_version_unpin(version);

    mutex_lock(&set->lock);
    if (written && log->whole_revision <= revision) {
        log->stored_bytes = log->stored_bytes - then.stored_bytes + snapshot.stored_bytes;
        log->whole_revision = revision;
    }
    set->compaction.not_before_ns = written ? 0 : clock_steady_ns() + RETRY_NS;
    set->compaction.is_running = false;
    mutex_unlock(&set->lock);
    recorder_free(&snapshot);
}

static void start_if_due(void *context, hosted_set *set) {
    const compactor *self = context;
    mutex_lock(&set->lock);
    bool due = is_due(self, set);
    set->compaction.is_running |= due;
    mutex_unlock(&set->lock);
    if (due) {
        set->compaction.job = (job){.run = compact, .context = self};
        workers_post(self->pool, &set->compaction.job);
    }
}

static void inspect(void *context, hosted_set *set) {
    compactor *self = context;
    if (set->commits.found_store_full) {
        set->commits.found_store_full = false;
        self->full_until_ns = clock_steady_ns() + FULL_NS;
    }
    start_if_due(self, set);
}

void compactor_sweep(void *context) {
    compactor *self = context;
    registry_each(self->writes->sets, inspect, self);
}

compactor *compactor_new(const write_path *writes, set_events *events) {
    assert(writes->committer);
    compactor *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->writes = writes;
    self->pool = workers_new(LANE_BACKGROUND, MAX_THREADS);
    if (!self->pool) {
        compactor_free(self);
        return NULL;
    }
    set_events_subscribe(events, SET_EVENT_COMMITTED, start_if_due, self);
    return self;
}

void compactor_cancel(compactor *self) {
    if (self) {
        self->cancelled = true;
    }
}

void compactor_free(compactor *self) {
    if (self) {
        workers_wait_idle(self->pool);
        workers_free(self->pool);
        aabb_free(self, sizeof *self);
    }
}
