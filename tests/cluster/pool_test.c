/* The pool of connections by itself: which hosts it finds in a URL, and whom it serves first. */
#include "server/store/postgres/pool.h"
#include "tests/cluster/database.h"
#include "tests/support/suite.h"

#include <stdatomic.h>
#include <unistd.h>

static const struct {
    const char *url;
    size_t count;
    pg_host last;
} urls[] = {
    {"postgresql://a:1/db", 1, {"", ""}},
    {"postgresql://u:p%2Cq@a:1,b:2,[::1]:3/db", 3, {"::1", "3"}},
    {"postgresql://a:1,b/db", 2, {"b", "5432"}},
    {"postgresql://a,b/db", 2, {"b", "5432"}},
    {"postgresql://a,b/db?port=7", 2, {"b", ""}},
    {"host=a,/run/b", 2, {"/run/b", ""}},
    {"host=a,b hostaddr=127.0.0.1,127.0.0.2 port=1,2", 1, {"", ""}},
    {"host=a,b,c port=1,2", 1, {"", ""}},
    {"dbname=db port=1,2", 1, {"", ""}},
};

START_TEST(the_hosts_of_a_url_are_those_that_libpq_would_try) {
    ck_assert_uint_eq(pg_host_count(urls[_i].url), urls[_i].count);
    pg_host last = pg_host_at(urls[_i].url, urls[_i].count - 1);
    ck_assert_str_eq(last.name, urls[_i].last.name);
    ck_assert_str_eq(last.port, urls[_i].last.port);
}
END_TEST

static pg_pool pool;
static atomic_int served_count;

typedef struct waiter {
    pool_use use;
    pthread_t thread;
    int turn;
} waiter;

static shared_session *take(pool_use use) {
    problem error;
    shared_session *session = pool_take(&pool, use, &error);
    ck_assert_msg(session, "%s", error.detail);
    return session;
}

static void give_back(shared_session *session) {
    problem error;
    ck_assert(pool_give_back(session, &error));
}

static void *take_and_give_back(void *argument) {
    waiter *self = argument;
    shared_session *session = take(self->use);
    self->turn = served_count++;
    give_back(session);
    return NULL;
}

static const aabb_link *last_in_queue(void) {
    mutex_lock(&pool.lock);
    const aabb_link *last = aabb_list_last(&pool.queue);
    mutex_unlock(&pool.lock);
    return last;
}

static void join_queue(waiter *self) {
    const aabb_link *before = last_in_queue();
    ck_assert_int_eq(pthread_create(&self->thread, NULL, take_and_give_back, self), 0);
    while (last_in_queue() == before) {
        usleep(1000);
    }
}

/* Steady readers would otherwise keep every writer waiting for good. */
START_TEST(a_later_reader_does_not_take_the_place_that_a_writer_awaits) {
    pool_init(&pool, database_url(), 1);
    shared_session *in_place_for_reading = take(POOL_READING);
    shared_session *in_common_place = take(POOL_READING);
    waiter writer = {.use = POOL_WRITING}, reader = {.use = POOL_READING};
    join_queue(&writer);
    join_queue(&reader);
    give_back(in_common_place);
    pthread_join(writer.thread, NULL);
    pthread_join(reader.thread, NULL);
    ck_assert_int_lt(writer.turn, reader.turn);
    give_back(in_place_for_reading);
    pool_destroy(&pool);
}
END_TEST

START_TEST(a_reader_passes_the_writers_that_wait_for_each_other) {
    pool_init(&pool, database_url(), 1);
    shared_session *writing = take(POOL_WRITING);
    waiter writer = {.use = POOL_WRITING};
    join_queue(&writer);
    give_back(take(POOL_READING));
    ck_assert_int_eq(served_count, 0);
    give_back(writing);
    pthread_join(writer.thread, NULL);
    pool_destroy(&pool);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("pool", &tests);
    tcase_add_loop_test(tests, the_hosts_of_a_url_are_those_that_libpq_would_try, 0,
                        sizeof urls / sizeof *urls);
    tcase_add_test(tests, a_later_reader_does_not_take_the_place_that_a_writer_awaits);
    tcase_add_test(tests, a_reader_passes_the_writers_that_wait_for_each_other);
    return suite;
}
