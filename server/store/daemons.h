/* The daemons that share a store: the lease of each, and the messages that they pass through the
 * database. All of it goes over one session, which one thread uses at a time.
 *
 * A call that returns false has lost the session, which can then only be unsubscribed. */
#ifndef SERVER_STORE_DAEMONS_H
#define SERVER_STORE_DAEMONS_H

#include "server/store/shared.h"

typedef enum message_kind {
    /* A set has reached that revision, or has changed in another way if `set_id` is 0. */
    MESSAGE_ANNOUNCE,
    /* The reply, with the same serial: the sender will answer from nothing earlier. */
    MESSAGE_CONFIRM,
    /* Every daemon with a copy has confirmed that revision. */
    MESSAGE_SETTLE,
    /* The receiver did not confirm in time, and its copies are off the record. */
    MESSAGE_EXPEL,
    /* To a daemon that has a set: another has written it, asked for it or taken it. To all: it has
     * a new holder, or none. */
    MESSAGE_LOOK,
    /* To all: the sender has stopped, and will confirm nothing more. */
    MESSAGE_LEAVE,
    MESSAGE_KIND_COUNT,
} message_kind;

/* What a kind does not use is zero. */
typedef struct daemon_message {
    message_kind kind;
    uint64_t to; /* 0 for all */
    uint64_t from;
    uint64_t serial;
    uint64_t set_id, revision;
    set_name name;
} daemon_message;

/* NULL, with the problem. */
shared_session *daemons_subscribe(store *base, problem *error);
void daemons_unsubscribe(shared_session *session);

/* Gives this daemon a lease, or renews it, and ends those that have lapsed. If the database has
 * been away, all start afresh instead. `had_lease` says whether it still had one, and `is_first` is
 * for the call at start-up. Also sets the store's clock. */
bool daemons_renew_lease(shared_session *session, bool is_first, bool *had_lease, problem *error);
/* Ends this daemon's lease, takes its copies off the record, and sends MESSAGE_LEAVE. With
 * `releases_sets`, which is only right once it has no set that is not durable in memory, it also
 * ceases to hold any. */
bool daemons_leave(shared_session *session, bool releases_sets, problem *error);

typedef void message_visitor(void *context, const daemon_message *message);

/* Waits that long at most, or until `wake_fd` can be read. Then it visits, in the order that they
 * were sent, the messages that other daemons have sent to this one or to all. */
bool daemons_listen(shared_session *session, int wake_fd, int timeout_ms, message_visitor *visit,
                    void *context);
/* Sends them, from this daemon. An expulsion also takes effect. */
bool daemons_send(shared_session *session, const daemon_message *messages, size_t count);
/* Sends each announcement to every other daemon that has a copy under its name. It visits what it
 * has sent, of which only `to` and `serial` are filled. */
bool daemons_announce(shared_session *session, const daemon_message *messages, size_t count,
                      message_visitor *visit, void *context);

#endif
