#include "server/engine/cluster/messenger.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/cluster/fetch.h"

#define RENEWAL_INTERVAL_NS NS_PER_SECOND
#define CUT_OFF_NS (3 * NS_PER_SECOND)
#define RETRY_NS (200 * NS_PER_MS)

struct messenger {
    cluster_path *path;
    confirmations *confirmations;
    handover_waits *waits;
    poller *poller;

    background_thread *thread;
    atomic_bool is_stopping;
    _Atomic int64_t renewed_ns;

    /* The thread's, while it runs. */
    shared_session *session;       /* NULL while it has none */
    buffer notices, announcements; /* arrays of daemon_message, to be sent */
};

static bool is_behind(const hosted_set *set, const daemon_message *news) {
    return !hosted_set_exists(set) || set->id != news->set_id || set->revision < news->revision;
}

static void on_news_of_set(const messenger *self, hosted_set *set, const daemon_message *news) {
    if (news->kind == MESSAGE_SETTLE) {
        if (hosted_set_exists(set) && set->id == news->set_id) {
            hosted_set_raise_confirmed(set, news->revision);
        }
    } else if (is_behind(set, news)) {
        freshness_mark_stale(self->path->writes, set);
        handover_waits_wake(self->waits, set);
    }
}

static void on_news(const messenger *self, const daemon_message *news) {
    aabb_text name = set_name_text(&news->name);
    set_hold hold;
    if (registry_peek(self->path->writes->sets, name, &hold)) {
        on_news_of_set(self, hold.set, news);
        set_hold_release(&hold);
    } else if (news->kind == MESSAGE_LOOK && news->to != 0) {
        fetch_pass_on(self->path, name);
    }
}

static void doubt_copies(const messenger *self) {
    freshness_doubt_copies(&self->path->freshness);
    poller_compare_all(self->poller);
}

static void on_message(void *context, const daemon_message *message) {
    messenger *self = context;
    if (message->kind == MESSAGE_CONFIRM) {
        confirmations_receive(self->confirmations, message);
    } else if (message->kind == MESSAGE_LEAVE) {
        confirmations_note_departure(self->confirmations, message->from);
    } else if (message->kind == MESSAGE_EXPEL) {
        log_line(LOG_WARN, "this daemon was too slow to confirm a write, and is catching up");
        doubt_copies(self);
    } else {
        on_news(self, message);
    }
    if (message->kind == MESSAGE_ANNOUNCE) {
        daemon_message reply = {
            .kind = MESSAGE_CONFIRM, .to = message->from, .serial = message->serial};
        buffer_append(&self->notices, (aabb_text){(const char *)&reply, sizeof reply});
    }
}

static const daemon_message *messages_in(const buffer *array) {
    return (const daemon_message *)(const void *)array->bytes;
}

static size_t count_of(const buffer *array) {
    return array->length / sizeof(daemon_message);
}

static bool announce(const messenger *self) {
    const buffer *all = &self->announcements;
    if (!daemons_announce(self->session, messages_in(all), count_of(all),
                          confirmations_note_receiver, self->confirmations)) {
        return false;
    }
    confirmations_note_sent(self->confirmations);
    return true;
}

static bool send_messages(messenger *self) {
    buffer *notices = &self->notices, *announcements = &self->announcements;
    confirmations_take_messages(self->confirmations, notices, announcements);
    bool sent = !notices->failed && !announcements->failed &&
                (notices->length == 0 ||
                 daemons_send(self->session, messages_in(notices), count_of(notices))) &&
                (announcements->length == 0 || announce(self));
    buffer_reset(notices, 64 * KIB);
    buffer_reset(announcements, 64 * KIB);
    return sent;
}

static bool renew_lease(messenger *self, bool is_first, problem *error) {
    bool had_lease = false;
    if (!daemons_renew_lease(self->session, is_first, &had_lease, error)) {
        return false;
    }
    self->renewed_ns = clock_steady_ns();
    freshness_note_contact(&self->path->freshness, true);
    if (!had_lease && !is_first) {
        log_line(LOG_WARN, "this daemon's lease had lapsed, so others may have taken its sets");
        freshness_doubt_holding(&self->path->freshness);
        doubt_copies(self);
    }
    return true;
}

static void disconnect(messenger *self) {
    freshness_note_contact(&self->path->freshness, false);
    daemons_unsubscribe(self->session);
    self->session = NULL;
}

static bool connect_and_renew(messenger *self, bool is_first, problem *error) {
    self->session = daemons_subscribe(self->path->store, error);
    if (self->session && !renew_lease(self, is_first, error)) {
        disconnect(self);
    }
    return self->session != NULL;
}

static bool listen_for(messenger *self, int64_t max_ns) {
    int timeout_ms = max_ns > 0 ? (int)(max_ns / NS_PER_MS) + 1 : 0;
    return daemons_listen(self->session, confirmations_wake_fd(self->confirmations), timeout_ms,
                          on_message, self);
}

/* Returns false once the session is lost. */
static bool take_turn(messenger *self) {
    problem ignored; /* the store logs that it cannot be reached */
    int64_t due_ns = self->renewed_ns + RENEWAL_INTERVAL_NS;
    return listen_for(self, due_ns - clock_steady_ns()) && send_messages(self) &&
           (clock_steady_ns() < due_ns || renew_lease(self, false, &ignored));
}

static void reconnect(messenger *self, background_thread *thread) {
    problem ignored;
    if (connect_and_renew(self, false, &ignored)) {
        poller_compare_all(self->poller);
    } else {
        background_thread_sleep(thread, RETRY_NS);
    }
}

static void run(background_thread *thread, void *context) {
    messenger *self = context;
    budget_spend_on(BUDGET_UNLIMITED); /* messages are bounded by the requests in hand */
    while (!self->is_stopping) {
        if (!self->session) {
            reconnect(self, thread);
        } else if (!take_turn(self)) {
            disconnect(self);
            confirmations_start_over(self->confirmations);
        }
    }
}

messenger *messenger_new(cluster_path *path, confirmations *answers, handover_waits *waits,
                         poller *chores, problem *error) {
    messenger *self = aabb_alloc(sizeof *self);
    if (!self) {
        problem_no_memory(error);
        return NULL;
    }
    *self = (messenger){.path = path, .confirmations = answers, .waits = waits, .poller = chores};
    if (connect_and_renew(self, true, error)) {
        self->thread = background_thread_new(run, self, LOCK_SLEEP);
        if (self->thread) {
            return self;
        }
        problem_no_memory(error);
    }
    messenger_free(self);
    return NULL;
}

void messenger_stop(messenger *self) {
    if (self) {
        self->is_stopping = true;
        confirmations_wake(self->confirmations);
        background_thread_free(self->thread);
    }
}

void messenger_leave(messenger *self, bool releases_sets) {
    if (!self) {
        return;
    }
    problem error;
    self->session = self->session ? self->session : daemons_subscribe(self->path->store, &error);
    if (!self->session || !daemons_leave(self->session, releases_sets, &error)) {
        log_line(LOG_WARN, "cannot end this daemon's lease: %s", error.detail);
    }
}

void messenger_free(messenger *self) {
    if (!self) {
        return;
    }
    if (self->session) {
        disconnect(self);
    }
    buffer_free(&self->notices);
    buffer_free(&self->announcements);
    aabb_free(self, sizeof *self);
}

void messenger_tick(void *context) {
    const messenger *self = context;
    self->path->stats->is_cut_off =
        clock_steady_ns() - self->renewed_ns > CUT_OFF_NS || shared_is_too_new(self->path->store);
}
