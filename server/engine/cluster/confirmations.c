#include "server/engine/cluster/confirmations.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* With the time to the next tick, a silent daemon costs less than a second. */
#define MAX_WAIT_NS (700 * NS_PER_MS)

typedef enum announcement_state {
    UNSENT,
    BEING_SENT,
    SENT,
} announcement_state;

/* A revision or a name that the other daemons are being told of, and the tasks that wait for them
 * to confirm it. */
typedef struct announcement {
    aabb_link link;
    daemon_message message;
    announcement_state state;
    int64_t began_ns;
    set_hold hold;  /* none if it is about a name */
    buffer awaited; /* an array of daemons' ids */
    bool had_receivers;
    aabb_list tasks;
} announcement;

struct confirmations {
    const freshness *freshness;
    int wake_fd;
    mutex lock;
    aabb_list announcements; /* oldest first */
    uint64_t last_serial;
    buffer notices; /* an array of daemon_message: those to be sent that need no reply */
};

static announcement *announcement_of(aabb_link *link) {
    return AABB_CONTAINER_OF(link, announcement, link);
}

confirmations *confirmations_new(const freshness *state, problem *error) {
    confirmations *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        problem_no_memory(error);
        return NULL;
    }
    self->freshness = state;
    self->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->wake_fd < 0) {
        problem_set(error, PROBLEM_UNAVAILABLE, "eventfd: %s", strerror(errno));
        aabb_free(self, sizeof *self);
        return NULL;
    }
    mutex_init(&self->lock, LOCK_CONFIRMATIONS);
    return self;
}

void confirmations_free(confirmations *self) {
    if (self) {
        assert(aabb_list_is_empty(&self->announcements));
        buffer_free(&self->notices);
        mutex_destroy(&self->lock);
        close(self->wake_fd);
        aabb_free(self, sizeof *self);
    }
}

int confirmations_wake_fd(const confirmations *self) {
    return self->wake_fd;
}

void confirmations_wake(const confirmations *self) {
    eventfd_write(self->wake_fd, 1);
}

/* What this module allocates is bounded by the requests in hand, and they have run already. */
static void append_unbudgeted(buffer *array, const void *element, size_t size) {
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    buffer_append(array, (aabb_text){element, size});
    budget_spend_on(before);
}

/* Holding a task back */

/* NULL without memory. */
static announcement *add_announcement(confirmations *self, aabb_text name) {
    assert(mutex_is_held(&self->lock));
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    announcement *added = aabb_alloc_zeroed(sizeof *added);
    budget_spend_on(before);
    if (added) {
        added->message = (daemon_message){
            .kind = MESSAGE_ANNOUNCE, .serial = ++self->last_serial, .name = set_name_of(name)};
        added->began_ns = clock_steady_ns();
        aabb_list_push_back(&self->announcements, &added->link);
    }
    return added;
}

/* One that covers the set's revision, which it is raised to if it has not gone out yet. */
static announcement *announcement_for(confirmations *self, hosted_set *set) {
    assert(mutex_is_held(&self->lock));
    uint64_t revision = set->revision;
    announcement *last = set->confirmed.last;
    if (last && last->message.revision >= revision) {
        return last;
    }
    if (!last || last->state != UNSENT) {
        last = set->confirmed.last = add_announcement(self, hosted_set_name(set));
        if (!last) {
            return NULL;
        }
        last->hold = hosted_set_hold(set, STRIPE_OF_WORKERS);
        last->message.set_id = set->id;
    }
    last->message.revision = revision;
    return last;
}

/* With no set, what is announced is a change under the name in the task's path. Returns whether the
 * task is no longer the caller's. */
static bool hold_back(confirmations *self, task *request, hosted_set *set) {
    task_conclude(request); /* a handover must find its key */
    mutex_lock(&self->lock);
    announcement *awaited =
        set ? announcement_for(self, set) : add_announcement(self, route_set(&request->route));
    bool is_new = awaited && aabb_list_is_empty(&awaited->tasks);
    if (awaited) {
        aabb_list_push_back(&awaited->tasks, &request->job.link);
    }
    mutex_unlock(&self->lock);
    if (is_new) {
        confirmations_wake(self);
    }
    return awaited != NULL;
}

