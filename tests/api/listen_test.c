/* Unix sockets, and several listeners at once. A daemon works in the scratch folder. */
#include "tests/api/fixture.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define LISTEN(address) "--listen", address

static const char *const on_socket[] = {"--memory", LISTEN("unix:s"), NULL};

/* 0 if there is no such file. */
static mode_t mode_of(const char *name) {
    struct stat file;
    return lstat(scratch_path(name), &file) == 0 ? file.st_mode : 0;
}

static void assert_healthy(const test_daemon *server) {
    raw_client client = raw_connect(server);
    raw_send(client, raw_request("GET /healthz", "", NULL));
    assert_reply(raw_read_reply(client), "{'status':'ok'}");
    raw_close(client);
}

static void assert_no_start(const char *const *flags, int status, const char *cause) {
    finished_run run = daemon_run(flags, LIST("AABBD_MEMORY=1"));
    assert_contains(run.errors, cause);
    ck_assert_int_eq(run.status, status);
    ck_assert_ptr_null(strstr(run.errors, "listening on"));
}

START_TEST(every_listener_serves_the_same_sets) {
    const char *absolute = kept_printf("unix:%s", scratch_path("b c"));
    const char *const *flags = LIST("--memory", LISTEN("unix:a"), LISTEN("127.0.0.1:0"),
                                    LISTEN(absolute), LISTEN("127.0.0.1:0"));
    const char *variable = kept_printf("AABBD_LISTEN=unix:a, 127.0.0.1:0,%s,127.0.0.1:0", absolute);
    served = _i == 0 ? daemon_start(flags, NULL) : daemon_start(NULL, LIST(variable));
    load(row_of_boxes(20000));
    for (size_t i = 0; i < 4; i++) {
        const test_daemon *at = daemon_at_listener(served, i);
        ck_assert_int_eq(at->socket_path != NULL, i % 2 == 0);
        ck_assert(strcmp(client_call(at, "GET /v1/sets/s/boxes", NULL).body, row_of_boxes(20000)) ==
                  0);
    }
    assert_contains(daemon_log(served), " listening on unix:a\n");
    daemon_stop(served);
    ck_assert(!mode_of("a") && !mode_of("b c") && !mode_of("a.aabbd-lock"));
}
END_TEST

START_TEST(the_umask_gives_the_socket_its_permissions) {
    mode_t mask = (mode_t[]){077, 007}[_i];
    umask(mask);
    served = daemon_start(on_socket, NULL);
    ck_assert_uint_eq(mode_of("s"), S_IFSOCK | (0777 & ~mask));
    daemon_stop(served);
}
END_TEST

START_TEST(a_stale_socket_is_replaced_and_a_live_one_is_not) {
    served = daemon_start(on_socket, NULL);
    daemon_kill(served);
    ck_assert(S_ISSOCK(mode_of("s")));
    daemon_restart(served);
    assert_no_start(on_socket, 1, "unix:s: that socket is already in use");
    raw_freeze(served);
    assert_no_start(on_socket, 1, "already in use");
    raw_thaw(served);
    assert_healthy(served);
    daemon_stop(served);
}
END_TEST

START_TEST(a_socket_of_another_type_is_live_too) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch_path("s"));
    int other = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(other, (struct sockaddr *)&address, sizeof address), 0);
    assert_no_start(on_socket, 1, "already in use");
    ck_assert(S_ISSOCK(mode_of("s")));
    close(other);
}
END_TEST

START_TEST(no_other_file_is_replaced) {
    daemon_kill(daemon_start(on_socket, NULL));
    const char *notes = scratch_file("folder/notes", aabb_text_of("text"));
    ck_assert_int_eq(symlink("s", scratch_path("link")), 0);
    ck_assert_int_eq(symlink("nothing", scratch_path("dangling")), 0);
    assert_no_start(LIST(LISTEN("unix:folder/notes")), 1, "not a socket");
    assert_no_start(LIST(LISTEN("unix:folder")), 1, "not a socket");
    assert_no_start(LIST(LISTEN("unix:link")), 1, "symbolic link");
    assert_no_start(LIST(LISTEN("unix:dangling")), 1, "symbolic link");
    ck_assert_str_eq(file_content(notes), "text");
    ck_assert(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("dangling")) && S_ISSOCK(mode_of("s")));
}
END_TEST

START_TEST(no_other_file_is_taken_for_the_lock) {
    const char *notes = scratch_file("a.aabbd-lock", aabb_text_of("text"));
    ck_assert_int_eq(mkfifo(scratch_path("b.aabbd-lock"), 0600), 0);
    assert_no_start(LIST(LISTEN("unix:a"), "--load", "a=missing"), 1, ".aabbd-lock");
    assert_no_start(LIST(LISTEN("unix:b"), "--load", "a=missing"), 1, ".aabbd-lock");
    ck_assert_str_eq(file_content(notes), "text");
    ck_assert(S_ISFIFO(mode_of("b.aabbd-lock")));
}
END_TEST

