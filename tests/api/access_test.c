/* Tokens, the Origin and Host guards and CORS. tests/server/access_options_test.c has how they are
 * set. */
#include "tests/api/fixture.h"

#define WRITE_TOKEN "secret-for-writing"
#define READ_TOKEN "secret-for-reading"
#define WRITER "Authorization: Bearer " WRITE_TOKEN
#define READER "Authorization: Bearer " READ_TOKEN
#define SITE "https://editor.example"
#define ALLOW_ORIGIN "Access-Control-Allow-Origin"
#define UNAUTHORIZED "{'code':'unauthorized'}"
#define FORBIDDEN "{'code':'forbidden'}"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static reply call_with(const char *const *headers, const char *line, const char *json) {
    aabb_text body = json ? aabb_text_of(kept_json(json)) : (aabb_text){0};
    return client_send(served, (request){line, body, headers});
}

static reply list_sets_with(const char *header) {
    return call_with(LIST(header), "GET /v1/sets", NULL);
}

static void start_guarded(void) {
    scratch_file("token", aabb_text_of(WRITE_TOKEN "\n"));
    served = daemon_start(
        LIST("--memory", "--token-file", "token", "--allow-origin", SITE, "--log-level", "debug"),
        LIST("AABBD_READ_TOKEN=" READ_TOKEN));
    assert_reply_has(call_with(LIST(WRITER), "PUT /v1/sets/s/boxes", "{'id':'a'," UNIT "}"),
                     "{'count':1}");
}

static void stop_and_search_log(void) {
    daemon_stop(served);
    assert_contains(daemon_log(served), " debug 200 ok ");
    ck_assert_ptr_null(strstr(daemon_log(served), "secret-"));
}

typedef struct example {
    const char *line, *json;
} example;

static const example reads[] = {
    {"GET /metrics", NULL},
    {"GET /v1/sets", NULL},
    {"GET /v1/sets/s", NULL},
    {"GET /v1/sets/s/boxes", NULL},
    {"GET /v1/sets/s/boxes/a", NULL},
    {"POST /v1/sets/s/nearest", "{'point':[0,0,0]}"},
    {"POST /v1/sets/s/batch", "{'ops':[{'op':'hull'}]}"},
    {"POST /v1/sets/s/slide", "{'id':'a','by':[1,0,0]}"},
    {"POST /v1/sets/s/fit", "{'id':'a','max_distance':1}"},
    {"POST /v1/box/describe", "{'box':null}"},
};

static const example writes[] = {
    {"PUT /v1/sets/t", NULL},
    {"POST /v1/sets/s/boxes", "{'id':'b'," UNIT "}"},
    {"PUT /v1/sets/s/boxes/c", "{" UNIT "}"},
    {"POST /v1/sets/s/move", "{'moves':[{'id':'a','by':[1,0,0]}]}"},
    {"POST /v1/sets/s/slide", "{'id':'a','by':[1,0,0],'apply':true}"},
    {"POST /v1/sets/s/fit", "{'id':'a','max_distance':1,'apply':true}"},
    {"POST /v1/sets/s/batch", "{'ops':[{'op':'hull'},{'op':'delete','ids':[],'optional':true}]}"},
    {"DELETE /v1/sets/s/boxes/a", NULL},
    {"PUT /v1/sets/s/boxes", "[]"},
    {"DELETE /v1/sets/s", NULL},
};

START_TEST(either_token_reads) {
    for (const example *each = reads; each < reads + COUNT_OF(reads); each++) {
        assert_problem(call(each->line, each->json), 401, UNAUTHORIZED);
        ck_assert_int_eq(call_with(LIST(READER), each->line, each->json).status, 200);
        ck_assert_int_eq(call_with(LIST(WRITER), each->line, each->json).status, 200);
    }
}
END_TEST

START_TEST(only_the_write_token_writes) {
    for (const example *each = writes; each < writes + COUNT_OF(writes); each++) {
        const char *before = list_sets_with(READER).body;
        assert_problem(call(each->line, each->json), 401, UNAUTHORIZED);
        assert_problem(call_with(LIST(READER), each->line, each->json), 403, FORBIDDEN);
        ck_assert_str_eq(list_sets_with(READER).body, before);
        ck_assert_int_eq(call_with(LIST(WRITER), each->line, each->json).status, 200);
    }
}
END_TEST

