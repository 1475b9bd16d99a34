/* The whole arrangement of deploy/cluster, under writers that retry, while its parts fail. */
#include "tests/cluster/proxy.h"
#include "tests/cluster/writers.h"

#include <unistd.h>

enum {
    DAEMON_COUNT = 3,
    SET_COUNT = 4,
    UNSAFE_MICROSECONDS = 300000,
};

static test_daemon *servers[DAEMON_COUNT];

static void start_daemons(void) {
    for (int i = 0; i < DAEMON_COUNT; i++) {
        servers[i] = cluster_join_lasting();
    }
}

static void kill_each_daemon(writer_group *writers) {
    for (int i = 0; i < DAEMON_COUNT; i++) {
        daemon_kill(servers[i]);
        writer_group_await_progress(writers, 3);
        daemon_restart(servers[i]);
        writer_group_await_progress(writers, 5);
    }
}

/* The standby goes first, so that whatever is acknowledged without it is really lost. Cutting the
 * commits that wait for it then lets daemons follow revisions that the new primary never gets. */
static void fail_over(void) {
    database_do("crash standby");
    usleep(UNSAFE_MICROSECONDS);
    database_cut_connections();
    usleep(UNSAFE_MICROSECONDS * 5);
    database_do("crash primary");
    database_do("start standby");
    database_do("promote standby");
}

START_TEST(no_acknowledged_write_is_lost_or_applied_twice) {
    database_add_standby();
    database_require_standby();
    await_sql("count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'");
    start_daemons();
    test_daemon *proxy = proxy_start(servers);

    /* The proxy keeps a set on one daemon, so some writers go round it, to contend. */
    writer_group *writers = writer_group_new(proxy, SET_COUNT, RETRIES);
    writer_group_add(writers, &proxy, 1);
    writer_group_add(writers, &proxy, 1);
    writer_group_add(writers, servers, DAEMON_COUNT);
    writer_group_start(writers);
    writer_group_await_progress(writers, 10);

    kill_each_daemon(writers);
    for (int cut = 0; cut < 5; cut++) {
        database_cut_connections();
        writer_group_await_progress(writers, 3);
    }
    fail_over();
    /* One is for the new timeline, and one for the revisions that only the old primary had. */
    writer_group_allow_gaps(writers, 2);
    writer_group_await_progress(writers, 10);

    ck_assert_int_gt(writer_group_stop(writers), 0);
    writer_group_audit(writers, servers, DAEMON_COUNT);
    writer_group_audit(writers, &proxy, 1);
    test_daemon *newcomer = cluster_join(NULL);
    writer_group_audit(writers, &newcomer, 1);
    daemon_kill(proxy);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster failover", &tests);
    tcase_add_test(tests, no_acknowledged_write_is_lost_or_applied_twice);
    return suite;
}
