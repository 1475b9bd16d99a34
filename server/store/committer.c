#include "server/store/committer.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread_role.h"

#include <semaphore.h>

#define IDLE_TIDY_NS NS_PER_SECOND
/* A transaction stops growing here, so that large writes do not keep small ones waiting. */
#define TRANSACTION_BYTES (2 * MIB)

struct committer {
    store *store;
    histogram *durations;
    background_thread *thread;
    aabb_list queue; /* under the thread's lock */
    bool failing;
};

static void take_batch(committer *self, aabb_list *batch) {
    uint64_t bytes = 0;
    for (aabb_link *link;
         bytes < TRANSACTION_BYTES && (link = aabb_list_pop_front(&self->queue));) {
        bytes += AABB_CONTAINER_OF(link, commit, link)->write.record.bytes.length;
        aabb_list_push_back(batch, link);
    }
}

static void complete(committer *self, commit *work, const problem *failure) {
    const store_write *write = &work->write;
    if (write->record.run != 0 && (failure || write->verb == STORE_NOTHING)) {
        self->store->methods->discard(self->store, write->record.run);
    }
    work->done(work, failure);
}

/* Fails the commits that are to be aborted, and chains the writes of the others. */
static store_write *gather_writes(committer *self, aabb_list *batch) {
    store_write *first = NULL;
    store_write **end = &first;
    AABB_LIST_FOR_EACH (link, batch) {
        commit *work = AABB_CONTAINER_OF(link, commit, link);
        if (work->abort_if && *work->abort_if) {
            problem failure;
            problem_set(&failure, PROBLEM_UNAVAILABLE, "the write before this one was not stored");
            aabb_list_remove(link);
            complete(self, work, &failure);
        } else if (work->write.verb != STORE_NOTHING) {
            *end = &work->write;
            end = &work->write.next;
        }
    }
    *end = NULL;
    return first;
}

/* Logs changes of state only, or a full disk would be answered with a flood of lines. */
static void note_health(committer *self, const problem *failure) {
    if (failure && !self->failing) {
        log_line(LOG_ERROR, "writes are failing: %s", failure->detail);
    } else if (!failure && self->failing) {
        log_line(LOG_INFO, "writes succeed again");
    }
    self->failing = failure != NULL;
}

static void commit_batch(committer *self, aabb_list *batch) {
    problem error;
    const problem *failure = NULL;
    const store_write *writes = gather_writes(self, batch);
    if (writes) {
        int64_t began_ns = clock_steady_ns();
        failure = self->store->methods->commit(self->store, writes, &error) ? NULL : &error;
        histogram_add(self->durations, clock_steady_ns() - began_ns);
        note_health(self, failure);
    }
    for (aabb_link *link; (link = aabb_list_pop_front(batch));) {
        complete(self, AABB_CONTAINER_OF(link, commit, link), failure);
    }
}

static void run(background_thread *thread, void *context) {
    committer *self = context;
    thread_role_set(THREAD_COMMITTER);
    budget_spend_on(BUDGET_RECLAIM);
    for (bool going = true, untidy = true; going;) {
        aabb_list batch = {0};
        background_thread_lock(thread);
        going = background_thread_wait(
            thread, untidy || !aabb_list_is_empty(&self->queue) ? 0 : IDLE_TIDY_NS);
        take_batch(self, &batch);
        background_thread_unlock(thread);

        commit_batch(self, &batch);

        untidy = self->store->methods->tidy(self->store, store_clock_ms());
    }
}

committer *committer_new(store *target, histogram *durations) {
    committer *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (committer){.store = target, .durations = durations};
    self->thread = background_thread_new(run, self, LOCK_COMMITTER);
    if (!self->thread) {
        committer_free(self);
        return NULL;
    }
    return self;
}

void committer_free(committer *self) {
    if (self) {
        background_thread_free(self->thread);
        assert(aabb_list_is_empty(&self->queue));
        aabb_free(self, sizeof *self);
    }
}

void committer_post(committer *self, commit *work) {
    background_thread_lock(self->thread);
    aabb_list_push_back(&self->queue, &work->link);
    background_thread_unlock(self->thread);
    background_thread_wake(self->thread);
}

typedef struct awaited_commit {
    commit commit;
    sem_t finished;
    problem *error;
    bool succeeded;
} awaited_commit;

static void on_awaited_done(commit *work, const problem *failure) {
    awaited_commit *awaited = AABB_CONTAINER_OF(work, awaited_commit, commit);
    awaited->succeeded = !failure;
    if (failure) {
        *awaited->error = *failure;
    }
    sem_post(&awaited->finished);
}

bool committer_write(committer *self, const store_write *write, problem *error) {
    assert(thread_may_wait());
    awaited_commit awaited = {
        .commit = {.write = *write, .done = on_awaited_done},
        .error = error,
    };
    sem_init(&awaited.finished, 0, 0);
    committer_post(self, &awaited.commit);
    while (sem_wait(&awaited.finished) != 0) {
    }
    sem_destroy(&awaited.finished);
    return awaited.succeeded;
}