START_TEST(a_mistaken_address_is_named) {
    assert_no_start(LIST(LISTEN("unix:missing/s\r")), 2, "ends in a space or a line break");
    assert_no_start(LIST(LISTEN("unix:")), 2, "write a path");
    assert_no_start(LIST(LISTEN("")), 2, "write HOST:PORT");
    assert_no_start(LIST(LISTEN("/a.sock")), 2, "unix:PATH");
    assert_no_start(LIST(LISTEN(kept_printf("unix:%s", kept_repeat("x", 108)))), 2, "too long");
    assert_no_start(LIST(LISTEN("unix:missing/s")), 1, "its folder does not exist");
    assert_no_start(LIST(LISTEN("unix:s"), LISTEN("unix:s")), 2, "given twice");
    assert_no_start(LIST(LISTEN("127.0.0.1:1"), LISTEN("127.0.0.1:01")), 2, "given twice");
    const char *many = kept_printf("AABBD_LISTEN=%s", kept_repeat("127.0.0.1:0,", 17));
    assert_contains(daemon_run(LIST("--memory"), LIST(many)).errors, "at most 16");
    const char *longest = kept_printf("unix:%s", kept_repeat("x", 107));
    served = daemon_start(LIST("--memory", LISTEN(longest)), NULL);
    ck_assert_int_eq(daemon_run(LIST("--healthcheck", LISTEN(longest)), NULL).status, 0);
    daemon_stop(served);
}
END_TEST

START_TEST(a_failed_start_leaves_no_file) {
    served = daemon_start(NULL, NULL);
    assert_no_start(LIST(LISTEN("unix:s"), LISTEN(served->address)), 1, served->address);
    ck_assert(!mode_of("s"));
    assert_no_start(LIST(LISTEN("unix:s"), LISTEN("unix:./s")), 1, "already in use");
    ck_assert(!mode_of("s"));
    assert_no_start(LIST(LISTEN("unix:s"), "--load", "a=missing"), 1, "missing");
    ck_assert(!mode_of("s"));
    daemon_stop(served);
}
END_TEST

/* The daemon waits at the pipe, and opening its other end waits for the daemon. */
START_TEST(a_stop_during_the_start_leaves_no_file) {
    ck_assert_int_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    test_daemon starting = {.flags = LIST("--memory", LISTEN("unix:s"), "--load", "a=pipe")};
    daemon_launch(&starting);
    int writer = open(scratch_path("pipe"), O_WRONLY | O_CLOEXEC);
    ck_assert(S_ISSOCK(mode_of("s")));
    assert_no_start(on_socket, 1, "already in use");
    daemon_stop(&starting);
    ck_assert(!mode_of("s"));
    close(writer);
}
END_TEST

START_TEST(a_daemon_yields_to_one_that_is_taking_the_path) {
    daemon_kill(daemon_start(on_socket, NULL));
    int lock = open(scratch_file("s.aabbd-lock", aabb_text_of("")), O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(flock(lock, LOCK_EX), 0);
    assert_no_start(on_socket, 1, "another daemon is starting");
    ck_assert(S_ISSOCK(mode_of("s")));
    close(lock);
    daemon_stop(daemon_start(on_socket, NULL));
}
END_TEST

START_TEST(a_stop_leaves_the_file_of_a_successor) {
    test_daemon *first = daemon_start(on_socket, NULL);
    ck_assert_int_eq(unlink(first->socket_path), 0);
    served = daemon_start(on_socket, NULL);
    daemon_stop(first);
    assert_healthy(served);
    daemon_stop(served);
}
END_TEST

START_TEST(the_health_check_asks_every_listener) {
    served = daemon_start(LIST("--memory", LISTEN("unix:s"), LISTEN("127.0.0.1:0")), NULL);
    const char *port = daemon_at_listener(served, 1)->address;
    const struct {
        const char *listen;
        int status;
    } checks[] = {
        {"unix:s", 0},
        {kept_printf("%s,unix:s", port), 0},
        {"127.0.0.1:0,unix:s", 0},
        {"127.0.0.1:0", 1},
        {kept_printf("%s,unix:s,unix:other", port), 1},
    };
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        const char *variable = kept_printf("AABBD_LISTEN=%s", checks[i].listen);
        finished_run run = daemon_run(LIST("--healthcheck"), LIST(variable));
        ck_assert_msg(run.status == checks[i].status, "%s: %s", variable, run.errors);
    }
    daemon_kill(served);
    assert_contains(daemon_run(LIST("--healthcheck", LISTEN("unix:s")), NULL).errors,
                    "unix:s is not ready");
}
END_TEST

static int status_with(const test_daemon *server, const char *header) {
    return client_send(server, (request){"GET /v1/sets", .headers = LIST(header)}).status;
}

