#include "server/engine/cluster/handover_waits.h"

#include "server/base/clock.h"
#include "server/engine/cluster/fetch.h"
#include "server/engine/write/queue.h"
#include "server/engine/write/writer.h"

#define MAX_WAIT_NS (5 * NS_PER_SECOND)

enum {
    /* A set looks again after this part of what it has waited so far. */
    PAUSE_DIVISOR = 8
};

void handover_waits_init(handover_waits *self, const write_path *writes) {
    *self = (handover_waits){.writes = writes};
    mutex_init(&self->lock, LOCK_HANDOVER_WAITS);
}

void handover_waits_destroy(handover_waits *self) {
    assert(aabb_list_is_empty(&self->sets));
    mutex_destroy(&self->lock);
}

/* After false, the next call starts the count anew. */
static bool has_time_left(hosted_set *set) {
    assert(hosted_set_is_writer(set) && set->state == SET_PENDING);
    set_handover_wait *wait = &set->handover_wait;
    int64_t now_ns = clock_steady_ns();
    if (wait->began_ns == 0) {
        wait->began_ns = now_ns;
    } else if (now_ns - wait->began_ns >= MAX_WAIT_NS) {
        wait->began_ns = 0;
    }
    return wait->began_ns != 0;
}

bool handover_waits_admit(task *request) {
    hosted_set *set = request->hold.set;
    bool is_wanted =
        request->internal == INTERNAL_FETCH ? fetch_is_wanted(request) : !request->cancelled;
    if (is_wanted && has_time_left(set)) {
        request->problem.kind = PROBLEM_NONE;
        return true;
    }
    set->commits.failure_count += is_wanted;
    return problem_set(&request->problem, PROBLEM_UNAVAILABLE,
                       "another daemon holds set \"%.*s\", and has not handed it over",
                       TEXT_ARGS(hosted_set_name(set)));
}

void handover_waits_add(handover_waits *self, hosted_set *set) {
    write_queue_hand_over(set);
    mutex_lock(&self->lock);
    bool has_news = set->copy.stale_ns >= set->handover_wait.asked_ns;
    if (!has_news) {
        aabb_list_push_back(&self->sets, &set->handover_wait.link);
    }
    mutex_unlock(&self->lock);
    if (has_news) {
        writer_resume(self->writes, set);
    }
}

void handover_waits_wake(handover_waits *self, hosted_set *set) {
    mutex_lock(&self->lock);
    bool was_waiting = aabb_link_is_listed(&set->handover_wait.link);
    aabb_list_remove(&set->handover_wait.link);
    mutex_unlock(&self->lock);
    if (was_waiting) {
        writer_resume(self->writes, set);
    }
}

static bool is_due(const set_handover_wait *wait, int64_t now_ns) {
    int64_t waited_ns = now_ns - wait->began_ns;
    return now_ns - wait->asked_ns >= waited_ns / PAUSE_DIVISOR || waited_ns >= MAX_WAIT_NS;
}

/* The list is under the mutex too, since handover_waits_wake may take a set out of it. */
static hosted_set *take_first(handover_waits *self, aabb_list *due) {
    mutex_lock(&self->lock);
    aabb_link *link = aabb_list_pop_front(due);
    mutex_unlock(&self->lock);
    return link ? AABB_CONTAINER_OF(link, hosted_set, handover_wait.link) : NULL;
}

void handover_waits_tick(void *context) {
    handover_waits *self = context;
    int64_t now_ns = clock_steady_ns();
    aabb_list due = {0};
    mutex_lock(&self->lock);
    AABB_LIST_FOR_EACH (link, &self->sets) {
        if (is_due(AABB_CONTAINER_OF(link, set_handover_wait, link), now_ns)) {
            aabb_list_remove(link);
            aabb_list_push_back(&due, link);
        }
    }
    mutex_unlock(&self->lock);
    for (hosted_set *set; (set = take_first(self, &due));) {
        writer_resume(self->writes, set);
    }
}
