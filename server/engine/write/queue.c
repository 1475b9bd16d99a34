#include "server/engine/write/queue.h"

/* Returns whether the role was free, and is now reserved for the caller. */
static bool reserve_role(hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    set_queue *queue = &set->queue;
    if (queue->has_writer || !hosted_set_is_listed(set)) {
        return false;
    }
    assert(aabb_list_is_empty(&queue->tasks));
    assert(set->state == SET_PENDING || set->state == SET_LIVE);
    queue->has_writer = true;
    return true;
}

static void end_role(hosted_set *set) {
    assert(mutex_is_held(&set->lock));
    assert(!set->write_lock.session);
    thread_owner_release(&set->queue.writer);
    set->queue.has_writer = false;
}

queue_join write_queue_join(hosted_set *set, task *request) {
    assert(request->hold.set == set);
    queue_join result = JOIN_UNLISTED;
    request->queued.failure_count = set->commits.failure_count;
    mutex_lock(&set->lock);
    if (reserve_role(set)) {
        thread_owner_take(&set->queue.writer);
        result = JOIN_AS_WRITER;
    } else if (hosted_set_is_listed(set)) {
        aabb_list_push_back(&set->queue.tasks, &request->job.link);
        result = JOIN_QUEUED;
    }
    mutex_unlock(&set->lock);
    return result;
}

bool write_queue_take_idle(hosted_set *set) {
    mutex_lock(&set->lock);
    bool taken = !set->watches && set->commits.in_flight == 0 && reserve_role(set);
    if (taken) {
        thread_owner_take(&set->queue.writer);
    }
    mutex_unlock(&set->lock);
    return taken;
}

bool write_queue_request_maintenance(hosted_set *set) {
    mutex_lock(&set->lock);
    set->queue.wants_maintenance = true;
    bool was_idle = reserve_role(set);
    mutex_unlock(&set->lock);
    return was_idle;
}

void write_queue_take_over(hosted_set *set) {
    thread_owner_take(&set->queue.writer);
}

static void put_reruns_first(set_queue *queue) {
    aabb_list_move_all(&queue->reruns, &queue->tasks);
    aabb_list_move_all(&queue->tasks, &queue->reruns);
}

void write_queue_add_rerun(hosted_set *set, task *request) {
    assert(set->commits.has_failed && request->hold.set == set);
    mutex_lock(&set->lock);
    aabb_list_push_back(&set->queue.reruns, &request->job.link);
    mutex_unlock(&set->lock);
}

bool write_queue_has_reruns(hosted_set *set) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    bool has_reruns = !aabb_list_is_empty(&set->queue.reruns);
    mutex_unlock(&set->lock);
    return has_reruns;
}

queue_item write_queue_next(hosted_set *set, queue_item last, task **request) {
    assert(hosted_set_is_writer(set));
    set_queue *queue = &set->queue;
    queue_item next = ITEM_NONE;
    mutex_lock(&set->lock);
    if (!aabb_list_is_empty(&queue->reruns) && !set->commits.has_failed) {
        put_reruns_first(queue);
    }
    bool task_goes_first = !queue->wants_maintenance || last == ITEM_MAINTENANCE;
    aabb_link *link = task_goes_first ? aabb_list_pop_front(&queue->tasks) : NULL;
    if (link) {
        *request = task_of_link(link);
        next = ITEM_TASK;
    } else if (queue->wants_maintenance) {
        queue->wants_maintenance = false;
        next = ITEM_MAINTENANCE;
    }
    mutex_unlock(&set->lock);
    return next;
}

bool write_queue_is_empty(hosted_set *set) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    bool is_empty = aabb_list_is_empty(&set->queue.tasks) && aabb_list_is_empty(&set->queue.reruns);
    mutex_unlock(&set->lock);
    return is_empty;
}

void write_queue_take_late(hosted_set *set, int64_t interval_ns, aabb_list *late) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    job_take_late(&set->queue.tasks, interval_ns, 0, late);
    mutex_unlock(&set->lock);
}

void write_queue_put_back(hosted_set *set, task *request) {
    assert(hosted_set_is_writer(set));
    assert(request->hold.set == set);
    mutex_lock(&set->lock);
    aabb_list_push_front(&set->queue.tasks, &request->job.link);
    mutex_unlock(&set->lock);
}

void write_queue_inherit(hosted_set *set, aabb_list *left) {
    assert(hosted_set_is_writer(set));
    AABB_LIST_FOR_EACH (link, left) {
        task *request = task_of_link(link);
        set_hold_release(&request->hold);
        request->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
        request->queued.failure_count = set->commits.failure_count;
    }
    mutex_lock(&set->lock);
    aabb_list_move_all(left, &set->queue.tasks);
    aabb_list_move_all(&set->queue.tasks, left);
    mutex_unlock(&set->lock);
}

void write_queue_add_first(hosted_set *set, task *request) {
    assert(request->internal != INTERNAL_NONE && !request->hold.set);
    request->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
    request->queued.failure_count = set->commits.failure_count;
    write_queue_put_back(set, request);
}

void write_queue_add_last(hosted_set *set, task *request) {
    assert(hosted_set_is_writer(set) && request->internal != INTERNAL_NONE && !request->hold.set);
    request->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
    write_queue_join(set, request);
}

bool write_queue_try_release(hosted_set *set) {
    assert(hosted_set_is_writer(set));
    mutex_lock(&set->lock);
    bool is_done = !set->queue.wants_maintenance && aabb_list_is_empty(&set->queue.tasks);
    if (is_done) {
        end_role(set);
    }
    mutex_unlock(&set->lock);
    return is_done;
}

void write_queue_hand_over(hosted_set *set) {
    thread_owner_release(&set->queue.writer);
}

void write_queue_close(hosted_set *set, aabb_list *left) {
    mutex_lock(&set->lock);
    hosted_set_mark_unlisted(set);
    put_reruns_first(&set->queue);
    aabb_list_move_all(left, &set->queue.tasks);
    end_role(set);
    mutex_unlock(&set->lock);
}
