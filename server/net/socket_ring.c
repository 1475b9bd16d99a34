#include "server/net/socket_ring.h"

#include <assert.h>
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack it, and the program may yet run on a newer kernel. */
#ifndef IORING_SETUP_SUBMIT_ALL
#define IORING_SETUP_SUBMIT_ALL (1U << 7)
#endif

enum {
    /* Fewer would save next to nothing. */
    LEAST_TRANSFERS = 3
};

/* The completions come after the counters, and the submissions' indexes after those. */
static size_t queues_bytes(const socket_ring *self) {
    return self->layout.sq_off.array + self->layout.sq_entries * sizeof(uint32_t);
}

static size_t entries_bytes(const socket_ring *self) {
    return self->layout.sq_entries * sizeof *self->entries;
}

static void *map(const socket_ring *self, size_t bytes, off_t offset) {
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, self->file, offset);
}

/* One of the numbers that are shared with the kernel. */
static _Atomic uint32_t *word_at(const socket_ring *self, uint32_t offset) {
    return (void *)(self->queues + offset);
}

/* Kernels before 5.18 refuse the flag, and so are left alone. */
void socket_ring_init(socket_ring *self) {
    *self = (socket_ring){.layout.flags = IORING_SETUP_SUBMIT_ALL};
    self->file = (int)syscall(SYS_io_uring_setup, SOCKET_RING_TRANSFERS, &self->layout);
    if (self->file < 0) {
        return;
    }
    self->queues = map(self, queues_bytes(self), IORING_OFF_SQ_RING);
    self->entries = map(self, entries_bytes(self), IORING_OFF_SQES);
    if (self->queues == MAP_FAILED || self->entries == MAP_FAILED) {
        socket_ring_close(self);
        return;
    }
    for (uint32_t i = 0; i < SOCKET_RING_TRANSFERS; i++) {
        word_at(self, self->layout.sq_off.array)[i] = i;
    }
}

void socket_ring_close(socket_ring *self) {
    if (self->file < 0) {
        return;
    }
    if (self->queues != MAP_FAILED) {
        munmap(self->queues, queues_bytes(self));
    }
    if (self->entries != MAP_FAILED) {
        munmap(self->entries, entries_bytes(self));
    }
    close(self->file);
    self->file = -1;
}

/* Returns how many the kernel took. MSG_DONTWAIT makes each end at once, if need be with EAGAIN. */
static size_t submit(socket_ring *self, uint8_t opcode, const socket_transfer *transfers,
                     size_t count) {
    _Atomic uint32_t *tail = word_at(self, self->layout.sq_off.tail);
    uint32_t first = *tail;
    for (size_t i = 0; i < count; i++) {
        self->entries[(first + i) % SOCKET_RING_TRANSFERS] = (struct io_uring_sqe){
            .opcode = opcode,
            .fd = transfers[i].socket,
            .addr = (uintptr_t)transfers[i].bytes,
            .len = (uint32_t)transfers[i].length,
            .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL,
            .user_data = i,
        };
    }
    *tail = first + (uint32_t)count;
    long taken = syscall(SYS_io_uring_enter, self->file, count, 0, 0, NULL, 0);
    taken = taken > 0 ? taken : 0;
    *tail = first + (uint32_t)taken;
    return (size_t)taken;
}

static ssize_t result_of(uint8_t opcode, int status) {
    if (status < 0) {
        return status == -EAGAIN || status == -EINTR ? 0 : SOCKET_BROKEN;
    }
    return status == 0 && opcode == IORING_OP_RECV ? SOCKET_ENDED : status;
}

static void collect(socket_ring *self, uint8_t opcode, socket_transfer *transfers, size_t count) {
    const struct io_cqring_offsets *at = &self->layout.cq_off;
    const struct io_uring_cqe *completions = (void *)(self->queues + at->cqes);
    uint32_t head = *word_at(self, at->head);
    while (*word_at(self, at->tail) - head < count) {
        syscall(SYS_io_uring_enter, self->file, 0, count, IORING_ENTER_GETEVENTS, NULL, 0);
    }
    for (size_t i = 0; i < count; i++, head++) {
        const struct io_uring_cqe *done = &completions[head & (self->layout.cq_entries - 1)];
        transfers[done->user_data].result = result_of(opcode, done->res);
    }
    *word_at(self, at->head) = head;
}

/* Returns how many it has done, from the first. */
static size_t transfer(socket_ring *self, uint8_t opcode, socket_transfer *transfers,
                       size_t count) {
    assert(count <= SOCKET_RING_TRANSFERS);
    if (self->file < 0 || count < LEAST_TRANSFERS) {
        return 0;
    }
    size_t taken = submit(self, opcode, transfers, count);
    collect(self, opcode, transfers, taken);
    return taken;
}

void socket_ring_receive(socket_ring *self, socket_transfer *transfers, size_t count) {
    for (size_t i = transfer(self, IORING_OP_RECV, transfers, count); i < count; i++) {
        socket_transfer *each = &transfers[i];
        each->result = socket_receive(each->socket, each->bytes, each->length);
    }
}

void socket_ring_send(socket_ring *self, socket_transfer *transfers, size_t count) {
    for (size_t i = transfer(self, IORING_OP_SEND, transfers, count); i < count; i++) {
        socket_transfer *each = &transfers[i];
        each->result = socket_send(each->socket, (aabb_text){each->bytes, each->length});
    }
}
