#include "server/engine/write/publish.h"

#include "core/set/staging.h"
#include "server/base/clock.h"
#include "server/engine/write/checkpoint_log.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/set_log.h"

/* For this long after the store had no room for a write, the set's next may be refused too. */
#define FULL_NS (60 * NS_PER_SECOND)

enum {
    /* A write is run again under the write lock, where only a failover or a frozen daemon can give
     * it another conflict. */
    MAX_RERUNS = 3
};

static void make_visible(hosted_set *set, const task_write *write) {
    if (write->receipt.is_only_copy) {
        hosted_set_raise_confirmed(set, write->commit.write.set.revision);
    }
    if (!write->version) {
        return;
    }
    const recorder *effects = &write->effects;
    log_growth growth = {
        .whole_revision = effects->record.whole ? aabb_version_revision(write->version) : 0,
        .stored_bytes = effects->stored_bytes,
        .live_bytes = (uint64_t)effects->live_growth,
        .restarts_live = effects->record.whole,
        .mark = write->mark,
    };
    set_log_publish(set, write->version, &growth);
}

static void note_if_store_is_full(const task *request) {
    if (request->problem.kind == PROBLEM_STORAGE_FULL) {
        request->hold.set->commits.found_store_full = true;
        request->hold.set->commits.full_until_ns = clock_rough_ns() + FULL_NS;
    }
}

void publish_post(const write_path *path, task *request, commit_callback *done) {
    hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set) && hosted_set_exists(set));
    commit *work = &request->write.commit;
    work->abort_if = &set->commits.has_failed;
    work->done = done;
    work->context = path;
    set->commits.in_flight++;
    committer_post(path->committer, work);
}

/* Every write behind one with a conflict rests on it, so none of them has been stored. A bulk load
 * is used up by its first run. Returns whether the task has gone back to its queue. */
static bool rerun(hosted_set *set, task *request) {
    if (request->input.load || request->write.rerun_count++ >= MAX_RERUNS) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE, "another daemon wrote first");
        return false;
    }
    task_forget_outcome(request);
    write_queue_add_rerun(set, request);
    return true;
}

bool publish_complete(task *request, const problem *failure) {
    assert(thread_role_is(THREAD_COMMITTER));
    hosted_set *set = request->hold.set;
    set_commits *commits = &set->commits;
    bool has_outcome = true;
    if (commits->has_conflict || (!failure && request->write.receipt.has_conflict)) {
        commits->has_conflict = true;
        commits->has_failed = true;
        has_outcome = !rerun(set, request);
    } else if (!failure) {
        make_visible(set, &request->write);
        hosted_set_emit(set, SET_EVENT_COMMITTED);
    } else if (request->write.version) {
        request->problem = *failure;
        commits->has_failed = true;
        commits->failure_count++;
        note_if_store_is_full(request);
    } else if (commits->has_failed) {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                    "the write before this one was not stored");
    }
    assert(commits->in_flight > 0);
    commits->in_flight--;
    return has_outcome;
}

bool publish_refusal(task *request) {
    const hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set) && task_failed(request));
    if (set->commits.in_flight == 0 && !set->commits.has_failed) {
        return false;
    }
    request->write.commit.write = (store_write){.verb = STORE_NOTHING};
    return true;
}

bool publish_may_be_refused(const hosted_set *set) {
    const set_commits *commits = &set->commits;
    return (commits->in_flight > 0 || commits->has_failed) &&
           clock_rough_ns() < commits->full_until_ns;
}

void publish_await_commits(const write_path *path, hosted_set *set) {
    assert(hosted_set_is_writer(set) && thread_may_wait());
    if (set->commits.in_flight > 0) {
        problem ignored;
        committer_write(path->committer, &(store_write){.verb = STORE_NOTHING}, &ignored);
    }
    assert(set->commits.in_flight == 0);
    if (set->commits.has_failed) {
        aabb_set_unseal(set->boxes);
        set->commits.undo_count++;
        set->commits.has_conflict = false;
        set->commits.has_failed = false;
    }
    assert(hosted_set_tip_revision(set) == set->revision);
}

static store_verb verb_for(const write_path *path, const task *request, const set_change *change) {
    const hosted_set *set = request->hold.set;
    if (!path->committer || change_needs_no_store(request)) {
        return STORE_NOTHING;
    }
    if (hosted_set_exists(set) != change->exists) {
        return change->exists ? STORE_CREATE : STORE_DROP;
    }
    if (!change->draft) {
        return STORE_CONFIGURE;
    }
    return change->options.durable ? STORE_APPEND : STORE_NOTHING;
}

