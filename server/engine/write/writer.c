#include "server/engine/write/writer.h"

#include "core/set/staging.h"
#include "server/engine/cluster/write_lock.h"
#include "server/engine/state.h"
#include "server/engine/upkeep/expiry.h"
#include "server/engine/write/attempt.h"
#include "server/engine/write/maintenance.h"
#include "server/engine/write/publish.h"

enum {
    /* What a loop may free after its write; the rest is left to a worker. */
    LOOP_COLLECT_BLOCKS = 4096
};

static void drain(job *work, engine_thread *thread);
static void resubmit(engine *self, task *request);

static void hand_to_worker(hosted_set *set) {
    set->drain.run = drain;
    workers_post(set->owner->interactive, &set->drain);
}

static void release_role(hosted_set *set, bool wants_maintenance) {
    mutex_lock(&set->lock);
    set->wants_maintenance |= wants_maintenance;
    bool more = set->wants_maintenance || !aabb_list_is_empty(&set->waiting) || set->turn.session;
    set->busy = more;
    mutex_unlock(&set->lock);
    if (more) {
        hand_to_worker(set);
    }
}

void writer_request_maintenance(hosted_set *set) {
    mutex_lock(&set->lock);
    bool was_idle = !set->busy && !set->unlisted;
    set->busy |= was_idle;
    set->wants_maintenance = true;
    mutex_unlock(&set->lock);
    if (was_idle) {
        hand_to_worker(set);
    }
}

static void put_back(hosted_set *set, task *request) {
    mutex_lock(&set->lock);
    aabb_list_push_front(&set->waiting, &request->job.link);
    mutex_unlock(&set->lock);
}

static bool has_line(hosted_set *set) {
    mutex_lock(&set->lock);
    bool any = !aabb_list_is_empty(&set->waiting);
    mutex_unlock(&set->lock);
    return any;
}

/* Ends the role for good. The memory goes before the reply to `last`, if there is one, so that it
 * can be used again. */
static void unlist(hosted_set *set, task *last) {
    engine *self = set->owner;
    aabb_list line = {0};
    write_lock_release(set);
    registry_remove(self->sets, set);
    mutex_lock(&set->lock);
    set->unlisted = true;
    set->busy = false;
    aabb_list_move_all(&line, &set->waiting);
    mutex_unlock(&set->lock);
    for (aabb_link *link; (link = aabb_list_pop_front(&line));) {
        resubmit(self, AABB_CONTAINER_OF(link, task, job.link));
    }
    if (last) {
        set_hold_release(&last->hold);
    }
    registry_reap(self->sets);
    if (last) {
        task_finish(last);
    }
}

void writer_evict(set_hold *hold) {
    hosted_set *set = hold->set;
    mutex_lock(&set->lock);
    bool mine = !set->busy && !set->unlisted && !set->watches;
    set->busy |= mine;
    mutex_unlock(&set->lock);
    set_hold_release(hold);
    if (mine) {
        publish_unload(set);
        unlist(set, NULL);
    }
}

static attempt_end attempt_in_turn(engine_thread *thread, hosted_set *set, task *request) {
    if (!write_lock_is_needed(set, request)) {
        return attempt_write(thread, request);
    }
    if (thread->lane == LANE_LOOP) {
        return ATTEMPT_NEEDS_NEXT_LANE;
    }
    admission verdict = write_lock_admit(set, request);
    if (verdict == ADMISSION_POSTPONED) {
        return ATTEMPT_NEEDS_NEXT_LANE;
    }
    return verdict == ADMISSION_GRANTED ? attempt_write(thread, request) : ATTEMPT_CONCLUDED;
}

/* What fell due while a set was in no daemon's memory goes before anything else is done with it. */
static void expire_first(hosted_set *set) {
    task *reaping = expiry_is_due(set) ? expiry_task(set) : NULL;
    if (reaping) {
        reaping->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
        reaping->failures_before = set->failure_count;
        put_back(set, reaping);
    }
}

typedef enum aftermath {
    AFTER_NOTHING,
    AFTER_MAINTENANCE_DUE,
    AFTER_SET_GONE, /* and the role with it */
} aftermath;

