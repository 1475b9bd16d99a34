#include "server/engine/cluster/handover_waits.h"

#include "server/base/clock.h"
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

bool handover_waits_may_go_on(hosted_set *set) {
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

/* Takes it off the list. NULL if none is due. */
static hosted_set *take_due(handover_waits *self, int64_t now_ns) {
    hosted_set *due = NULL;
    mutex_lock(&self->lock);
    for (aabb_link *link = aabb_list_first(&self->sets); link && !due;
         link = aabb_list_next(&self->sets, link)) {
        hosted_set *set = AABB_CONTAINER_OF(link, hosted_set, handover_wait.link);
        int64_t waited_ns = now_ns - set->handover_wait.began_ns;
        int64_t paused_ns = now_ns - set->handover_wait.asked_ns;
        if (paused_ns > 0 && (paused_ns >= waited_ns / PAUSE_DIVISOR || waited_ns >= MAX_WAIT_NS)) {
            due = set;
        }
    }
    if (due) {
        aabb_list_remove(&due->handover_wait.link);
    }
    mutex_unlock(&self->lock);
    return due;
}

void handover_waits_tick(void *context) {
    handover_waits *self = context;
    int64_t now_ns = clock_steady_ns();
    for (hosted_set *set; (set = take_due(self, now_ns));) {
        writer_resume(self->writes, set);
    }
}
