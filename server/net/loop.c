#include "server/net/loop.h"

#include "core/memory/memory.h"
#include "server/base/thread_role.h"
#include "server/http/reply.h"
#include "server/net/admission.h"
#include "server/net/cheap_requests.h"
#include "server/net/connection.h"
#include "server/net/serving.h"
#include "server/net/sweep.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
    SERVING_SWEEP_MS = 250,
    STOPPING_SWEEP_MS = 5,
};

struct loop {
    connection_group group;
    uv_timer_t sweeper;
    /* An eventfd. With uv_async_t, a loop that preempts the thread that wakes it spins until that
     * runs again, which on one core happens each time. */
    int wakeup;
    uv_poll_t wakeup_poll;
    uv_thread_t thread;
    _Atomic loop_phase phase;
    atomic_bool quiet, ended;

    /* The inbox. */
    mutex lock;
    buffer accepted;
    exchange *finished;
    bool is_woken; /* `wakeup` has been written, or is about to be */
};

static void close_handles(loop *self) {
    uv_close((uv_handle_t *)&self->wakeup_poll, NULL);
    uv_close((uv_handle_t *)&self->sweeper, NULL);
    cheap_requests_stop(&self->group);
    serving_stop(&self->group);
}

static void open_accepted(loop *self) {
    mutex_lock(&self->lock);
    buffer accepted = self->accepted;
    self->accepted = (buffer){0};
    mutex_unlock(&self->lock);
    for (size_t at = 0; at < accepted.length; at += sizeof(accepted_socket)) {
        accepted_socket next;
        memcpy(&next, accepted.bytes + at, sizeof next);
        admission_open(&self->group, &next);
    }
    buffer_free(&accepted);
}

static void on_sweep(uv_timer_t *timer);

/* A sweep of thousands can outlast its period, and must leave the loop as long to serve them. */
static void schedule_sweep(uv_timer_t *timer, uint64_t last_began_ms) {
    uv_update_time(timer->loop);
    uint64_t took_ms = uv_now(timer->loop) - last_began_ms;
    uint64_t period_ms = uv_timer_get_repeat(timer);
    uv_timer_start(timer, on_sweep, took_ms > period_ms ? took_ms : period_ms, period_ms);
}

static void on_sweep(uv_timer_t *timer) {
    uint64_t began_ms = uv_now(timer->loop);
    loop *self = AABB_CONTAINER_OF(timer, loop, sweeper);
    loop_phase phase = self->phase;
    open_accepted(self);
    sweep_rule rule = phase == PHASE_ABORTING  ? SWEEP_ALL
                      : phase == PHASE_CLOSING ? SWEEP_IDLE
                                               : SWEEP_OVERDUE;
    self->quiet = sweep_connections(&self->group, rule) == 0 && self->group.state.draining;
    if (phase >= PHASE_CLOSING && aabb_list_is_empty(&self->group.all)) {
        close_handles(self);
        return;
    }
    schedule_sweep(timer, began_ms);
}

/* `finished` is a stack. Reversing it brings a connection's exchanges back oldest first. */
static exchange *take_finished(loop *self) {
    mutex_lock(&self->lock);
    exchange *newest_first = self->finished;
    self->finished = NULL;
    self->is_woken = false;
    mutex_unlock(&self->lock);
    exchange *oldest_first = NULL;
    while (newest_first) {
        exchange *moved = newest_first;
        newest_first = moved->next;
        moved->next = oldest_first;
        oldest_first = moved;
    }
    return oldest_first;
}

static void on_wakeup(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    loop *self = AABB_CONTAINER_OF(poll, loop, wakeup_poll);
    if (eventfd_read(self->wakeup, &(eventfd_t){0}) != 0) {
        return;
    }
    exchange *finished = take_finished(self);
    if (self->phase != PHASE_SERVING && !self->group.state.draining) {
        self->group.state.draining = true;
        uv_timer_start(&self->sweeper, on_sweep, 0, STOPPING_SWEEP_MS);
    }
    open_accepted(self);
    for (exchange *next, *each = finished; each; each = next) {
        next = each->next;
        exchange_take_back(each);
        /* Neighbours of one connection share a write to its socket. */
        if (!next || next->owner != each->owner) {
            serving_resume(each->owner);
        }
    }
}