static aftermath write_one(engine_thread *thread, hosted_set *set, task *request) {
    bool existed = set->exists;
    attempt_end end = attempt_in_turn(thread, set, request);
    if (end == ATTEMPT_NEEDS_NEXT_LANE) {
        put_back(set, request);
        if (!existed && set->exists) {
            expire_first(set);
        }
    }
    /* A name that has had no set serves the rest of its line first. */
    if (!set->exists && (existed || !has_line(set))) {
        unlist(set, end == ATTEMPT_CONCLUDED ? request : NULL);
        return AFTER_SET_GONE;
    }
    expiry_note(set);
    if (end == ATTEMPT_CONCLUDED) {
        task_finish(request);
    }
    size_t max_blocks = thread->lane == LANE_LOOP ? LOOP_COLLECT_BLOCKS : SIZE_MAX;
    bool due = aabb_set_collect_some(set->boxes, max_blocks) || aabb_set_wants_rebuild(set->boxes);
    return due ? AFTER_MAINTENANCE_DUE : AFTER_NOTHING;
}

static aftermath keep_up(hosted_set *set) {
    bool existed = set->exists;
    maintenance_run(set);
    if (existed && !set->exists) {
        unlist(set, NULL);
        return AFTER_SET_GONE;
    }
    return AFTER_NOTHING;
}

/* Writes that come while the last commit is awaited go on in the same turn. */
static void wind_down(hosted_set *set) {
    publish_await_commits(set);
    if (!has_line(set)) {
        write_lock_release(set);
    }
}

static void drain(job *work, engine_thread *thread) {
    hosted_set *set = AABB_CONTAINER_OF(work, hosted_set, drain);
    bool just_kept_up = false; /* so that upkeep and writes alternate */
    for (aftermath after = AFTER_NOTHING; after != AFTER_SET_GONE;) {
        mutex_lock(&set->lock);
        set->wants_maintenance |= after == AFTER_MAINTENANCE_DUE;
        aabb_link *link =
            set->wants_maintenance && !just_kept_up ? NULL : aabb_list_pop_front(&set->waiting);
        just_kept_up = set->wants_maintenance && !link;
        set->wants_maintenance &= !just_kept_up;
        bool busy = set->busy = link || just_kept_up || set->turn.session;
        mutex_unlock(&set->lock);
        after = AFTER_NOTHING;
        if (link) {
            after = write_one(thread, set, AABB_CONTAINER_OF(link, task, job.link));
        } else if (just_kept_up) {
            after = keep_up(set);
        } else if (busy) {
            wind_down(set);
        } else {
            return;
        }
    }
}

/* Returns false if the task is no longer the caller's. */
static bool hold_set(engine *self, size_t stripe, task *request) {
    aabb_text name = route_set(&request->route);
    set_hold *hold = &request->hold;
    bool may_add = stripe == STRIPE_OF_WORKERS && (self->is_shared || task_may_create_set(request));
    if (may_add ? registry_find_or_add(self->sets, name, hold, &request->problem)
                : registry_find(self->sets, stripe, name, hold, &request->problem)) {
        return true;
    }
    if (self->is_shared && !may_add) {
        request->problem.kind = PROBLEM_NONE;
        engine_defer(self->interactive, request);
    } else {
        task_finish(request);
    }
    return false;
}

/* Returns the set if the caller has become its writer, and then the task is in no line. Otherwise
 * the task is no longer the caller's. */
static hosted_set *join_line(engine *self, size_t stripe, task *request) {
    while (hold_set(self, stripe, request)) {
        hosted_set *set = request->hold.set;
        request->failures_before = set->failure_count;
        mutex_lock(&set->lock);
        bool gone = set->unlisted;
        bool mine = !gone && !set->busy;
        set->busy |= mine;
        if (!gone && !mine) {
            aabb_list_push_back(&set->waiting, &request->job.link);
        }
        mutex_unlock(&set->lock);
        if (!gone) {
            return mine ? set : NULL;
        }
        set_hold_release(&request->hold);
    }
    return NULL;
}

/* A task that was in line for a set that is now gone may make a new one under its name, or find one
 * in a shared store. It is not run here, so that those behind it keep their places. */
static void resubmit(engine *self, task *request) {
    set_hold_release(&request->hold);
    hosted_set *set = join_line(self, STRIPE_OF_WORKERS, request);
    if (set) {
        put_back(set, request);
        hand_to_worker(set);
    }
}

void writer_submit(engine_thread *thread, task *request) {
    hosted_set *set = join_line(thread->engine, thread->stripe, request);
    aftermath after = set ? write_one(thread, set, request) : AFTER_SET_GONE;
    if (after != AFTER_SET_GONE) {
        release_role(set, after == AFTER_MAINTENANCE_DUE);
    }
}