static bool is_unconfirmed(const hosted_set *set) {
    return set && set->state != SET_PENDING && hosted_set_options(set).durable &&
           set->revision > set->confirmed.revision;
}

/* Whether the task tells that a set exists, does not exist, or has other options. */
static bool tells_of_name(const task *request) {
    const hosted_set *set = request->hold.set;
    if (request->problem.kind == PROBLEM_NO_SUCH_SET) {
        return !set || !hosted_set_exists(set);
    }
    return task_manages_set(request) && !task_failed(request);
}

/* Place 0 is the set in the task's path, and the others follow. */
static bool hold_back_for_set(confirmations *self, task *request, size_t place) {
    if (place == 0 && tells_of_name(request)) {
        return hold_back(self, request, NULL);
    }
    hosted_set *set = place == 0 ? request->hold.set : request->sets.others[place - 1].hold.set;
    return is_unconfirmed(set) && hold_back(self, request, set);
}

/* A task waits for one set at a time, and comes here again after each. */
void confirmations_finish(confirmations *self, task *request) {
    bool tells_nothing = task_failed(request) && problem_status(request->problem.kind) >= 500;
    while (!tells_nothing && request->confirmed.set_count <= request->sets.other_count) {
        if (hold_back_for_set(self, request, request->confirmed.set_count++)) {
            return;
        }
    }
    task_finish(request);
}

/* Letting tasks go on */

static void end_announcement(confirmations *self, announcement *ending, aabb_list *ended) {
    assert(mutex_is_held(&self->lock));
    hosted_set *set = ending->hold.set;
    aabb_list_remove(&ending->link);
    aabb_list_push_back(ended, &ending->link);
    if (!set) {
        return;
    }
    hosted_set_raise_confirmed(set, ending->message.revision);
    if (set->confirmed.last == ending) {
        set->confirmed.last = NULL;
    }
    if (ending->had_receivers) {
        daemon_message settled = ending->message;
        settled.kind = MESSAGE_SETTLE;
        append_unbudgeted(&self->notices, &settled, sizeof settled);
    }
}

static void end_if_confirmed(confirmations *self, announcement *each, aabb_list *ended) {
    if (each->state == SENT && each->awaited.length == 0) {
        end_announcement(self, each, ended);
    }
}

/* The tasks go on outside the lock, since each may be held back again. */
static void unlock_and_go_on(confirmations *self, aabb_list *ended) {
    bool has_notices = self->notices.length > 0;
    mutex_unlock(&self->lock);
    if (has_notices) {
        confirmations_wake(self);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(ended));) {
        announcement *each = announcement_of(link);
        set_hold_release(&each->hold);
        for (aabb_link *waiting; (waiting = aabb_list_pop_front(&each->tasks));) {
            confirmations_finish(self, task_of_link(waiting));
        }
        buffer_free(&each->awaited);
        aabb_free(each, sizeof *each);
    }
}

static uint64_t *awaited_ids(const announcement *each) {
    return (uint64_t *)(void *)each->awaited.bytes;
}

static void stop_awaiting(announcement *each, uint64_t daemon_id) {
    uint64_t *ids = awaited_ids(each);
    size_t count = each->awaited.length / sizeof *ids;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == daemon_id) {
            ids[i] = ids[count - 1];
            each->awaited.length -= sizeof *ids;
            return;
        }
    }
}

static void stop_awaiting_in_all(confirmations *self, uint64_t daemon_id, aabb_list *ended) {
    AABB_LIST_FOR_EACH (link, &self->announcements) {
        stop_awaiting(announcement_of(link), daemon_id);
        end_if_confirmed(self, announcement_of(link), ended);
    }
}

static void expel(confirmations *self, uint64_t daemon_id, aabb_list *ended) {
    log_line(LOG_WARN, "daemon %" PRIu64 " has not confirmed a write, and is no longer waited for",
             daemon_id);
    daemon_message notice = {.kind = MESSAGE_EXPEL, .to = daemon_id};
    append_unbudgeted(&self->notices, &notice, sizeof notice);
    stop_awaiting_in_all(self, daemon_id, ended);
}

