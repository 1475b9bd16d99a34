#include "server/http/doubtful_writes.h"

#include "proto/run/op.h"
#include "server/base/mutex.h"
#include "server/engine/task/workers.h"

#include <stdatomic.h>

static mutex lock = {.native = PTHREAD_MUTEX_INITIALIZER, .rank = LOCK_DOUBTFUL_WRITES};
static aabb_list listed;
static uint64_t last_ticket;
/* Spares an ordinary request the mutex. */
static atomic_size_t listed_count;

static void take_ticket(write_order *own) {
    assert(mutex_is_held(&lock));
    if (own->ticket == 0) {
        own->ticket = ++last_ticket;
    }
}

void doubtful_writes_note(write_order *own, const route *asked) {
    bool is_doubtful = asked && route_may_write(asked->kind, asked->op);
    if (!is_doubtful && !own->is_doubtful) {
        return;
    }
    mutex_lock(&lock);
    aabb_list_remove(&own->link);
    if (is_doubtful) {
        take_ticket(own);
        own->set = job_owner_of(route_set(asked));
        aabb_list_push_back(&listed, &own->link);
    } else {
        own->ticket = 0;
    }
    listed_count += (size_t)is_doubtful - own->is_doubtful;
    own->is_doubtful = is_doubtful;
    mutex_unlock(&lock);
}

static bool has_earlier(write_order *own, uint64_t set) {
    bool found = false;
    mutex_lock(&lock);
    take_ticket(own);
    AABB_LIST_FOR_EACH (link, &listed) {
        const write_order *each = AABB_CONTAINER_OF(link, write_order, link);
        found |= each->set == set && each->ticket < own->ticket;
    }
    mutex_unlock(&lock);
    return found;
}

bool doubtful_writes_precede(write_order *own, const route *asked) {
    if (own->is_doubtful) {
        return false;
    }
    bool must_wait = listed_count > 0 && route_may_write(asked->kind, asked->op) &&
                     has_earlier(own, job_owner_of(route_set(asked)));
    own->ticket = must_wait ? own->ticket : 0;
    return must_wait;
}
