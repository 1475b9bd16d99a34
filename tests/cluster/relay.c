#include "tests/cluster/relay.h"

#include "tests/cluster/cluster.h"
#include "tests/support/fatal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 128,
    MAX_FLAGS = 32,
    READ_BYTES = 65536,
};

/* One direction of a connection. */
typedef struct stream {
    int source, sink;
    char *bytes; /* read and not yet written */
    size_t length;
    size_t passed; /* how many of those may be written */
    bool is_stopped;
    bool has_ended;
} stream;

typedef struct connection {
    stream requests, replies;
    size_t rest_of_message; /* what a stop inside a message has kept back */
    bool stops_before_sync;
    bool is_hung;
} connection;

struct relay {
    int listener, wakeup;
    int port, database_port;
    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t stopped;
    connection connections[MAX_CONNECTIONS];
    size_t connection_count;
    bool refuses, hangs_new;
    const char *stop_text; /* NULL once a connection has sent it */
    relay_stop stop;
    bool has_stopped;
};

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static bool is_transient(void) {
    return errno == EAGAIN || errno == EINTR;
}

static void stream_read(stream *self) {
    self->bytes = fatal_if_null(realloc(self->bytes, self->length + READ_BYTES));
    ssize_t count = recv(self->source, self->bytes + self->length, READ_BYTES, MSG_DONTWAIT);
    if (count > 0) {
        self->length += (size_t)count;
    } else if (count == 0 || !is_transient()) {
        self->has_ended = true;
    }
}

/* What a closed sink refuses is dropped. The opposite stream reports the close. */
static void stream_write(stream *self) {
    if (self->passed == 0) {
        return;
    }
    ssize_t count = send(self->sink, self->bytes, self->passed, MSG_DONTWAIT | MSG_NOSIGNAL);
    size_t done = count >= 0 ? (size_t)count : is_transient() ? 0 : self->passed;
    self->passed -= done;
    self->length -= done;
    memmove(self->bytes, self->bytes + done, self->length);
}

static bool stream_is_over(const stream *self) {
    return self->has_ended && !self->is_stopped && self->passed == 0;
}

/* Returns 0 if the next message is not whole yet. A message has a type byte before its length,
 * except for those that open a connection, which are short and so begin with a zero. */
static size_t next_message_length(const stream *requests) {
    size_t available = requests->length - requests->passed;
    uint32_t length;
    if (available <= sizeof length) {
        return 0;
    }
    const char *message = requests->bytes + requests->passed;
    size_t type_bytes = message[0] != 0;
    memcpy(&length, message + type_bytes, sizeof length);
    size_t total = type_bytes + ntohl(length);
    return total <= available ? total : 0;
}

static void announce_stop(relay *self) {
    self->has_stopped = true;
    pthread_cond_broadcast(&self->stopped);
}

static void pass_message(relay *self, connection *link, size_t length) {
    stream *requests = &link->requests;
    const char *message = requests->bytes + requests->passed;
    if (self->stop_text && memmem(message, length, self->stop_text, strlen(self->stop_text))) {
        self->stop_text = NULL;
        link->rest_of_message = self->stop == RELAY_INSIDE_MESSAGE;
        link->stops_before_sync = self->stop == RELAY_BEFORE_SYNC;
        link->replies.is_stopped = self->stop == RELAY_BEFORE_REPLY;
    }
    bool is_withheld = link->stops_before_sync && message[0] == 'S';
    requests->passed += is_withheld ? 0 : length - link->rest_of_message;
    if (is_withheld || link->rest_of_message > 0) {
        requests->is_stopped = true;
        announce_stop(self);
    }
}

static void forward(relay *self, connection *link) {
    stream_read(&link->replies);
    if (!link->replies.is_stopped) {
        link->replies.passed = link->replies.length;
    } else if (link->replies.length > link->replies.passed && !self->stop_text) {
        announce_stop(self);
    }
    stream_write(&link->replies);

    stream_read(&link->requests);
    for (size_t length;
         !link->requests.is_stopped && (length = next_message_length(&link->requests)) > 0;) {
        pass_message(self, link, length);
    }
    stream_write(&link->requests);
}

static void close_connection(relay *self, connection *link) {
    close(link->requests.source);
    close(link->replies.source);
    free(link->requests.bytes);
    free(link->replies.bytes);
    *link = self->connections[--self->connection_count];
}

static void accept_connection(relay *self) {
    int client = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) {
        return;
    }
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = loopback(self->database_port);
    if (self->refuses || self->connection_count == MAX_CONNECTIONS ||
        connect(server, (struct sockaddr *)&address, sizeof address) != 0) {
        close(client);
        close(server);
        return;
    }
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    self->connections[self->connection_count++] = (connection){
        .requests = {.source = client, .sink = server},
        .replies = {.source = server, .sink = client},
        .is_hung = self->hangs_new,
    };
}