/* It writes after unlocking, so that the loop does not wake only to wait for the lock. The loop
 * cannot end meanwhile, since it takes back no exchange until it has read what is written here. */
static void unlock_and_wake(loop *self) {
    assert(mutex_is_held(&self->lock));
    bool was_woken = self->is_woken;
    self->is_woken = true;
    mutex_unlock(&self->lock);
    if (!was_woken) {
        eventfd_write(self->wakeup, 1);
    }
}

static void post(loop_state *state, exchange *finished) {
    loop *self = AABB_CONTAINER_OF(state, loop, group.state);
    mutex_lock(&self->lock);
    finished->next = self->finished;
    self->finished = finished;
    unlock_and_wake(self);
}

/* The acceptor bounds the number of sockets. */
bool loop_adopt(loop *self, const accepted_socket *added) {
    mutex_lock(&self->lock);
    size_t before = self->accepted.length;
    budget_purpose purpose = budget_spend_on(BUDGET_UNLIMITED);
    buffer_append(&self->accepted, (aabb_text){(const char *)added, sizeof *added});
    budget_spend_on(purpose);
    bool adopted = self->accepted.length > before;
    unlock_and_wake(self);
    return adopted;
}

void loop_enter_phase(loop *self, loop_phase phase) {
    mutex_lock(&self->lock);
    self->phase = phase;
    unlock_and_wake(self);
}

bool loop_is_quiet(const loop *self) {
    return self->quiet;
}

bool loop_has_ended(const loop *self) {
    return self->ended;
}

static void run(void *argument) {
    loop *self = argument;
    thread_role before = thread_role_set(THREAD_LOOP);
    uv_run(&self->group.uv, UV_RUN_DEFAULT);
    uv_loop_close(&self->group.uv);
    thread_role_set(before);
    self->ended = true;
}

static bool start(loop *self) {
    uv_loop_t *uv = &self->group.uv;
    if (uv_loop_init(uv) != 0) {
        return false;
    }
    if (uv_poll_init(uv, &self->wakeup_poll, self->wakeup) != 0) {
        uv_loop_close(uv);
        return false;
    }
    if (!serving_start(&self->group)) {
        uv_close((uv_handle_t *)&self->wakeup_poll, NULL);
        run(self);
        return false;
    }
    cheap_requests_start(&self->group);
    uv_poll_start(&self->wakeup_poll, UV_READABLE, on_wakeup);
    uv_timer_init(uv, &self->sweeper);
    uv_timer_start(&self->sweeper, on_sweep, SERVING_SWEEP_MS, SERVING_SWEEP_MS);
    if (uv_thread_create(&self->thread, run, self) != 0) {
        close_handles(self);
        run(self);
        return false;
    }
    return true;
}

static void release(loop *self) {
    exchange_free_spares(&self->group.state);
    engine_thread_free(self->group.state.engine);
    buffer_free(&self->group.output);
    if (self->wakeup >= 0) {
        close(self->wakeup);
    }
    mutex_destroy(&self->lock);
    aabb_free(self, sizeof *self);
}

loop *loop_new(server_state *shared, size_t index) {
    loop *self = aabb_alloc_zeroed(sizeof *self);
    if (!self) {
        return NULL;
    }
    connection_group *group = &self->group;
    mutex_init(&self->lock, LOCK_LOOP_INBOX);
    self->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    group->server = shared;
    group->state = (loop_state){
        .engine = engine_thread_for_loop(shared->engine, index),
        .settings = shared->engine_settings,
        .access = shared->access,
        .metrics = shared->metrics,
        .readiness = &shared->readiness,
        .index = index,
        .post = post,
        .describe_peer = connection_describe_peer,
    };
    /* Room for the most that one time slice writes, so that a reply never fails for want of it. */
    bool has_output = buffer_room(&group->output, (size_t)3 * REPLY_PIECE_BYTES) != NULL;
    if (!group->state.engine || !has_output || self->wakeup < 0 || !start(self)) {
        release(self);
        return NULL;
    }
    return self;
}

void loop_free(loop *self) {
    loop_enter_phase(self, PHASE_ABORTING);
    uv_thread_join(&self->thread);
    release(self);
}
