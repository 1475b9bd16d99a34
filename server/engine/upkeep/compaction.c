#include "server/engine/upkeep/compaction.h"

#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/state.h"
#include "server/store/recorder.h"

#include <inttypes.h>

/* A log below this is not worth a commit of its own. */
#define SLACK_BYTES (64 * KIB)
#define RETRY_NS (2 * NS_PER_SECOND)

/* At its worst the store holds the old snapshot, a log of half that size and the new snapshot. */
static bool is_due(const set_log *log) {
    return log->stored_bytes > log->live_bytes + log->live_bytes / 2 + SLACK_BYTES &&
           !log->compacting && clock_steady_ns() >= log->compact_after_ns;
}

static bool write_snapshot(hosted_set *set, const aabb_version *version, uint64_t mark,
                           recorder *snapshot) {
    problem error;
    if (recorder_record(snapshot, NULL, version, &error)) {
        store_write write = {
            .verb = STORE_SNAPSHOT,
            .set = hosted_set_as_stored(set, aabb_version_revision(version)),
            .record = snapshot->record,
        };
        write.set.mark = mark;
        if (committer_write(set->owner->committer, &write, &error)) {
            log_line(LOG_DEBUG, "compacted set %.*s to %" PRIu64 " bytes",
                     TEXT_ARGS(hosted_set_name(set)), snapshot->stored_bytes);
            return true;
        }
    }
    log_line(set->owner->stopping ? LOG_DEBUG : LOG_WARN, "cannot compact set %.*s for now: %s",
             TEXT_ARGS(hosted_set_name(set)), error.detail);
    return false;
}

static void compact(job *work, engine_thread *thread) {
    (void)thread;
    hosted_set *set = AABB_CONTAINER_OF(work, hosted_set, compaction);
    set_log *log = &set->log;
    mutex_lock(&set->lock);
    const aabb_version *version = aabb_set_pin(set->boxes);
    set_log then = *log;
    mutex_unlock(&set->lock);

    budget_spend_on(BUDGET_RECLAIM);
    uint64_t revision = aabb_version_revision(version);
    recorder snapshot = {.parts_to = set->owner->committer, .stop = &set->owner->stopping};
    bool written = write_snapshot(set, version, then.mark, &snapshot);
    aabb_version_unpin(version);

    mutex_lock(&set->lock);
    if (written && log->whole_revision <= revision) {
        log->stored_bytes = log->stored_bytes - then.stored_bytes + snapshot.stored_bytes;
        log->whole_revision = revision;
    }
    log->compact_after_ns = written ? 0 : clock_steady_ns() + RETRY_NS;
    log->compacting = false;
    mutex_unlock(&set->lock);
    recorder_free(&snapshot);
}

void compaction_consider(hosted_set *set) {
    mutex_lock(&set->lock);
    bool due = is_due(&set->log);
    set->log.compacting |= due;
    mutex_unlock(&set->lock);
    if (due) {
        set->compaction.run = compact;
        workers_post(set->owner->compactors, &set->compaction);
    }
}