static nfds_t watch_stream(const stream *self, struct pollfd *watched) {
    nfds_t count = 0;
    if (!self->has_ended) {
        watched[count++] = (struct pollfd){.fd = self->source, .events = POLLIN};
    }
    if (self->passed > 0) {
        watched[count++] = (struct pollfd){.fd = self->sink, .events = POLLOUT};
    }
    return count;
}

/* Releases the mutex while it waits. */
static void await_work(relay *self) {
    struct pollfd watched[2 + 4 * MAX_CONNECTIONS] = {{.fd = self->listener, .events = POLLIN},
                                                      {.fd = self->wakeup, .events = POLLIN}};
    nfds_t count = 2;
    for (size_t i = 0; i < self->connection_count; i++) {
        if (!self->connections[i].is_hung) {
            count += watch_stream(&self->connections[i].requests, watched + count);
            count += watch_stream(&self->connections[i].replies, watched + count);
        }
    }
    pthread_mutex_unlock(&self->mutex);
    poll(watched, count, -1);
    eventfd_read(self->wakeup, &(eventfd_t){0});
    pthread_mutex_lock(&self->mutex);
}

__attribute__((noreturn)) static void *run(void *argument) {
    relay *self = argument;
    pthread_mutex_lock(&self->mutex);
    for (;;) {
        await_work(self);
        accept_connection(self);
        for (size_t i = self->connection_count; i-- > 0;) {
            connection *link = &self->connections[i];
            if (link->is_hung) {
                continue;
            }
            forward(self, link);
            if (stream_is_over(&link->requests) || stream_is_over(&link->replies)) {
                close_connection(self, link);
            }
        }
    }
}

/* The primary's port follows the first colon after the password. */
static const char *port_in(const char *url) {
    return url + strcspn(url, "@") + strlen("@127.0.0.1:");
}

relay *relay_start(void) {
    relay *self = keep(calloc(1, sizeof *self));
    self->database_port = (int)strtol(port_in(database_url()), NULL, 10);
    self->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    self->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->stopped, NULL);

    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    pthread_t thread;
    if (self->listener < 0 || self->wakeup < 0 ||
        bind(self->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(self->listener, MAX_CONNECTIONS) != 0 ||
        getsockname(self->listener, (struct sockaddr *)&address, &size) != 0 ||
        pthread_create(&thread, NULL, run, self) != 0) {
        fatal("cannot start a relay: %s", strerror(errno));
    }
    pthread_detach(thread);
    self->port = ntohs(address.sin_port);
    return self;
}

const char *relay_url(const relay *self) {
    const char *url = database_url();
    const char *port = port_in(url);
    return kept_printf("%.*s%d%s%csslmode=disable", (int)(port - url), url, self->port,
                       port + strspn(port, "0123456789"), strchr(url, '?') ? '&' : '?');
}

test_daemon *relay_join(const relay *self, const char *const *flags) {
    const char **all = keep(calloc(MAX_FLAGS + 1, sizeof *all));
    size_t count = 0;
    all[count++] = "--postgres";
    all[count++] = relay_url(self);
    for (; flags && *flags; flags++) {
        ck_assert_uint_lt(count, MAX_FLAGS);
        all[count++] = *flags;
    }
    return cluster_join(all);
}

static void finish_change(relay *self) {
    pthread_mutex_unlock(&self->mutex);
    eventfd_write(self->wakeup, 1);
}

void relay_cut(relay *self) {
    pthread_mutex_lock(&self->mutex);
    self->refuses = true;
    while (self->connection_count > 0) {
        close_connection(self, &self->connections[0]);
    }
    finish_change(self);
}

static void hang(relay *self, bool hangs_new) {
    pthread_mutex_lock(&self->mutex);
    self->hangs_new = hangs_new;
    for (size_t i = 0; i < self->connection_count; i++) {
        self->connections[i].is_hung = true;
    }
    finish_change(self);
}

void relay_hang(relay *self) {
    hang(self, true);
}

void relay_hang_open_connections(relay *self) {
    hang(self, false);
}

void relay_stop_at(relay *self, relay_stop where, const char *text) {
    pthread_mutex_lock(&self->mutex);
    self->stop = where;
    self->stop_text = kept_printf("%s", text);
    self->has_stopped = false;
    finish_change(self);
}

void relay_await_stop(relay *self) {
    pthread_mutex_lock(&self->mutex);
    while (!self->has_stopped) {
        pthread_cond_wait(&self->stopped, &self->mutex);
    }
    pthread_mutex_unlock(&self->mutex);
}

void relay_resume(relay *self) {
    pthread_mutex_lock(&self->mutex);
    self->refuses = self->hangs_new = false;
    self->stop_text = NULL;
    for (size_t i = 0; i < self->connection_count; i++) {
        connection *link = &self->connections[i];
        link->requests.passed += link->rest_of_message;
        link->rest_of_message = 0;
        link->requests.is_stopped = link->replies.is_stopped = false;
        link->stops_before_sync = link->is_hung = false;
    }
    finish_change(self);
}