/* NULL if none is late. The time for which this daemon was frozen counts against no other. */
static announcement *oldest_if_late(const confirmations *self) {
    aabb_link *oldest = aabb_list_first(&self->announcements);
    int64_t limit_ns = clock_steady_ns() - MAX_WAIT_NS;
    bool is_late = oldest && announcement_of(oldest)->began_ns < limit_ns &&
                   self->freshness->woke_ns < limit_ns;
    return is_late ? announcement_of(oldest) : NULL;
}

/* A late announcement that awaits nobody has not gone out, so this daemon is the one that is cut
 * off. */
void confirmations_tick(void *context) {
    confirmations *self = context;
    aabb_list ended = {0};
    mutex_lock(&self->lock);
    for (announcement *late; (late = oldest_if_late(self));) {
        if (late->awaited.length > 0) {
            expel(self, awaited_ids(late)[0], &ended);
        } else {
            end_announcement(self, late, &ended);
        }
    }
    unlock_and_go_on(self, &ended);
}

/* Messages */

void confirmations_take_messages(confirmations *self, buffer *notices, buffer *announcements) {
    eventfd_t ignored;
    eventfd_read(self->wake_fd, &ignored);
    mutex_lock(&self->lock);
    append_unbudgeted(notices, self->notices.bytes, self->notices.length);
    buffer_reset(&self->notices, SIZE_MAX);
    AABB_LIST_FOR_EACH (link, &self->announcements) {
        announcement *each = announcement_of(link);
        if (each->state == UNSENT) {
            each->state = BEING_SENT;
            append_unbudgeted(announcements, &each->message, sizeof each->message);
        }
    }
    mutex_unlock(&self->lock);
}

/* NULL if it has ended. */
static announcement *find(const confirmations *self, uint64_t serial) {
    assert(mutex_is_held(&self->lock));
    AABB_LIST_FOR_EACH (link, &self->announcements) {
        if (announcement_of(link)->message.serial == serial) {
            return announcement_of(link);
        }
    }
    return NULL;
}

void confirmations_note_receiver(void *context, const daemon_message *sent) {
    confirmations *self = context;
    mutex_lock(&self->lock);
    announcement *found = find(self, sent->serial);
    if (found) {
        append_unbudgeted(&found->awaited, &sent->to, sizeof sent->to);
        found->had_receivers = true;
    }
    mutex_unlock(&self->lock);
}

void confirmations_note_sent(confirmations *self) {
    aabb_list ended = {0};
    mutex_lock(&self->lock);
    AABB_LIST_FOR_EACH (link, &self->announcements) {
        announcement *each = announcement_of(link);
        if (each->state == BEING_SENT) {
            each->state = SENT;
            end_if_confirmed(self, each, &ended);
        }
    }
    unlock_and_go_on(self, &ended);
}

void confirmations_start_over(confirmations *self) {
    mutex_lock(&self->lock);
    AABB_LIST_FOR_EACH (link, &self->announcements) {
        announcement *each = announcement_of(link);
        each->state = UNSENT;
        each->awaited.length = 0;
        each->message.serial = ++self->last_serial; /* its revision may now be raised */
    }
    mutex_unlock(&self->lock);
    confirmations_wake(self);
}

void confirmations_receive(confirmations *self, const daemon_message *confirmation) {
    aabb_list ended = {0};
    mutex_lock(&self->lock);
    announcement *found = find(self, confirmation->serial);
    if (found) {
        stop_awaiting(found, confirmation->from);
        end_if_confirmed(self, found, &ended);
    }
    unlock_and_go_on(self, &ended);
}

void confirmations_note_departure(confirmations *self, uint64_t daemon_id) {
    aabb_list ended = {0};
    mutex_lock(&self->lock);
    stop_awaiting_in_all(self, daemon_id, &ended);
    unlock_and_go_on(self, &ended);
}
