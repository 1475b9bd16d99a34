/* Daemons that reach the database through PgBouncer, in session mode. */
#include "tests/cluster/proxy.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    DAEMON_COUNT = 3,
    /* Each daemon alone could use all of the pooler's 20 connections. */
    WRITERS_PER_DAEMON = 20,
    WRITER_COUNT = DAEMON_COUNT * WRITERS_PER_DAEMON,
    LOADED_SET_COUNT = 24,
    POLL_MICROSECONDS = 10000,
};

static test_daemon *pooler;
static const char *pooled_flags[3] = {"--postgres"};

/* `settings` are words for the shell. */
static void start_pooler(const char *settings) {
    const char *address = lasting_address();
    pooler = shell_start(kept_printf("exec sh \"$TEST_POSTGRES_SCRIPT\" pool %s %s",
                                     strchr(address, ':') + 1, settings));
    pooled_flags[1] =
        kept_printf("postgresql://tester:%s@%s/postgres", database_password(), address);
    while (PQping(pooled_flags[1]) != PQPING_OK) {
        ck_assert_msg(!strstr(daemon_log(pooler), "FATAL"), "%.2000s", daemon_log(pooler));
        usleep(POLL_MICROSECONDS);
    }
}

typedef struct bulk_writer {
    pthread_t thread;
    const test_daemon *server;
    const char *set;
    atomic_int write_count;
} bulk_writer;

static bulk_writer writers[WRITER_COUNT];
static atomic_bool stopping;

/* Bulk work takes the set's write lock, and so a session of its own. */
static void *write_on(void *argument) {
    bulk_writer *self = argument;
    for (; !stopping; self->write_count++) {
        create_set(self->server, self->set);
    }
    return NULL;
}

static void await_more_writes(int writer_count, int write_count) {
    int goals[WRITER_COUNT] = {0};
    for (int i = 0; i < writer_count; i++) {
        goals[i] = writers[i].write_count + write_count;
    }
    for (int i = 0; i < writer_count; i++) {
        while (writers[i].write_count < goals[i]) {
            usleep(POLL_MICROSECONDS);
        }
    }
}

/* Each daemon's load begins when those before it have taken all the connections that they can. */
START_TEST(busy_daemons_share_the_connections) {
    start_pooler("");
    test_daemon *servers[DAEMON_COUNT];
    for (int i = 0; i < DAEMON_COUNT; i++) {
        servers[i] = cluster_join(pooled_flags);
    }
    for (int i = 0; i < WRITER_COUNT; i++) {
        writers[i].server = servers[i / WRITERS_PER_DAEMON];
        writers[i].set = kept_printf("set-%d", i);
        ck_assert_int_eq(pthread_create(&writers[i].thread, NULL, write_on, &writers[i]), 0);
        if ((i + 1) % WRITERS_PER_DAEMON == 0) {
            await_more_writes(i + 1, 10);
        }
    }
    stopping = true;
    for (int i = 0; i < WRITER_COUNT; i++) {
        pthread_join(writers[i].thread, NULL);
    }

    /* The pooler clears the name of a connection that no client has. */
    await_sql("count(*) <= 3 * 4 FROM pg_stat_activity WHERE application_name = 'aabbd'");
    uint64_t revision = create_set(cluster_join(pooled_flags), "s");
    export_at(servers[0], "s", revision);
    for (int i = 0; i < DAEMON_COUNT; i++) {
        ck_assert_ptr_null(strstr(daemon_log(servers[i]), "cannot reach"));
    }
}
END_TEST

/* PostgreSQL's own TLS records have at most 8 KiB. libpq has no room for one of 16 while it holds
 * part of a row. Whether that is the last one depends on where the reply ends, so the sets have
 * several rows and many sizes. */
START_TEST(loads_pass_a_front_that_sends_large_tls_records) {
    start_pooler("'client_tls_sslmode = require' 'pkt_buf = 65536'");
    first = cluster_join(NULL);
    for (int set = 0; set < LOADED_SET_COUNT; set++) {
        const char *data = kept_repeat("x", 5000 + 60 * (size_t)set);
        create_set(first, kept_printf("%d", set));
        for (int box = 0; box < 5; box++) {
            assert_reply_has(client_call(first, kept_printf("PUT /v1/sets/%d/boxes/%d", set, box),
                                         kept_printf("{" UNIT ",'data':'%s'}", data)),
                             "{}");
        }
    }
    second = cluster_join(pooled_flags);
    for (int set = 0; set < LOADED_SET_COUNT; set++) {
        assert_reply_has(client_call(second, kept_printf("GET /v1/sets/%d/boxes/a", set), NULL),
                         "{}");
    }
}
END_TEST

/* The pooler goes on welcoming clients in its server's name, and keeps their statements waiting. */
START_TEST(a_pooler_before_a_dead_primary_does_not_hide_the_new_one) {
    database_add_standby();
    start_pooler("");
    const char *pooled = pooled_flags[1];
    pooled_flags[1] = kept_printf("%.*s%s", (int)(strrchr(pooled, '/') - pooled), pooled,
                                  strchr(database_url(), ','));
    first = cluster_join(pooled_flags);
    create_set(first, "s");
    database_await_replication();
    database_do("crash primary");
    database_do("promote standby");
    assert_reply_has(client_call(cluster_join(pooled_flags), "GET /v1/sets/s", NULL), "{}");
    await_status(first, "PUT /v1/sets/s/boxes/b", "{" UNIT "}", 200);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_database("cluster pooler", &tests);
    tcase_add_test(tests, busy_daemons_share_the_connections);
    tcase_add_test(tests, loads_pass_a_front_that_sends_large_tls_records);
    tcase_add_test(tests, a_pooler_before_a_dead_primary_does_not_hide_the_new_one);
    return suite;
}