START_TEST(a_connection_keeps_no_rights) {
    const char *erase = "{'ids':['a']}";
    raw_client client = raw_connect(served);
    raw_send(client,
             kept_printf("%s%s%s", raw_request("POST /v1/sets/s/delete", WRITER "\r\n", erase),
                         raw_request("POST /v1/sets/s/delete", READER "\r\n", erase),
                         raw_request("POST /v1/sets/s/delete", "", erase)));
    assert_reply(raw_read_reply(client), "{'count':1}");
    assert_problem(raw_read_reply(client), 403, FORBIDDEN);
    assert_problem(raw_read_reply(client), 401, UNAUTHORIZED);
    raw_close(client);
}
END_TEST

START_TEST(a_kept_reply_is_for_writers_alone) {
    const char *key = "Idempotency-Key: k";
    ck_assert_int_eq(call_with(LIST(WRITER, key), "POST /v1/sets/s/put", "{'items':[]}").status,
                     200);
    assert_problem(call_with(LIST(READER, key), "POST /v1/sets/s/put", "{'items':[]}"), 403,
                   FORBIDDEN);
}
END_TEST

START_TEST(a_token_must_match_whole) {
    const char *wrong[] = {
        "Bearer",
        "Bearer secret-for-writin",
        "Bearer secret-for-writinG",
        "Bearer " WRITE_TOKEN "s",
        "Bearer " WRITE_TOKEN WRITE_TOKEN,
        "Basic " WRITE_TOKEN,
        WRITE_TOKEN,
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        reply got = list_sets_with(kept_printf("Authorization: %s", wrong[i]));
        assert_problem(got, 401, UNAUTHORIZED);
        assert_contains(reply_header(got, "WWW-Authenticate"), "Bearer");
        ck_assert_ptr_null(strstr(got.body, "secret-"));
    }
    assert_problem(call("GET /v1/sets?access_token=" WRITE_TOKEN, NULL), 401, UNAUTHORIZED);
    ck_assert_int_eq(list_sets_with("authorization: bearer   " WRITE_TOKEN " ").status, 200);
}
END_TEST

START_TEST(a_client_with_no_token_learns_only_that_it_is_up) {
    ck_assert_int_eq(call("GET /healthz", NULL).status, 200);
    ck_assert_int_eq(daemon_run(LIST("--healthcheck", "--listen", served->address), NULL).status,
                     0);
    const char *refusal = call("GET /v1/sets/s", NULL).body;
    ck_assert_str_eq(call("GET /v1/sets/missing", NULL).body, refusal);
    ck_assert_str_eq(call("GET /no/such/route", NULL).body, refusal);
    ck_assert_str_eq(call("PATCH /v1/sets/s", NULL).body, refusal);
}
END_TEST

START_TEST(a_client_with_no_token_cannot_make_it_hold_a_body) {
    const struct {
        const char *line;
        int status;
    } attempts[] = {
        {"PUT /v1/sets/s/boxes", 401},
        {"GET /healthz", 413},
        {"OPTIONS /v1/sets", 413},
    };
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        raw_client client = raw_connect(served);
        raw_send(client, raw_request(attempts[i].line,
                                     "Origin: " SITE "\r\nContent-Length: 1000000\r\n", NULL));
        ck_assert_int_eq(raw_read_reply(client).status, attempts[i].status);
        ck_assert(raw_has_ended(client));
        raw_close(client);
    }
}
END_TEST

START_TEST(with_a_token_any_host_will_do) {
    ck_assert_int_eq(call_with(LIST(READER, "Host: boxes.example"), "GET /v1/sets", NULL).status,
                     200);
}
END_TEST

static reply preflight_from(const char *origin) {
    return call_with(LIST(kept_printf("Origin: %s", origin), "Access-Control-Request-Method: PUT",
                          "Access-Control-Request-Headers: authorization"),
                     "OPTIONS /v1/sets/s/boxes", NULL);
}