/* `parts_to` is as in a recorder. */
static bool record_effects(task *request, const set_change *change, committer *parts_to) {
    const hosted_set *set = request->hold.set;
    recorder *effects = &request->write.effects;
    bool whole = !hosted_set_exists(set) || request->route.kind == ROUTE_BULK_REPLACE;
    effects->parts_to = parts_to;
    bool recorded = recorder_record(effects, whole ? NULL : hosted_set_tip(set),
                                    aabb_draft_version(change->draft), &request->problem);
    request->write.commit.write.record = effects->record;
    return recorded;
}

/* The store may still have boxes from when the set last had checkpoints. */
static bool clear_old_checkpoint(const write_path *path, task *request, const set_change *change) {
    hosted_set *set = request->hold.set;
    bool turns_on = hosted_set_options(set).checkpoint_ms == 0 && change->options.checkpoint_ms > 0;
    return !turns_on || checkpoint_log_clear(set, path->checkpoint_committer, &request->problem);
}

/* A clock that ticks on with nothing to expire would use up the store's reserve for deletes. */
static bool only_moves_clock(const hosted_set *set, const set_change *change) {
    if (!change->draft) {
        return false;
    }
    const aabb_version *before = hosted_set_tip(set);
    const aabb_version *after = aabb_draft_version(change->draft);
    return aabb_version_time_ms(after) > aabb_version_time_ms(before) &&
           aabb_version_count(after) == aabb_version_count(before);
}

/* Does all that can fail before the store is asked, while the draft can still be dropped. */
static bool prepare(const write_path *path, const thread_state *thread, task *request,
                    const set_change *change) {
    hosted_set *set = request->hold.set;
    store_write *write = &request->write.commit.write;
    uint64_t tip_revision = hosted_set_tip_revision(set);
    uint64_t revision = change->makes_revision ? hosted_set_next_revision(set) : tip_revision;
    *write = (store_write){
        .verb = verb_for(path, request, change),
        .set = hosted_set_as_stored(set, revision),
        .skipped = change->makes_revision ? revision - tip_revision - 1 : 0,
        .only_deletes = change_only_deletes(request) && !only_moves_clock(set, change),
    };
    write->set.options = change->options;
    write->set.mark = request->write.mark;
    /* A longer history needs memory, so it is taken now and given back if the write fails. */
    uint32_t history = change->options.history;
    uint32_t old_history = hosted_set_options(set).history;
    if (history > old_history && aabb_set_keep_history(set->boxes, history) != AABB_OK) {
        return problem_no_memory(&request->problem);
    }
    if (request->key.claim &&
        !idempotency_prepare(&request->key, write, buffer_text(&request->reply),
                             request->reply_form, !change->exists, &request->problem)) {
        return false;
    }
    if (write->verb == STORE_CONFIGURE) {
        return clear_old_checkpoint(path, request, change);
    }
    return write->verb == STORE_NOTHING || !change->draft ||
           record_effects(request, change, thread->lane == LANE_LOOP ? NULL : path->committer);
}

static void apply(const write_path *path, hosted_set *set, const task_write *write,
                  const set_change *change) {
    make_visible(set, write);
    if (write->commit.write.verb == STORE_CREATE) {
        set_log_set_mark(set, write->mark);
    }
    if (change->exists) {
        hosted_set_make_live(set, change->options);
    } else {
        hosted_set_end(set, SET_DROPPING);
        idempotency_give_up_set(path->idempotency, hosted_set_name(set));
    }
}

bool publish_change(const write_path *path, const thread_state *thread, task *request,
                    const set_change *change) {
    hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set));
    task_write *write = &request->write;
    if (!prepare(path, thread, request, change)) {
        note_if_store_is_full(request);
        aabb_draft_drop(change->draft);
        aabb_set_keep_history(set->boxes, hosted_set_options(set).history);
        return false;
    }
    if (change->draft) {
        write->version = aabb_draft_seal(change->draft, write->commit.write.set.revision);
    }
    path->placement->complete_write(request);
    store_verb verb = write->commit.write.verb;
    if (verb == STORE_APPEND) {
        return true;
    }
    /* This write is published here, so no earlier one may still be on its way. */
    assert(set->commits.in_flight == 0);
    if (verb == STORE_NOTHING ||
        committer_write(path->committer, &write->commit.write, &request->problem)) {
        apply(path, set, write, change);
    } else {
        aabb_set_unseal(set->boxes);
        set->commits.failure_count++;
        note_if_store_is_full(request);
    }
    aabb_set_keep_history(set->boxes, hosted_set_options(set).history);
    return false;
}

void publish_step(hosted_set *set, const aabb_version *version) {
    if (version) {
        mutex_lock(&set->lock);
        hosted_set_publish(set, version);
        mutex_unlock(&set->lock);
        reclaim_collect(set);
    }
}
