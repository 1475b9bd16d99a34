/* Each test runs with io_uring, if the system allows it, and without. */
#include "server/net/socket_ring.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    COUNT = SOCKET_RING_TRANSFERS,
    ROOM_BYTES = 16,
    HUGE_BYTES = 32 * 1024 * 1024,
};

static socket_ring ring;
static socket_transfer transfers[COUNT];
static int peers[COUNT];
static char rooms[COUNT][ROOM_BYTES];

static void open_sockets(bool may_use_io_uring) {
    socket_ring_init(&ring);
    if (!may_use_io_uring) {
        socket_ring_close(&ring);
    }
    for (size_t i = 0; i < COUNT; i++) {
        int ends[2];
        ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
        transfers[i] = (socket_transfer){ends[0], rooms[i], ROOM_BYTES, 0};
        peers[i] = ends[1];
    }
}

/* Batches of every size take the ring round many times. */
START_TEST(each_socket_gets_its_own_bytes) {
    open_sockets(_i);
    for (size_t count = 0; count <= COUNT; count++) {
        for (size_t i = 0; i < count; i++) {
            socket_send(peers[i], aabb_text_of(kept_printf("%zu of %zu", i, count)));
            transfers[i].length = ROOM_BYTES;
        }
        socket_ring_receive(&ring, transfers, count);
        for (size_t i = 0; i < count; i++) {
            transfers[i].length = (size_t)transfers[i].result;
        }
        socket_ring_send(&ring, transfers, count);
        for (size_t i = 0; i < count; i++) {
            char echo[ROOM_BYTES + 1] = {0};
            ck_assert_int_eq(socket_receive(peers[i], echo, ROOM_BYTES), transfers[i].result);
            ck_assert_str_eq(echo, kept_printf("%zu of %zu", i, count));
        }
    }
    socket_ring_close(&ring);
}
END_TEST

START_TEST(receiving_never_waits) {
    open_sockets(_i);
    socket_send(peers[1], aabb_text_of(kept_repeat("x", ROOM_BYTES + 1)));
    close(peers[2]);
    socket_send(transfers[3].socket, aabb_text_of("unread, so that the close resets"));
    close(peers[3]);
    socket_ring_receive(&ring, transfers, 4);
    ck_assert_int_eq(transfers[0].result, 0);
    ck_assert_int_eq(transfers[1].result, ROOM_BYTES);
    ck_assert_int_eq(transfers[2].result, SOCKET_ENDED);
    ck_assert_int_eq(transfers[3].result, SOCKET_BROKEN);
    socket_ring_close(&ring);
}
END_TEST

START_TEST(sending_never_waits) {
    open_sockets(_i);
    char *huge = keep(calloc(1, HUGE_BYTES));
    while (socket_send(transfers[0].socket, (aabb_text){huge, HUGE_BYTES}) > 0) {
    }
    transfers[1].bytes = huge;
    transfers[1].length = HUGE_BYTES;
    close(peers[2]);
    socket_ring_send(&ring, transfers, 4);
    ck_assert_int_eq(transfers[0].result, 0);
    ck_assert(transfers[1].result > 0 && transfers[1].result < HUGE_BYTES);
    ck_assert_int_eq(transfers[2].result, SOCKET_BROKEN);
    ck_assert_int_eq(transfers[3].result, ROOM_BYTES);
    socket_ring_close(&ring);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("socket_ring", &tests);
    tcase_add_loop_test(tests, each_socket_gets_its_own_bytes, 0, 2);
    tcase_add_loop_test(tests, receiving_never_waits, 0, 2);
    tcase_add_loop_test(tests, sending_never_waits, 0, 2);
    return suite;
}
