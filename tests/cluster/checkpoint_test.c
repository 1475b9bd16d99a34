/* Checkpoints of a set that is not durable, as it goes from holder to holder. */
#include "tests/cluster/matches.h"

static void create_with_checkpoints(int checkpoint_ms) {
    const char *options = kept_printf("{'durable':false,'checkpoint_ms':%d}", checkpoint_ms);
    assert_reply_has(client_call(first, "PUT /v1/sets/s", options), "{'durable':false}");
}

static uint64_t put(const test_daemon *server, const char *id) {
    const char *line = kept_printf("PUT /v1/sets/s/boxes/%s", id);
    return reply_revision(client_call(server, line, "{" UNIT "}"));
}

static void await_checkpoint_with(const char *id) {
    await_sql(kept_printf("count(*) = 1 FROM aabbd.records WHERE position('%s' IN bytes) > 0", id));
}

/* It also ends the lease, so that no test waits for that. */
static void kill_holder(test_daemon *holder) {
    daemon_kill(holder);
    end_lease_of_holder("s");
}

/* Returns the revision at which a new daemon finds just that box. */
static uint64_t assert_saved(const char *id) {
    const test_daemon *newcomer = cluster_join(NULL);
    uint64_t revision = reply_revision(client_call(newcomer, "GET /v1/sets/s", NULL));
    ck_assert_str_eq(export_at(newcomer, "s", revision),
                     kept_json(kept_printf("{'id':'%s'," UNIT ",'layers':1}\n", id)));
    return revision;
}

START_TEST(another_daemon_goes_on_from_the_last_checkpoint) {
    create_with_checkpoints(100);
    put(first, "saved");
    await_checkpoint_with("saved");
    client_call(first, "PUT /v1/sets/s", "{'checkpoint_ms':3600000}");
    uint64_t last = put(first, "lost");
    kill_holder(first);
    ck_assert_uint_gt(assert_saved("saved"), last);
    ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.records"), "1");
}
END_TEST

START_TEST(a_large_checkpoint_takes_the_place_of_the_last) {
    create_with_checkpoints(3600000);
    for (int count = 20000; count <= 20001; count++) {
        client_call(first, "PUT /v1/sets/s/boxes", row_of_boxes(count));
        daemon_stop(first);
        daemon_restart(first);
        ck_assert(strcmp(client_call(first, "GET /v1/sets/s/boxes", NULL).body,
                         row_of_boxes(count)) == 0);
        ck_assert_str_eq(sql("SELECT count(*) FROM aabbd.record_runs"), "1");
    }
}
END_TEST

START_TEST(a_handover_serves_as_a_checkpoint) {
    create_with_checkpoints(3600000);
    put(first, "saved");
    assert_reply_has(client_call(second, "GET /v1/sets/s", NULL), "{'count':1}");
    uint64_t last = put(second, "lost");
    kill_holder(second);
    ck_assert_uint_gt(assert_saved("saved"), last);
}
END_TEST

START_TEST(the_next_holder_goes_on_saving) {
    create_with_checkpoints(100);
    put(first, "passing");
    await_checkpoint_with("passing");
    client_call(second, "DELETE /v1/sets/s/boxes/passing", NULL);
    uint64_t last = put(second, "lasting");
    await_checkpoint_with("lasting");
    kill_holder(second);
    ck_assert_uint_gt(assert_saved("lasting"), last);
}
END_TEST

START_TEST(the_holder_follows_the_option) {
    create_with_checkpoints(0);
    put(first, "saved");
    sql("UPDATE aabbd.catalog SET checkpoint_ms = 100"); /* with no notification */
    await_reply(first, "GET /v1/sets/s", "{'checkpoint_ms':100}");
    await_checkpoint_with("saved");
    kill_holder(first);
    assert_saved("saved");
}
END_TEST

START_TEST(turning_checkpoints_on_brings_no_old_boxes_back) {
    create_with_checkpoints(100);
    put(first, "old");
    await_checkpoint_with("old");
    kill_holder(first);
    sql("UPDATE aabbd.catalog SET checkpoint_ms = 0");
    assert_reply_has(client_call(second, "PUT /v1/sets/s", "{'checkpoint_ms':100}"), "{'count':0}");
    daemon_restart(first);
    assert_reply_has(client_call(first, "GET /v1/sets/s", NULL), "{'count':0}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_pair("cluster checkpoints", &tests);
    tcase_add_test(tests, another_daemon_goes_on_from_the_last_checkpoint);
    tcase_add_test(tests, a_large_checkpoint_takes_the_place_of_the_last);
    tcase_add_test(tests, a_handover_serves_as_a_checkpoint);
    tcase_add_test(tests, the_next_holder_goes_on_saving);
    tcase_add_test(tests, the_holder_follows_the_option);
    tcase_add_test(tests, turning_checkpoints_on_brings_no_old_boxes_back);
    return suite;
}