START_TEST(a_preflight_needs_no_token) {
    reply got = preflight_from(SITE);
    ck_assert_int_eq(got.status, 200);
    ck_assert_pstr_eq(reply_header(got, ALLOW_ORIGIN), SITE);
    assert_contains(reply_header(got, "Access-Control-Allow-Methods"), "PUT");
    assert_contains(reply_header(got, "Access-Control-Allow-Methods"), "DELETE");
    assert_contains(reply_header(got, "Access-Control-Allow-Headers"), "Authorization");
    assert_contains(reply_header(got, "Access-Control-Allow-Headers"), "Idempotency-Key");
}
END_TEST

START_TEST(an_allowed_page_can_read_replies_streams_and_errors) {
    const reply replies[] = {
        call_with(LIST("Origin: " SITE, READER), "GET /v1/sets", NULL),
        call_with(LIST("Origin: " SITE, READER), "GET /v1/sets/s/boxes", NULL),
        list_sets_with("Origin: " SITE),
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        ck_assert_int_eq(replies[i].status, i < 2 ? 200 : 401);
        ck_assert_pstr_eq(reply_header(replies[i], ALLOW_ORIGIN), SITE);
        ck_assert_pstr_eq(reply_header(replies[i], "Vary"), "Origin");
        assert_contains(reply_header(replies[i], "Access-Control-Expose-Headers"),
                        "Aabbd-Revision");
    }
    ck_assert_ptr_null(reply_header(list_sets_with(READER), ALLOW_ORIGIN));
}
END_TEST

START_TEST(other_pages_are_refused_even_with_a_token) {
    const char *others[] = {"http://editor.example", SITE ":8443", SITE ".other.example", "null"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const char *origin = kept_printf("Origin: %s", others[i]);
        reply got = call_with(LIST(origin, WRITER), "DELETE /v1/sets/s", NULL);
        assert_problem(got, 403, FORBIDDEN);
        ck_assert_ptr_null(reply_header(got, ALLOW_ORIGIN));
        assert_problem(preflight_from(others[i]), 403, FORBIDDEN);
    }
}
END_TEST

START_TEST(without_a_token_only_its_own_pages_are_served) {
    ck_assert_int_eq(list_sets_with(kept_printf("Origin: http://%s", served->address)).status, 200);
    assert_problem(list_sets_with("Origin: http://127.0.0.1:1"), 403, FORBIDDEN);
    assert_problem(call_with(LIST("Origin: " SITE), "PUT /v1/sets/s", NULL), 403, FORBIDDEN);
    assert_problem(call_with(LIST("Origin: http://rebound.example", "Host: rebound.example"),
                             "PUT /v1/sets/s", NULL),
                   403, FORBIDDEN);
    assert_reply(call("GET /v1/sets", NULL), "{'sets':[]}");
}
END_TEST

START_TEST(without_a_token_the_host_must_be_loopback) {
    const char *const *loopback =
        LIST("localhost", "LocalHost:80", "localhost.", "a.localhost:1", "127.8.9.1:1", "[::1]:1");
    const char *const *foreign =
        LIST("boxes.example", "localhost.example", "notlocalhost", "127.0.0.1.example:1",
             "192.0.2.1", "[2001:db8::1]", "[", ":");
    for (; *loopback; loopback++) {
        assert_reply(list_sets_with(kept_printf("Host: %s", *loopback)), "{'sets':[]}");
    }
    for (; *foreign; foreign++) {
        assert_problem(list_sets_with(kept_printf("Host: %s", *foreign)), 403, FORBIDDEN);
    }
}
END_TEST

START_TEST(a_star_allows_every_page_and_echoes_none) {
    served = daemon_start(LIST("--memory", "--allow-origin", "*"), NULL);
    ck_assert_pstr_eq(reply_header(list_sets_with("Origin: " SITE), ALLOW_ORIGIN), "*");
    ck_assert_pstr_eq(reply_header(preflight_from("null"), ALLOW_ORIGIN), "*");
    daemon_stop(served);
}
END_TEST

