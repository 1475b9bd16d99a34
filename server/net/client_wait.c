#include "server/net/client_wait.h"

#include "server/base/log.h"
#include "server/net/connection.h"
#include "server/net/socket.h"

#include <inttypes.h>

enum {
    /* A client that passes less than this in so long has stalled, even if it drips. */
    PROGRESS_BYTES = 16 * 1024,
    PROGRESS_MS = 1000,
    /* Ordinary replies fill a socket now and then. Closing their connections would gain little. */
    LARGE_REPLY_BYTES = 1024 * 1024,
    WARNING_PAUSE_MS = 10000,
};

static void dismiss_for_memory(connection *self) {
    connection_group *group = self->group;
    bool warns = connection_now_ms(self) >= group->next_warning_ms;
    if (warns) {
        group->next_warning_ms = connection_now_ms(self) + WARNING_PAUSE_MS;
    }
    log_line(warns ? LOG_WARN : LOG_DEBUG,
             "closing the connection of %s, which holds %" PRIu64 " bytes and waits for its client",
             self->peer.text, self->wait.account.bytes);
    problem reason;
    problem_set(&reason, PROBLEM_OUT_OF_MEMORY, "the body stalled, and its memory was needed");
    connection_dismiss(self, &reason);
}

void client_wait_on_closer(uv_async_t *closer) {
    connection_group *group = AABB_CONTAINER_OF(closer, connection_group, closer);
    AABB_LIST_FOR_EACH (link, &group->all) {
        connection *each = AABB_CONTAINER_OF(link, connection, link);
        if (each->wait.account.must_close && each->state < CONNECTION_CLOSING) {
            dismiss_for_memory(each);
        }
    }
}

static void wake_closer(client_account *account) {
    uv_async_send(&AABB_CONTAINER_OF(account, connection, wait.account)->group->closer);
}

/* The socket can hold megabytes, so what it has accepted says little of a slow client. A Unix
 * socket counts its overhead among the unacknowledged bytes, so the difference may be negative. */
static void note_progress(connection *self) {
    client_wait *wait = &self->wait;
    uint64_t now_ms = connection_now_ms(self);
    int64_t passed_bytes = (int64_t)(self->passed_bytes + self->departure.early_bytes) -
                           (int64_t)socket_unacknowledged_bytes(self->socket);
    if (wait->has_begun && passed_bytes != wait->passed_bytes && connection_has_unsent(self)) {
        self->moved_ms = now_ms;
    }
    wait->passed_bytes = passed_bytes;
    if (!wait->has_begun || passed_bytes >= wait->mark_bytes + PROGRESS_BYTES) {
        wait->pace = wait->has_begun ? PACE_MOVING : PACE_UNKNOWN;
        wait->has_begun = true;
        wait->mark_bytes = passed_bytes;
        wait->mark_ms = now_ms;
    } else if (now_ms - wait->mark_ms >= PROGRESS_MS) {
        wait->pace = PACE_STALLED;
    }
}

/* An upload that moves is a write under way, which is refused like any other if it does not fit. */
static uint64_t chargeable_bytes(const connection *self) {
    uint64_t bytes = http_connection_held_bytes(&self->http) + self->unread.bytes.capacity +
                     self->unsent.bytes.capacity;
    bool is_upload = http_connection_waits_for(&self->http) == WAIT_BODY;
    bool counts = self->wait.pace == PACE_STALLED || (!is_upload && bytes >= LARGE_REPLY_BYTES);
    return counts ? bytes : 0;
}

void client_wait_init(connection *self) {
    self->wait.account.wake = wake_closer;
}

void client_wait_update(connection *self) {
    client_wait *wait = &self->wait;
    if (connection_has_unsent(self) || http_connection_waits_on_client(&self->http)) {
        note_progress(self);
        client_memory_charge(&wait->account, chargeable_bytes(self), wait->pace);
    } else {
        wait->has_begun = false;
        client_memory_charge(&wait->account, 0, PACE_MOVING);
    }
}
