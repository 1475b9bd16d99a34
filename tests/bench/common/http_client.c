#include "tests/bench/common/http_client.h"

#include "tests/support/fatal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <llhttp.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 4096,
    READ_BYTES = 64 * 1024,
};

struct http_client {
    int socket;
    llhttp_t parser;
    buffer head; /* of the request */
    buffer body; /* of the reply */
    size_t awaited_replies;
    size_t event_bytes; /* at the start of `body`, already handed out */
};

static int on_body(llhttp_t *parser, const char *bytes, size_t length) {
    http_client *client = parser->data;
    buffer_append(&client->body, (aabb_text){bytes, length});
    return 0;
}

static int on_reply_end(llhttp_t *parser) {
    http_client *client = parser->data;
    if (--client->awaited_replies == 0) {
        buffer_append_char(&client->body, '\0');
    }
    if (client->body.failed) {
        fatal("out of memory");
    }
    if (parser->status_code != 200) {
        fatal("status %d, %.*s, for %.*s", parser->status_code,
              TEXT_ARGS(buffer_text(&client->body)), TEXT_ARGS(buffer_text(&client->head)));
    }
    return 0;
}

http_client *http_client_new(int port) {
    static const llhttp_settings_t callbacks = {.on_body = on_body,
                                                .on_message_complete = on_reply_end};
    http_client *client = fatal_if_null(calloc(1, sizeof *client));
    llhttp_init(&client->parser, HTTP_RESPONSE, &callbacks);
    client->parser.data = client;
    client->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (client->socket < 0 ||
        setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        connect(client->socket, (struct sockaddr *)&address, sizeof address) != 0) {
        fatal("cannot connect: %s", strerror(errno));
    }
    return client;
}

void http_client_free(http_client *client) {
    if (client) {
        close(client->socket);
        buffer_free(&client->head);
        buffer_free(&client->body);
        free(client);
    }
}

int http_client_socket(const http_client *client) {
    return client->socket;
}

static void write_head(buffer *out, const char *line, size_t body_bytes) {
    buffer_printf(out, "%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n\r\n", line,
                  body_bytes);
}

static void expect_replies(http_client *client, size_t count) {
    client->awaited_replies = count;
    buffer_reset(&client->body, KEPT_BYTES);
    buffer_reset(&client->head, KEPT_BYTES);
}

static void send_after_head(http_client *client, aabb_text rest) {
    struct iovec parts[] = {{client->head.bytes, client->head.length},
                            {(void *)rest.bytes, rest.length}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    if (sendmsg(client->socket, &message, MSG_NOSIGNAL) !=
        (ssize_t)(client->head.length + rest.length)) {
        fatal("cannot send all of a request: %s", strerror(errno));
    }
}

void http_client_send(http_client *client, const char *line, aabb_text body) {
    expect_replies(client, 1);
    write_head(&client->head, line, body.length);
    send_after_head(client, body);
}

bool http_client_receive(http_client *client) {
    char bytes[READ_BYTES];
    ssize_t length = recv(client->socket, bytes, sizeof bytes, 0);
    if (length <= 0) {
        fatal("a connection ended: %s", length < 0 ? strerror(errno) : "the server closed it");
    }
    if (client->awaited_replies == 0) {
        fatal("bytes came that no request asked for");
    }
    if (llhttp_execute(&client->parser, bytes, (size_t)length) != HPE_OK) {
        fatal("a reply is not HTTP: %s", llhttp_get_error_reason(&client->parser));
    }
    return client->awaited_replies == 0;
}

const char *http_client_await(http_client *client) {
    while (!http_client_receive(client)) {
    }
    return client->body.bytes;
}

const char *http_client_call(http_client *client, const char *line, aabb_text body) {
    http_client_send(client, line, body);
    return http_client_await(client);
}

void http_pipeline_add(http_pipeline *requests, const char *line, aabb_text body) {
    write_head(&requests->bytes, line, body.length);
    buffer_append(&requests->bytes, body);
    requests->count++;
}

const char *http_client_pipeline(http_client *client, const http_pipeline *requests) {
    expect_replies(client, requests->count);
    send_after_head(client, buffer_text(&requests->bytes));
    return http_client_await(client);
}

const char *http_client_next_event(http_client *client) {
    buffer *body = &client->body;
    buffer_consume(body, client->event_bytes);
    char *end;
    while (!body->bytes || !(end = memmem(body->bytes, body->length, "\n\n", 2))) {
        if (http_client_receive(client)) {
            fatal("a stream ended with %s", body->bytes);
        }
    }
    *end = '\0';
    client->event_bytes = (size_t)(end + 2 - body->bytes);
    return body->bytes;
}
