/* Messages are notifications on one channel. They never go out with a write's commit, since
 * PostgreSQL lets only one transaction that notifies commit at a time. */
#include "proto/base/decimal.h"
#include "server/store/daemons.h"
#include "server/store/postgres/array.h"
#include "server/store/postgres/internal.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>

enum {
    /* The session is the daemon's only sign of life, so a silent one is soon replaced. */
    WAIT_MS = 3000,
    MAX_MESSAGE_BYTES = 128 + LIMIT_SET_NAME_BYTES,
};

static const char *const kind_names[MESSAGE_KIND_COUNT] = {
    [MESSAGE_ANNOUNCE] = "announce", [MESSAGE_CONFIRM] = "confirm", [MESSAGE_SETTLE] = "settle",
    [MESSAGE_EXPEL] = "expel",       [MESSAGE_LOOK] = "look",       [MESSAGE_LEAVE] = "leave",
};

shared_session *daemons_subscribe(store *base, problem *error) {
    shared_session *session = pool_take(postgres_pool_of(base), POOL_RESERVED, error);
    if (!session) {
        return NULL;
    }
    session->db.wait_ms = WAIT_MS;
    pg_queue(&session->db, "LISTEN " POSTGRES_CHANNEL, NULL);
    pg_flush(&session->db);
    pg_finish(&session->db);
    if (pg_failed(&session->db)) {
        pool_give_back(session, error);
        return NULL;
    }
    return session;
}

/* No one else could use a connection that listens, so it is closed. */
void daemons_unsubscribe(shared_session *session) {
    problem ignored;
    if (!pg_failed(&session->db)) {
        session->db.refused = true;
        session->db.failure.kind = PROBLEM_UNAVAILABLE;
    }
    pool_give_back(session, &ignored);
}

static aabb_text take_word(const char **rest) {
    aabb_text word = {*rest, strcspn(*rest, " ")};
    *rest += word.length + (word.bytes[word.length] == ' ');
    return word;
}

static bool parse(const char *rest, daemon_message *message) {
    aabb_text kind = take_word(&rest);
    while (message->kind < MESSAGE_KIND_COUNT &&
           !aabb_text_equals(kind, aabb_text_of(kind_names[message->kind]))) {
        message->kind++;
    }
    uint64_t *const numbers[] = {&message->to, &message->from, &message->serial, &message->set_id,
                                 &message->revision};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (!decimal_parse(take_word(&rest), numbers[i])) {
            return false;
        }
    }
    aabb_text name = aabb_text_of(rest);
    if (name.length > LIMIT_SET_NAME_BYTES) {
        return false;
    }
    message->name = set_name_of(name);
    return message->kind < MESSAGE_KIND_COUNT;
}

/* Returns whether there were any, for whichever daemon. */
static bool visit_arrived(shared_session *session, message_visitor *visit, void *context) {
    uint64_t own_id = postgres_owner_of(session)->daemon_id;
    bool any = false;
    for (PGnotify *arrived; (arrived = PQnotifies(session->db.connection)); PQfreemem(arrived)) {
        daemon_message message = {0};
        if (parse(arrived->extra, &message) && message.from != own_id &&
            (message.to == own_id || message.to == 0)) {
            visit(context, &message);
        }
        any = true;
    }
    return any;
}

/* Messages also arrive with the results of statements, and those need no wait. */
bool daemons_listen(shared_session *session, int wake_fd, int timeout_ms, message_visitor *visit,
                    void *context) {
    pg *db = &session->db;
    if (pg_listen(db, 0) && !visit_arrived(session, visit, context)) {
        struct pollfd watched[] = {{.fd = PQsocket(db->connection), .events = POLLIN},
                                   {.fd = wake_fd, .events = POLLIN}};
        poll(watched, 2, timeout_ms);
        pg_listen(db, 0);
        visit_arrived(session, visit, context);
    }
    return !pg_failed(db);
}

static void add_text(pg_array *texts, const daemon_message *message, uint64_t from) {
    char text[MAX_MESSAGE_BYTES];
    snprintf(text, sizeof text,
             "%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %.*s",
             kind_names[message->kind], message->to, from, message->serial, message->set_id,
             message->revision, TEXT_ARGS(message->name));
    pg_array_add_bytes(texts, aabb_text_of(text));
}

bool daemons_send(shared_session *session, const daemon_message *messages, size_t count) {
    pg *db = &session->db;
    pg_array texts = {0};
    for (size_t i = 0; i < count; i++) {
        add_text(&texts, &messages[i], postgres_owner_of(session)->daemon_id);
        if (messages[i].kind == MESSAGE_EXPEL) {
            postgres_begin(db);
            pg_queue(db, POSTGRES_DELETE_COPIES("daemon_id = $1"),
                     PG_VALUES(PG_NUMBER(messages[i].to)));
        }
    }
    pg_queue(db, "SELECT count(pg_notify('" POSTGRES_CHANNEL "', sent)) FROM unnest($1) AS sent",
             PG_VALUES(pg_array_value(&texts, PG_TEXT_TYPE, db)));
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    pg_finish(db);
    pg_array_free(&texts);
    return !pg_failed(db);
}

#define NOTIFY_ANNOUNCE                                                                            \
    POSTGRES_NOTIFY("announce", "daemon_id, $1, serial, set_id, revision", "name")

static const char announce[] =
    "SELECT daemon_id, serial, " NOTIFY_ANNOUNCE
    " FROM unnest($2, $3, $4, $5) AS news (serial, set_id, revision, name), LATERAL"
    "  (SELECT DISTINCT daemon_id FROM aabbd.copies"
    "   WHERE copies.name = news.name AND daemon_id <> $1) AS others";

static void queue_announcements(shared_session *session, const daemon_message *messages,
                                size_t count) {
    pg *db = &session->db;
    pg_array serials = {0}, set_ids = {0}, revisions = {0}, names = {0};
    for (size_t i = 0; i < count; i++) {
        pg_array_add_number(&serials, messages[i].serial);
        pg_array_add_number(&set_ids, messages[i].set_id);
        pg_array_add_number(&revisions, messages[i].revision);
        pg_array_add_bytes(&names, set_name_text(&messages[i].name));
    }
    pg_queue(db, announce,
             PG_VALUES(postgres_own_id(session), pg_array_value(&serials, PG_BIGINT_TYPE, db),
                       pg_array_value(&set_ids, PG_BIGINT_TYPE, db),
                       pg_array_value(&revisions, PG_BIGINT_TYPE, db),
                       pg_array_value(&names, PG_TEXT_TYPE, db)));
    pg_array_free(&serials);
    pg_array_free(&set_ids);
    pg_array_free(&revisions);
    pg_array_free(&names);
}

bool daemons_announce(shared_session *session, const daemon_message *messages, size_t count,
                      message_visitor *visit, void *context) {
    pg *db = &session->db;
    postgres_begin(db);
    queue_announcements(session, messages, count);
    pg_queue(db, POSTGRES_COMMIT_LAZILY, NULL);
    pg_flush(db);
    while (pg_next(db)) {
        visit(context, &(daemon_message){.to = pg_number(db, 0), .serial = pg_number(db, 1)});
    }
    pg_finish(db);
    return !pg_failed(db);
}
