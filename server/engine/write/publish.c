#include "server/engine/write/publish.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/engine/state.h"
#include "server/engine/upkeep/compaction.h"
#include "server/engine/watch/set_watches.h"
#include "server/engine/write/writer.h"

static void add_to_log(set_log *log, const pending_write *write) {
    const recorder *effects = &write->effects;
    if (effects->record.whole) {
        log->live_bytes = log->stored_bytes = 0;
        log->whole_revision = aabb_version_revision(write->version);
    }
    log->mark = write->commit.write.set.mark;
    log->live_bytes += (uint64_t)effects->live_growth;
    log->stored_bytes += effects->stored_bytes;
}

static void make_visible(hosted_set *set, const pending_write *write) {
    if (!write->version) {
        return;
    }
    /* Under the lock, so that compaction finds a version and a ledger that agree. */
    mutex_lock(&set->lock);
    add_to_log(&set->log, write);
    hosted_set_publish(set, write->version);
    mutex_unlock(&set->lock);
    if (write->box_growth != 0 && set->exists) {
        set->owner->stats.box_count += write->box_growth;
    }
}

static void on_committed(commit *work, const problem *failure) {
    task *request = AABB_CONTAINER_OF(work, task, write.commit);
    hosted_set *set = request->hold.set;
    if (!failure) {
        make_visible(set, &request->write);
        compaction_consider(set);
    } else if (request->write.version) {
        request->problem = *failure;
        set->failed = true;
        set->failure_count++;
    } else if (set->failed) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                    "the write before this one was not stored");
    }
    set->in_flight--;
    /* When memory is short, what this write made garbage is wanted before the next one comes. */
    if (failure || budget_is_tight()) {
        writer_request_maintenance(set);
    }
    task_finish(request);
}

static void post(hosted_set *set, task *request) {
    commit *work = &request->write.commit;
    work->abort_if = &set->failed;
    work->done = on_committed;
    set->in_flight++;
    committer_post(set->owner->committer, work);
}

bool publish_refusal(task *request) {
    hosted_set *set = request->hold.set;
    if (set->in_flight == 0 && !set->failed) {
        return false;
    }
    request->write.commit.write = (store_write){.verb = STORE_NOTHING};
    post(set, request);
    return true;
}

void publish_await_commits(hosted_set *set) {
    if (set->in_flight > 0) {
        problem ignored;
        committer_write(set->owner->committer, &(store_write){0}, &ignored);
    }
    if (set->failed) {
        aabb_set_unseal(set->boxes);
        set->failed = false;
        set->turn.ends_ns = 0; /* a shared store may have those writes after all */
    }
}

static store_verb verb_for(const hosted_set *set, const set_change *change) {
    if (!set->owner->committer) {
        return STORE_NOTHING;
    }
    if (set->exists != change->exists) {
        return change->exists ? STORE_CREATE : STORE_DROP;
    }
    if (!change->draft) {
        return STORE_CONFIGURE;
    }
    return change->options.durable ? STORE_APPEND : STORE_NOTHING;
}

/* Does all that can fail before the store is asked, while the draft can still be dropped. */
static bool prepare(const engine_thread *thread, task *request, const set_change *change) {
    hosted_set *set = request->hold.set;
    const aabb_version *tip = aabb_set_tip(set->boxes);
    recorder *effects = &request->write.effects;
    store_write *write = &request->write.commit.write;
    *write = (store_write){
        .verb = verb_for(set, change),
        .set = hosted_set_as_stored(set, aabb_version_revision(tip) + (change->draft ? 1 : 0)),
    };
    write->set.options = change->options;
    write->set.mark = set->owner->is_shared && write->verb != STORE_NOTHING ? store_new_id() : 0;
    /* A longer history needs memory, so it is taken now and given back if the write fails. */
    if (change->options.history > hosted_set_options(set).history &&
        aabb_set_keep_history(set->boxes, change->options.history) != AABB_OK) {
        return problem_no_memory(&request->problem);
    }
    if (request->key.claim) {
        write->reply = idempotency_prepare(request->key.claim, buffer_text(&request->reply));
        if (!write->reply) {
            return problem_no_memory(&request->problem);
        }
    }
    if (write->verb == STORE_NOTHING || !change->draft) {
        return true;
    }
    bool whole = !set->exists || request->route.kind == ROUTE_BULK_REPLACE;
    effects->parts_to = thread->lane == LANE_LOOP ? NULL : set->owner->committer;
    bool recorded = recorder_record(effects, whole ? NULL : tip, aabb_draft_version(change->draft),
                                    &request->problem);
    write->record = effects->record;
    return recorded;
}

static void seal(hosted_set *set, pending_write *write, aabb_draft *draft) {
    size_t count_before = aabb_version_count(aabb_set_tip(set->boxes));
    write->version = aabb_draft_seal(draft, write->commit.write.set.revision);
    write->box_growth = aabb_version_count(write->version) - count_before;
}

void publish_standing(hosted_set *set, bool exists, set_options options) {
    engine *owner = set->owner;
    if (hosted_set_options(set).history != options.history || !set->exists) {
        set->options = options;
    }
    if (set->exists == exists) {
        return;
    }
    size_t box_count = aabb_version_count(aabb_set_tip(set->boxes));
    owner->stats.set_count += exists ? 1 : (size_t)-1;
    owner->stats.box_count += exists ? box_count : -box_count;
    mutex_lock(&set->lock);
    set->exists = exists;
    if (set->watches) {
        set_watches_on_end(set->watches);
    }
    mutex_unlock(&set->lock);
    if (set->pending_read_count > 0) {
        pending_reads_wake(owner->pending);
    }
}

void publish_unload(hosted_set *set) {
    set->was_unloaded = true;
    publish_standing(set, false, set->options);
}

static void conclude(hosted_set *set, const pending_write *write, const set_change *change) {
    make_visible(set, write);
    if (write->commit.write.verb == STORE_CREATE) {
        mutex_lock(&set->lock);
        set->log.mark = write->commit.write.set.mark;
        mutex_unlock(&set->lock);
    }
    publish_standing(set, change->exists, change->options);
}

bool publish_change(engine_thread *thread, task *request, const set_change *change) {
    hosted_set *set = request->hold.set;
    pending_write *write = &request->write;
    if (!prepare(thread, request, change)) {
        aabb_draft_drop(change->draft);
        aabb_set_keep_history(set->boxes, hosted_set_options(set).history);
        return false;
    }
    if (change->draft) {
        seal(set, write, change->draft);
    }
    store_verb verb = write->commit.write.verb;
    if (verb == STORE_APPEND) {
        post(set, request);
        return true;
    }
    if (verb != STORE_NOTHING &&
        !committer_write(set->owner->committer, &write->commit.write, &request->problem)) {
        aabb_set_unseal(set->boxes);
        set->failure_count++;
    } else {
        conclude(set, write, change);
    }
    aabb_set_keep_history(set->boxes, hosted_set_options(set).history);
    return false;
}