START_TEST(the_socket_is_guarded_as_loopback_is) {
    served = daemon_start(LIST("--memory", LISTEN("unix:s"), LISTEN("127.0.0.1:0")), NULL);
    const char *made_up[] = {"Host: unix", "Host: %2Frun%2Fa.sock", "Host: /run/a.sock:80",
                             "Host;"};
    for (size_t i = 0; i < sizeof made_up / sizeof *made_up; i++) {
        ck_assert_int_eq(status_with(served, made_up[i]), 200);
        ck_assert_int_eq(status_with(daemon_at_listener(served, 1), made_up[i]), 403);
    }
    ck_assert_int_eq(status_with(served, "Host: 127.0.0.1"), 200);
    ck_assert_int_eq(status_with(served, "Host: site.example"), 403);
    ck_assert_int_eq(status_with(served, "Origin: http://site.example"), 403);
    daemon_stop(served);

    served = daemon_start(on_socket, LIST("AABBD_TOKEN=secret"));
    ck_assert_int_eq(status_with(served, "Host: site.example"), 401);
    ck_assert_int_eq(status_with(served, "Authorization: Bearer secret"), 200);
    daemon_stop(served);
}
END_TEST

START_TEST(the_limit_on_connections_is_shared) {
    served = daemon_start(LIST("--memory", LISTEN("unix:s"), LISTEN("127.0.0.1:0")),
                          LIST("AABBD_MAX_CONNECTIONS=1"));
    ck_assert_int_eq(call("GET /v1/sets", NULL).status, 200);
    assert_problem(client_call(daemon_at_listener(served, 1), "GET /v1/sets", NULL), 503,
                   "{'detail':'~--max-connections'}");
    daemon_stop(served);
}
END_TEST

static void probe(raw_client client) {
    raw_send(client, raw_request("GET /healthz", "", NULL));
    ck_assert_int_eq(raw_read_reply(client).status, 200);
}

/* Each probe takes the only loop round once more, so by the last it has seen the close. A machine
 * that is too busy may use up the grace meanwhile, so the test tries again. */
START_TEST(a_small_request_outlasts_a_close_for_a_moment) {
    served = daemon_start(on_socket, LIST("AABBD_THREADS=1"));
    const char *line = kept_printf("GET /v1/sets/s?min_revision=%" PRIu64, load("[]") + 1);
    raw_client prober = raw_connect(served);
    bool has_outlasted = false;
    for (int tries = 0; !has_outlasted; tries++) {
        ck_assert_int_lt(tries, 100);
        raw_client client = raw_connect(served);
        probe(client);
        raw_send(client, raw_request(line, "", NULL));
        raw_close(client);
        for (int round = 0; round < 30; round++) {
            probe(prober);
        }
        has_outlasted = metric("aabbd_connections") == 3;
        await_metric("aabbd_connections", 2);
    }
    raw_close(prober);
    daemon_stop(served);
}
END_TEST

/* The batch tests two million boxes, which makes it slow. */
START_TEST(the_log_names_a_client_by_its_process) {
    served = daemon_start(on_socket, LIST("AABBD_SLOW_REQUEST=1ms"));
    load(row_of_boxes(20000));
    const char *count = "{'op':'segment','from':[-1,0,0],'to':[1e6,0,0],'result':'count'}";
    const char *ops =
        kept_printf("{'ops':[%s%s]}", kept_repeat(kept_printf("%s,", count), 100), count);
    ck_assert_int_eq(op("batch", ops).status, 200);
    daemon_stop(served);
    assert_contains(daemon_log(served), kept_printf("op=batch token=- peer=pid:%d ", getpid()));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("listen", &tests);
    tcase_add_loop_test(tests, every_listener_serves_the_same_sets, 0, 2);
    tcase_add_loop_test(tests, the_umask_gives_the_socket_its_permissions, 0, 2);
    tcase_add_test(tests, a_stale_socket_is_replaced_and_a_live_one_is_not);
    tcase_add_test(tests, a_socket_of_another_type_is_live_too);
    tcase_add_test(tests, no_other_file_is_replaced);
    tcase_add_test(tests, no_other_file_is_taken_for_the_lock);
    tcase_add_test(tests, a_mistaken_address_is_named);
    tcase_add_test(tests, a_failed_start_leaves_no_file);
    tcase_add_test(tests, a_stop_during_the_start_leaves_no_file);
    tcase_add_test(tests, a_daemon_yields_to_one_that_is_taking_the_path);
    tcase_add_test(tests, a_stop_leaves_the_file_of_a_successor);
    tcase_add_test(tests, the_health_check_asks_every_listener);
    tcase_add_test(tests, the_socket_is_guarded_as_loopback_is);
    tcase_add_test(tests, the_limit_on_connections_is_shared);
    tcase_add_test(tests, a_small_request_outlasts_a_close_for_a_moment);
    tcase_add_test(tests, the_log_names_a_client_by_its_process);
    return suite;
}
