/* `vectors=object` and `revisions=string` on every route, and revisions in URLs. */
#include "proto/base/body_form.h"
#include "tests/api/events.h"
#include "tests/api/fixture.h"

#include <inttypes.h>

#define STYLED "?vectors=object&revisions=string"
#define XYZ(x, y, z) "{'x':" #x ",'y':" #y ",'z':" #z "}"
#define NAMED_UNIT "'min':" XYZ(0, 0, 0) ",'max':" XYZ(1, 1, 1)
#define DATA "'data':{'revision':7,'min':[1,2,3]}"
#define ITEM "{'id':'a'," UNIT "," DATA "}"
#define NAMED_ITEM "{'id':'a'," NAMED_UNIT ",'layers':1," DATA "}"
#define INFO "{'bounds':{" NAMED_UNIT "}}"
#define ROUNDED "1.7985170308485e+15"
#define REMEDY "{'code':'bad_value','detail':'~revisions=string'}"

static const char *as_string(const char *name, uint64_t revision) {
    return kept_printf("{'%s':'%" PRIu64 "'}", name, revision);
}

static reply keyed(const char *line, const char *json) {
    return client_send(served,
                       (request){line, aabb_text_of(kept_json(json)), LIST("Idempotency-Key: k")});
}

START_TEST(each_reply_with_a_revision_has_the_style) {
    static const struct {
        const char *line, *body, *answer;
        bool writes;
    } routes[] = {
        {"GET /v1/sets/s", NULL, INFO, false},
        {"PUT /v1/sets/s", "[]", INFO, false},
        {"PUT /v1/sets/s/boxes", "{'id':'a','m_Center':'(0.5, 0.5, 0.5)','m_Extent':[0.5,0.5,0.5]}",
         INFO, true},
        {"POST /v1/sets/s/boxes", NAMED_ITEM, INFO, true},
        {"PUT /v1/sets/s/boxes/a", ITEM, NAMED_ITEM, true},
        {"GET /v1/sets/s/boxes/a", NULL, NAMED_ITEM, false},
        {"POST /v1/sets/s/get", "{'ids':['a']}", "{'items':[" NAMED_ITEM "]}", false},
        {"POST /v1/sets/s/batch", "{'ops':[{'op':'segment','from':[-1,0.5,0.5],'to':[1,0.5,0.5]}]}",
         "{'results':[{'hits':[{'point':" XYZ(0, 0.5, 0.5) ",'normal':" XYZ(-1, 0, 0) "}]}]}",
         false},
        {"POST /v1/sets/s/segment",
         "{'each':{'from':[[-1,0,0]]},'to':[1,0,0],'fields':['point','box','data']}",
         "{'columns':{'point':[" XYZ(0, 0, 0) "],'box':[{" NAMED_UNIT
                                              "}],'data':[{'revision':7,'min':[1,2,3]}]}}",
         false},
        {"POST /v1/sets/s/slide", "{'id':'a','each':{'by':[[0,0,0]]}}",
         "{'boxes':[{" NAMED_UNIT "}]}", false},
        {"DELETE /v1/sets/s", "[]", INFO, false},
    };
    uint64_t revision = load(ITEM);
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        const reply got = call(kept_printf("%s" STYLED, routes[i].line), routes[i].body);
        revision += routes[i].writes;
        assert_reply_has(got, routes[i].answer);
        assert_reply_has(got, as_string("revision", revision));
    }
}
END_TEST

START_TEST(so_have_lists_exports_and_the_calculator) {
    const uint64_t revision = load(ITEM);
    const reply sets = call("GET /v1/sets" STYLED, NULL);
    assert_reply_has(sets, "{'sets':[" INFO "]}");
    assert_reply_has(sets, kept_printf("{'sets':[%s]}", as_string("revision", revision)));
    assert_reply_has(call("GET /v1/stats" STYLED, NULL),
                     kept_printf("{'sets':[%s]}", as_string("oldest_revision", revision)));
    ck_assert_str_eq(call("GET /v1/sets/s/boxes" STYLED, NULL).body, kept_json(NAMED_ITEM "\n"));
    assert_reply(call("POST /v1/box/translate" STYLED,
                      "{'box':'[P: (1, 0, 0), S: (1, 1, 1)]','by':'(-1, 0, 0)'}"),
                 "{'result':{" NAMED_UNIT "}}");
}
END_TEST

START_TEST(each_parameter_works_alone_and_for_one_request) {
    const uint64_t revision = load(ITEM);
    const reply named = call("GET /v1/sets/s/boxes/a?vectors=object&revisions=number", NULL);
    assert_reply(named, NAMED_ITEM);
    ck_assert_uint_eq(reply_revision(named), revision);
    const reply quoted = call("GET /v1/sets/s/boxes/a?revisions=string&vectors=array", NULL);
    assert_reply_has(quoted, ITEM);
    assert_reply_has(quoted, as_string("revision", revision));
    ck_assert_uint_eq(reply_revision(call("GET /v1/sets/s/boxes/a", NULL)), revision);

    for (const char *const *query =
             LIST("vectors", "vectors=", "vectors=objects", "revisions=object",
                  "vectors=object&vectors=object", "revisions=number&revisions=string");
         *query; query++) {
        assert_problem(call(kept_printf("DELETE /v1/sets/s?%s", *query), NULL), 400,
                       "{'code':'bad_value'}");
    }
}
END_TEST

