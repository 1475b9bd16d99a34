/* A daemon that loses its link just after a commit still acknowledges the write. */
#include "tests/cluster/cluster.h"
#include "tests/cluster/relay.h"

enum {
    /* The reader also compares its sets with the database each second, which can hide one miss. */
    WRITE_COUNT = 4
};

START_TEST(a_healthy_daemon_sees_a_write_that_was_never_announced) {
    test_daemon *reader = cluster_join(NULL);
    create_set(reader, "s");
    relay *link = relay_start();
    relay_stop_at(link, RELAY_INSIDE_MESSAGE, "'announce'");
    test_daemon *writer = relay_join(link, NULL);
    for (int i = 0; i < WRITE_COUNT; i++) {
        uint64_t revision = step(writer);
        relay_await_stop(link);
        ck_assert_uint_eq(reply_revision(client_call(reader, "GET /v1/sets/s", NULL)), revision);
    }
    relay_resume(link);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster lost announcement", &tests);
    tcase_add_test(tests, a_healthy_daemon_sees_a_write_that_was_never_announced);
    return suite;
}
