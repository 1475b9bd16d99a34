#include "tests/api/raw_client.h"

#include "tests/support/kept.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/un.h>
#include <sys/wait.h>

/* Shorter than the daemon's wait on an idle connection, which must not pass for a close. */
static const struct timeval patience = {.tv_sec = 60};

static int connect_to_path(const char *path) {
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    ck_assert_int_eq(connect(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return descriptor;
}

static int connect_to_port(int port) {
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_ge(descriptor, 0);
    int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    ck_assert_int_eq(connect(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return descriptor;
}

raw_client raw_connect(const test_daemon *server) {
    int descriptor =
        server->socket_path ? connect_to_path(server->socket_path) : connect_to_port(server->port);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return (raw_client){descriptor, fdopen(descriptor, "r")};
}

void raw_close(raw_client client) {
    fclose(client.input);
}

void raw_abandon(raw_client client) {
    struct linger at_once = {.l_onoff = 1};
    setsockopt(client.socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    raw_close(client);
}

void raw_freeze(const test_daemon *server) {
    ck_assert_int_eq(kill(server->pid, SIGSTOP), 0);
    ck_assert_int_eq(waitpid(server->pid, NULL, WUNTRACED), server->pid);
}

void raw_thaw(const test_daemon *server) {
    ck_assert_int_eq(kill(server->pid, SIGCONT), 0);
}

const char *raw_request(const char *line, const char *headers, const char *json) {
    const char *length = json ? kept_printf("Content-Length: %zu\r\n", strlen(json)) : "";
    return kept_printf("%s HTTP/1.1\r\nHost: localhost\r\n%s%s\r\n%s", line, headers, length,
                       json ? kept_json(json) : "");
}

void raw_send_bytes(raw_client client, aabb_text bytes) {
    ssize_t sent = send(client.socket, bytes.bytes, bytes.length, MSG_NOSIGNAL);
    ck_assert_msg(sent == (ssize_t)bytes.length, "send: %s", strerror(errno));
}

void raw_send(raw_client client, const char *text) {
    raw_send_bytes(client, aabb_text_of(text));
}

static const char *read_line(raw_client client) {
    char *line = NULL;
    size_t capacity = 0;
    ck_assert_msg(getline(&line, &capacity, client.input) > 0, "the reply is missing or cut short");
    return keep(line);
}

static void copy_bytes(raw_client client, size_t length, FILE *out) {
    char *bytes = malloc(length + 1);
    ck_assert_uint_eq(fread(bytes, 1, length, client.input), length);
    fwrite(bytes, 1, length, out);
    free(bytes);
}

reply raw_read_head(raw_client client) {
    kept_stream stream;
    FILE *head = kept_stream_open(&stream);
    for (const char *line = ""; strcmp(line, "\r\n") != 0;) {
        line = read_line(client);
        fputs(line, head);
    }
    return reply_of(kept_stream_close(&stream).bytes, "");
}

reply raw_read_body(raw_client client, reply head) {
    const char *length = reply_header(head, "Content-Length");
    if (!length && !reply_header(head, "Transfer-Encoding")) {
        return reply_of(head.head, kept_read(client.input).bytes);
    }
    kept_stream stream;
    FILE *body = kept_stream_open(&stream);
    if (length) {
        copy_bytes(client, strtoul(length, NULL, 10), body);
    }
    for (bool more = !length; more;) {
        size_t chunk_bytes = strtoul(read_line(client), NULL, 16);
        copy_bytes(client, chunk_bytes, body);
        ck_assert_str_eq(read_line(client), "\r\n");
        more = chunk_bytes > 0;
    }
    return reply_of(head.head, kept_stream_close(&stream).bytes);
}

reply raw_read_reply(raw_client client) {
    return raw_read_body(client, raw_read_head(client));
}

bool raw_is_readable(raw_client client) {
    return poll(&(struct pollfd){.fd = client.socket, .events = POLLIN}, 1, 0) > 0;
}

bool raw_has_ended(raw_client client) {
    int next = getc(client.input);
    if (next != EOF) {
        ungetc(next, client.input);
        return false;
    }
    return feof(client.input) || errno == ECONNRESET;
}