START_TEST(a_packed_reply_has_the_style_outside_its_data) {
    const uint64_t revision = load(ITEM);
    const char *ops =
        "{'ops':[{'op':'hull'},{'op':'nearest','each':{'point':[[0,0,0]]},'fields':['box']}]}";
    const reply got =
        client_send(served, (request){"POST /v1/sets/s/batch" STYLED, aabb_text_of(kept_json(ops)),
                                      LIST("Accept: " PACKED_MEDIA_TYPE)});
    const char *json = got.body + sizeof(uint64_t);
    assert_contains(json, kept_json(kept_printf("{'revision':'%" PRIu64 "'", revision)));
    assert_contains(json, kept_json(NAMED_UNIT));
    assert_contains(json, kept_json("'box':{'type':'f64','offset':8,'count':6}"));
}
END_TEST

START_TEST(equal_watches_keep_their_own_styles) {
    uint64_t revision = load(ITEM);
    const char *query = "{'op':'within','planes':{},'fields':['box']}";
    event_stream usual = events_watch(served, "", query);
    event_stream styled =
        events_request(served, raw_request("POST /v1/sets/s/watch" STYLED, "", query));
    for (int i = 0; i < 2; i++) {
        const event plain = events_next(&usual);
        assert_contains(plain.data, kept_json(kept_printf("{'revision':%" PRIu64 ",", revision)));
        assert_contains(plain.data, kept_json(UNIT));
        const event named = events_next(&styled);
        ck_assert_uint_eq(named.id, revision);
        assert_contains(named.data, kept_json(kept_printf("{'revision':'%" PRIu64 "',", revision)));
        assert_contains(named.data, kept_json(NAMED_UNIT));
        revision = reply_revision(call("PUT /v1/sets/s/boxes/b", "{" UNIT "}"));
    }
}
END_TEST

START_TEST(a_retry_gets_the_style_even_once_its_reply_is_gone) {
    const uint64_t revision = load(ITEM) + 1;
    const reply first = keyed("PUT /v1/sets/s/boxes/a" STYLED, ITEM);
    assert_reply(first, NAMED_ITEM);
    ck_assert_str_eq(keyed("PUT /v1/sets/s/boxes/a" STYLED, ITEM).body, first.body);
    assert_problem(keyed("PUT /v1/sets/s/boxes/a", ITEM), 422, "{'code':'key_reused'}");
    assert_reply_has(call("DELETE /v1/sets/s", NULL), "{}");
    load(ITEM);
    assert_problem(keyed("PUT /v1/sets/s/boxes/a" STYLED, ITEM), 410,
                   as_string("revision", revision));
}
END_TEST

START_TEST(a_revision_in_a_url_may_end_in_point_zero_but_not_be_rounded) {
    const uint64_t revision = load(ITEM);
    for (const char *const *line = LIST("GET /v1/sets/s?min_revision=", "GET /v1/sets/s/boxes?at=",
                                        "POST /v1/sets/s/hull?if_revision=");
         *line; line++) {
        ck_assert_int_eq(call(kept_printf("%s%" PRIu64 ".0", *line, revision), NULL).status, 200);
        for (const char *const *end = LIST(".", ".5", ".0.0", "%"); *end; end++) {
            assert_problem(call(kept_printf("%s%" PRIu64 "%s", *line, revision, *end), NULL), 400,
                           "{'code':'bad_value'}");
        }
        assert_problem(call(kept_printf("%s" ROUNDED, *line), NULL), 400, REMEDY);
        assert_problem(call(kept_printf("%s1.7985170308485e%%2B15", *line), NULL), 400, REMEDY);
    }
    assert_problem(
        call(kept_printf("POST /v1/sets/s/hull?if_revision=%" PRIu64 ".0", revision - 1), NULL),
        409, "{'code':'revision_conflict'}");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_daemon("json style", &tests);
    tcase_add_test(tests, each_reply_with_a_revision_has_the_style);
    tcase_add_test(tests, so_have_lists_exports_and_the_calculator);
    tcase_add_test(tests, each_parameter_works_alone_and_for_one_request);
    tcase_add_test(tests, a_packed_reply_has_the_style_outside_its_data);
    tcase_add_test(tests, equal_watches_keep_their_own_styles);
    tcase_add_test(tests, a_retry_gets_the_style_even_once_its_reply_is_gone);
    tcase_add_test(tests, a_revision_in_a_url_may_end_in_point_zero_but_not_be_rounded);
    return suite;
}
