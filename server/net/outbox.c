#include "server/net/outbox.h"

#include "server/base/clock.h"
#include "server/base/list.h"

enum {
    PATIENCE_NS = 500 * 1000,
    MAX_WAITING_BYTES = 128 * 1024,
};

static void send_after_poll(uv_check_t *check) {
    outbox_send(OWNER_OF(check, outbox, after_poll));
}

void outbox_start(outbox *self, uv_loop_t *loop, outbox_delivery *deliver) {
    self->deliver = deliver;
    uv_check_init(loop, &self->after_poll);
    uv_check_start(&self->after_poll, send_after_poll);
}

bool outbox_post(outbox *self, void *recipient) {
    size_t start = self->count > 0 ? self->letters[self->count - 1].end : 0;
    if (self->text.failed) {
        self->text.failed = false;
        self->text.length = start;
        return false;
    }
    if (self->text.length > start) {
        self->letters[self->count++] = (outbox_letter){recipient, self->text.length};
    }
    return true;
}

bool outbox_holds(const outbox *self, const void *recipient) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->letters[i].recipient == recipient) {
            return true;
        }
    }
    return false;
}

bool outbox_is_due(outbox *self) {
    if (self->count == 0) {
        return false;
    }
    int64_t now_ns = clock_steady_ns();
    self->due_ns = self->due_ns ? self->due_ns : now_ns + PATIENCE_NS;
    return now_ns > self->due_ns || self->count == OUTBOX_LETTERS ||
           self->text.length > MAX_WAITING_BYTES;
}

void outbox_send(outbox *self) {
    size_t start = 0;
    for (const outbox_letter *each = self->letters; each < self->letters + self->count; each++) {
        self->deliver(each->recipient, (aabb_text){self->text.bytes + start, each->end - start});
        start = each->end;
    }
    self->text.length = self->count = 0;
    self->due_ns = 0;
}
