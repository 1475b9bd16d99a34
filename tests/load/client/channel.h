/* A blocking connection to 127.0.0.1. Any failure is fatal, and so is a long silence. */
#ifndef TESTS_LOAD_CLIENT_CHANNEL_H
#define TESTS_LOAD_CLIENT_CHANNEL_H

#include "proto/base/buffer.h"
#include "tests/load/client/protocol.h"

enum {
    TIMEOUT_SECONDS = 30
};

typedef struct channel {
    int socket;
    protocol *frame;
    buffer input;
    size_t taken_bytes; /* of `input` */
    size_t sent_count, answered_count;
} channel;

channel channel_open(int port, protocol *frame);
void channel_close(channel *self);

/* `requests` holds `count` of them. */
void channel_send(channel *self, aabb_text requests, size_t count);
/* Reads once, waiting if nothing has come. */
void channel_receive(channel *self);
/* The next whole reply that was received, valid until more is; empty if there is none. */
aabb_text channel_take_reply(channel *self);
/* Sends one request and waits for its reply. */
aabb_text channel_call(channel *self, aabb_text request);

#endif
