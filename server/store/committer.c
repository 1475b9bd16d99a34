#include "server/store/committer.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread_role.h"

#include <inttypes.h>
#include <semaphore.h>

#define IDLE_TIDY_NS NS_PER_SECOND
/* A transaction stops growing here, so that large writes do not keep small ones waiting. */
#define TRANSACTION_BYTES (2 * MIB)
/* It also stops here, since a shared store takes a lock for each set, and has room for only a few
 * thousand. */
#define TRANSACTION_WRITES 1024
/* A batch that took this long to fail is not tried again in halves: the store itself is away. */
#define SLOW_FAILURE_NS NS_PER_SECOND
/* Each kind of failure is logged at most this often. */
#define LOG_INTERVAL_NS (60 * NS_PER_SECOND)

struct committer {
    store *store;
    histogram *durations;
    background_thread *thread;
    aabb_list queue;         /* under the thread's lock */
    bool has_logged_failure; /* and no success since */
    int64_t quiet_until_ns[PROBLEM_KIND_COUNT];
    uint64_t unlogged_failures;
};

static void take_batch(committer *self, aabb_list *batch) {
    uint64_t bytes = 0;
    size_t count = 0;
    for (aabb_link *link; bytes < TRANSACTION_BYTES && count++ < TRANSACTION_WRITES &&
                          (link = aabb_list_pop_front(&self->queue));) {
        const store_write *write = &AABB_CONTAINER_OF(link, commit, link)->write;
        bytes += write->record.bytes.length + (write->reply ? write->reply->body.length : 0);
        aabb_list_push_back(batch, link);
    }
}

static void complete(committer *self, commit *work, const problem *failure) {
    const store_write *write = &work->write;
    const store_receipt *receipt = write->shared.receipt;
    bool is_left_out =
        failure || write->verb == STORE_NOTHING || (receipt && receipt->has_conflict);
    if (write->record.run != 0 && is_left_out) {
        self->store->methods->discard(self->store, write->record.run);
    }
    work->done(work, failure);
}

static bool is_aborted(const commit *work) {
    return work->abort_if && *work->abort_if;
}

/* Fails a commit that rests on one that failed. If that was for `cause`, one that grows a set would
 * have fared no better. `cause` may be NULL. */
static void abort_commit(committer *self, commit *work, const problem *cause) {
    problem failure;
    problem_set(&failure, PROBLEM_UNAVAILABLE, "the write before this one was not stored");
    complete(self, work, cause && !work->write.only_deletes ? cause : &failure);
}

static void fail_aborted(committer *self, aabb_list *batch, const problem *cause) {
    AABB_LIST_FOR_EACH (link, batch) {
        commit *work = AABB_CONTAINER_OF(link, commit, link);
        if (is_aborted(work)) {
            aabb_list_remove(link);
            abort_commit(self, work, cause);
        }
    }
}

/* A commit that writes nothing has no receipt to tell it of a conflict in its own transaction. */
static void complete_all(committer *self, aabb_list *taken, const problem *failure) {
    for (aabb_link *link; (link = aabb_list_pop_front(taken));) {
        commit *work = AABB_CONTAINER_OF(link, commit, link);
        if (!failure && work->write.verb == STORE_NOTHING && is_aborted(work)) {
            abort_commit(self, work, NULL);
        } else {
            complete(self, work, failure);
        }
    }
}

/* Returns how many there are. */
static size_t chain_writes(aabb_list *batch, store_write **first) {
    size_t count = 0;
    store_write **end = first;
    AABB_LIST_FOR_EACH (link, batch) {
        store_write *write = &AABB_CONTAINER_OF(link, commit, link)->write;
        if (write->verb != STORE_NOTHING) {
            *end = write;
            end = &write->next;
            count++;
        }
    }
    *end = NULL;
    return count;
}

/* On a nearly full disk failures and successes alternate, so logging each change would be a flood.
 */
static void note_health(committer *self, const problem *failure) {
    if (!failure) {
        if (self->has_logged_failure) {
            log_line(LOG_INFO, "writes succeed again");
        }
        self->has_logged_failure = false;
        return;
    }
    int64_t now_ns = clock_steady_ns();
    if (now_ns < self->quiet_until_ns[failure->kind]) {
        self->unlogged_failures++;
        return;
    }
    if (self->unlogged_failures == 0) {
        log_line(LOG_ERROR, "writes are failing: %s", failure->detail);
    } else {
        log_line(LOG_ERROR,
                 "writes are failing: %s; %" PRIu64 " more failed since the last such line",
                 failure->detail, self->unlogged_failures);
    }
    self->quiet_until_ns[failure->kind] = now_ns + LOG_INTERVAL_NS;
    self->unlogged_failures = 0;
    self->has_logged_failure = true;
}

/* Whether nothing was applied, and one of the writes may be to blame. */
static bool is_worth_halving(const problem *failure, int64_t took_ns) {
    return failure->kind == PROBLEM_STORAGE_FULL ||
           (failure->kind != PROBLEM_OUTCOME_UNKNOWN && took_ns < SLOW_FAILURE_NS);
}

/* Moves commits from the front of `from` until `to` has that many writes, or all. */
static void move_writes(aabb_list *to, aabb_list *from, size_t count) {
    for (aabb_link *link; count > 0 && (link = aabb_list_pop_front(from));) {
        count -= AABB_CONTAINER_OF(link, commit, link)->write.verb != STORE_NOTHING;
        aabb_list_push_back(to, link);
    }
}

/* A transaction that is refused is tried again with the first half of its writes, and so on, until
 * the write that is refused stands alone. Then the rest go on, so the order is kept. */
static void commit_batch(committer *self, aabb_list *batch) {
    fail_aborted(self, batch, NULL);
    for (size_t most = SIZE_MAX; !aabb_list_is_empty(batch);) {
        aabb_list taken = {0};
        store_write *writes;
        move_writes(&taken, batch, most);
        size_t count = chain_writes(&taken, &writes);
        problem error;
        const problem *failure = NULL;
        if (count > 0) {
            int64_t began_ns = clock_steady_ns();
            failure = self->store->methods->commit(self->store, writes, &error) ? NULL : &error;
            int64_t took_ns = clock_steady_ns() - began_ns;
            histogram_add(self->durations, took_ns);
            if (failure && count > 1 && is_worth_halving(failure, took_ns)) {
                aabb_list_move_all(&taken, batch);
                aabb_list_move_all(batch, &taken);
                most = count / 2;
                continue;
            }
            note_health(self, failure);
        }
        complete_all(self, &taken, failure);
        fail_aborted(self, batch,
                     failure && failure->kind == PROBLEM_STORAGE_FULL ? failure : NULL);
        most = SIZE_MAX;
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

        untidy = self->store->methods->tidy(self->store);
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
