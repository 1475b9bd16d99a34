/* What a loop is about to send. Waking a client costs as much as answering it, so replies to
 * requests that came together leave together, and one waking serves them all. A reply waits only
 * while the loop has other requests in hand, and then not for long. Used by that loop alone. */
#ifndef SERVER_NET_OUTBOX_H
#define SERVER_NET_OUTBOX_H

#include "proto/base/buffer.h"

#include <uv.h>

enum {
    OUTBOX_LETTERS = 32
};

typedef struct outbox_letter {
    void *recipient;
    size_t end; /* in the text */
} outbox_letter;

/* The bytes are borrowed for the call, which must not use the outbox. */
typedef void outbox_delivery(void *recipient, aabb_text bytes);

typedef struct outbox {
    buffer text; /* the letters that wait; append the next to it */
    outbox_letter letters[OUTBOX_LETTERS];
    size_t count;
    int64_t due_ns;
    outbox_delivery *deliver;
    uv_check_t after_poll;
} outbox;

/* Its owner frees the text and closes the handle. */
void outbox_start(outbox *self, uv_loop_t *loop, outbox_delivery *deliver);

/* Makes a letter of what has been appended, if anything. False if memory ran out during that, and
 * then it is dropped. Unless the caller runs in the loop's poll phase, outbox_send must follow. */
bool outbox_post(outbox *self, void *recipient);
bool outbox_holds(const outbox *self, const void *recipient);
/* Whether its letters have waited long enough, or grown many or large. */
bool outbox_is_due(outbox *self);
/* Delivers every letter, in order. */
void outbox_send(outbox *self);

#endif
