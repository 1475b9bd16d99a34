/* Watches and exports, for clients that guess a charset, or end a line where Unicode does. */
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <aabb/version.h>

/* U+2027, U+202F and U+00A0 have the same first bytes as the separators, and end no line. */
#define ITEM(next_line, line, paragraph)                                                           \
    "'id':'café" line paragraph "'," UNIT ",'layers':1,'data':{'" next_line "':'" line line        \
    "\\\\" paragraph "\xE2\x80\xA7\xE2\x80\xAF\xC2\xA0\\u000b\\f\\u001c" next_line "'}"
#define RAW ITEM("\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9")
#define ESCAPED ITEM("\\u0085", "\\u2028", "\\u2029")
#define WATCH "{'op':'intersecting','box':{" UNIT "},'fields':['id','data']}"

START_TEST(an_export_escapes_line_separators_and_loads_again) {
    load("{" RAW "}{'id':'z'," UNIT "}");
    reply exported = call("GET /v1/sets/s/boxes", NULL);
    ck_assert_pstr_eq(reply_header(exported, "Content-Type"),
                      "application/x-ndjson; charset=utf-8");
    ck_assert_str_eq(exported.body, kept_json("{" ESCAPED "}\n{'id':'z'," UNIT ",'layers':1}\n"));

    raw_client old = raw_connect(served);
    raw_send(old, "GET /v1/sets/s/boxes HTTP/1.0\r\n\r\n");
    ck_assert_str_eq(raw_read_reply(old).body, exported.body);
    raw_close(old);

    load(exported.body);
    assert_contains(call("GET /v1/sets/s/boxes/caf%C3%A9%E2%80%A8%E2%80%A9", NULL).body,
                    kept_json(RAW));
}
END_TEST

START_TEST(the_largest_data_loads_again_with_its_escapes) {
    const char *data = kept_repeat("\xC2\x85", (AABB_DATA_MAX_BYTES - 2) / 2);
    load(kept_printf("{'id':'a'," UNIT ",'data':'%s'}", data));
    load(call("GET /v1/sets/s/boxes", NULL).body);
    ck_assert(
        strcmp(reply_member(call("GET /v1/sets/s/boxes/a", NULL), "data")->valuestring, data) == 0);
}
END_TEST

START_TEST(a_watch_escapes_line_separators) {
    load("{'id':'a\xE2\x80\xA8'," UNIT ",'data':'\xC2\x85'}");
    event_stream stream = events_watch(served, "", WATCH);
    ck_assert_pstr_eq(reply_header(stream.head, "Content-Type"),
                      "text/event-stream; charset=utf-8");
    assert_contains(events_next(&stream).data, kept_json("{'id':'a\\u2028','data':'\\u0085'}"));
    load("{'id':'b'," UNIT ",'data':['\xE2\x80\xA9']}");
    const char *change = events_next(&stream).data;
    assert_contains(change, kept_json("'entered':[{'id':'b','data':['\\u2029']}]"));
    assert_contains(change, kept_json("'exited':[{'id':'a\\u2028'"));
    raw_close(stream.client);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("the text of streams", &tests);
    tcase_add_test(tests, an_export_escapes_line_separators_and_loads_again);
    tcase_add_test(tests, the_largest_data_loads_again_with_its_escapes);
    tcase_add_test(tests, a_watch_escapes_line_separators);
    return suite;
}
