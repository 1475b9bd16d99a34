/* The pool of connections by itself: which hosts it finds in a URL, and whom it serves first. */
#include "server/store/postgres/pool.h"
#include "tests/cluster/database.h"
#include "tests/support/suite.h"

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

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("pool", &tests);
    tcase_add_loop_test(tests, the_hosts_of_a_url_are_those_that_libpq_would_try, 0,
                        sizeof urls / sizeof *urls);
    return suite;
}