START_TEST(a_read_token_alone_lets_nobody_write) {
    served = daemon_start(NULL, LIST("AABBD_READ_TOKEN=" READ_TOKEN));
    assert_reply(list_sets_with(READER), "{'sets':[]}");
    assert_problem(call_with(LIST(READER), "PUT /v1/sets/s", NULL), 403, FORBIDDEN);
    assert_problem(call_with(LIST("Authorization: Bearer "), "PUT /v1/sets/s", NULL), 401,
                   UNAUTHORIZED);
    daemon_stop(served);
}
END_TEST

static void assert_no_start(const char *const *flags, const char *variable, const char *cause) {
    finished_run run = daemon_run(flags, LIST("AABBD_MEMORY=1", variable));
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.errors, cause);
    ck_assert_ptr_null(strstr(run.errors, "secret-"));
}

START_TEST(an_unsafe_start_is_refused_with_its_cause) {
    scratch_file("blank", aabb_text_of("\r\n"));
    scratch_file("two", aabb_text_of(WRITE_TOKEN "\n" READ_TOKEN "\n"));
    scratch_file("wide", (aabb_text){"\xff\xfes\0e\0", 6});
    scratch_file("long", aabb_text_of(kept_repeat("secret-", 600)));
    scratch_file("token", aabb_text_of(WRITE_TOKEN));
    assert_no_start(LIST("--listen", "0.0.0.0:0"), NULL, "--no-auth");
    assert_no_start(NULL, "AABBD_TOKEN=", "AABBD_TOKEN is empty");
    assert_no_start(LIST("--no-auth"), "AABBD_READ_TOKEN= ", "AABBD_READ_TOKEN is empty");
    assert_no_start(LIST("--token-file", "blank"), NULL, "--token-file is empty");
    assert_no_start(LIST("--token-file", "two"), NULL, "several lines");
    assert_no_start(LIST("--token-file", "wide"), NULL, "UTF-16");
    assert_no_start(LIST("--token-file", "long"), NULL, "4 KiB");
    assert_no_start(LIST("--token-file", WRITE_TOKEN), NULL, "cannot read");
    assert_no_start(LIST("--token=" WRITE_TOKEN), NULL, "unknown argument --token");
    static const char url[] = "postgresql://user:" WRITE_TOKEN "@127.0.0.1/db";
    assert_no_start(LIST(url), NULL, "unknown argument (not shown)");
    assert_no_start(LIST("--postgres-connections", url), NULL, "not a number");
    assert_no_start(LIST("--read-token-file", "token"), "AABBD_TOKEN=" WRITE_TOKEN, "the same");
    assert_no_start(LIST("--allow-origin", SITE "/level"), NULL, "no path");
}
END_TEST

Suite *test_suite(void) {
    TCase *open;
    Suite *suite = suite_with_daemon("access", &open);
    tcase_add_test(open, without_a_token_only_its_own_pages_are_served);
    tcase_add_test(open, without_a_token_the_host_must_be_loopback);

    TCase *guarded = suite_add_case(suite, "tokens");
    tcase_add_checked_fixture(guarded, start_guarded, stop_and_search_log);
    tcase_add_test(guarded, either_token_reads);
    tcase_add_test(guarded, only_the_write_token_writes);
    tcase_add_test(guarded, a_connection_keeps_no_rights);
    tcase_add_test(guarded, a_kept_reply_is_for_writers_alone);
    tcase_add_test(guarded, a_token_must_match_whole);
    tcase_add_test(guarded, a_client_with_no_token_learns_only_that_it_is_up);
    tcase_add_test(guarded, a_client_with_no_token_cannot_make_it_hold_a_body);
    tcase_add_test(guarded, with_a_token_any_host_will_do);
    tcase_add_test(guarded, a_preflight_needs_no_token);
    tcase_add_test(guarded, an_allowed_page_can_read_replies_streams_and_errors);
    tcase_add_test(guarded, other_pages_are_refused_even_with_a_token);

    TCase *starts = suite_add_case(suite, "starts");
    tcase_add_test(starts, a_star_allows_every_page_and_echoes_none);
    tcase_add_test(starts, a_read_token_alone_lets_nobody_write);
    tcase_add_test(starts, an_unsafe_start_is_refused_with_its_cause);
    return suite;
}
