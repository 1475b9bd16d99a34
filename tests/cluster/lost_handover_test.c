/* A database that has lost a handover shows the one before it, which a holder has gone past. */
#include "tests/cluster/cluster.h"

START_TEST(the_set_comes_back_above_every_revision_that_it_had) {
    first = cluster_join(NULL);
    client_call(first, "PUT /v1/sets/s", "{'durable':false}");
    uint64_t handed = create_set(first, "s");
    daemon_stop(first);
    const char *dump = database_dump();

    daemon_restart(first);
    ck_assert_uint_eq(step(first), handed + 1);
    daemon_stop(first);
    database_restore(dump);

    daemon_restart(first);
    reply found = client_call(first, "GET /v1/sets/s", NULL);
    assert_reply_has(found, "{'count':1}");
    ck_assert_uint_gt(reply_revision(found), handed + 1);

    second = cluster_join(NULL);
    ck_assert_uint_eq(step(second), reply_revision(found) + 1);
}
END_TEST

START_TEST(a_handover_since_the_loss_keeps_its_revision) {
    first = cluster_join(NULL);
    second = cluster_join(NULL);
    client_call(first, "PUT /v1/sets/s", "{'durable':false}");
    uint64_t revision = create_set(first, "s");
    sql("UPDATE aabbd.origin SET next_revision = extract(epoch FROM now()) * 1000000,"
        " written_by = pg_current_xact_id()::xid");
    assert_reply_has(client_call(second, "GET /v1/sets/s", NULL),
                     kept_printf("{'count':1,'revision':%" PRIu64 "}", revision));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster lost handover", &tests);
    tcase_add_test(tests, the_set_comes_back_above_every_revision_that_it_had);
    tcase_add_test(tests, a_handover_since_the_loss_keeps_its_revision);
    return suite;
}
