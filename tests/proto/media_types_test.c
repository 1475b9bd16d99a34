/* The forms that a request's Content-Type and Accept choose, as the parser reads them. */
#include "proto/http/request_parser.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#define PACKED PACKED_MEDIA_TYPE
#define TYPE(value) "Content-Type: " value "\r\n"
#define ACCEPT(value) "Accept: " value "\r\n"

static const struct {
    const char *headers;
    body_form body, reply;
} heads[] = {
    {"", BODY_JSON, BODY_JSON},
    {TYPE("") ACCEPT(""), BODY_JSON, BODY_JSON},
    {TYPE(PACKED), BODY_PACKED, BODY_JSON},
    {ACCEPT(PACKED), BODY_JSON, BODY_PACKED},
    {"content-type:Application/VND.aabbd.Packed \t; v=1\r\nACCEPT: "
     "APPLICATION/vnd.aabbd.PACKED\r\n",
     BODY_PACKED, BODY_PACKED},
    {TYPE(PACKED "2") ACCEPT(PACKED "+json"), BODY_JSON, BODY_JSON},
    {TYPE("application/x-www-form-urlencoded") ACCEPT("*/*"), BODY_JSON, BODY_JSON},
    {TYPE("application/json") TYPE("application/json"), BODY_JSON, BODY_JSON},
    {TYPE("application/json") TYPE(PACKED), BODY_PACKED, BODY_JSON},
    {TYPE(PACKED ", " PACKED), BODY_PACKED, BODY_JSON},
    {TYPE("text/plain; a=\"\\\", " PACKED ";\""), BODY_JSON, BODY_JSON},
    {ACCEPT("text/plain; a=\", " PACKED ",\\"), BODY_JSON, BODY_JSON},
    {ACCEPT("application/*"), BODY_JSON, BODY_JSON},
    {ACCEPT("application/json, text/plain, */*"), BODY_JSON, BODY_JSON},
    {ACCEPT("application/json;q=0, */*"), BODY_JSON, BODY_JSON},
    {ACCEPT("application/json, " PACKED), BODY_JSON, BODY_PACKED},
    {ACCEPT(" ,, " PACKED " ,application/problem+json"), BODY_JSON, BODY_PACKED},
    {ACCEPT("*/*") "X: y\r\n" ACCEPT(PACKED), BODY_JSON, BODY_PACKED},
    {ACCEPT(PACKED ";q=0"), BODY_JSON, BODY_JSON},
    {ACCEPT(PACKED " ; v=\"q=1;\" ; Q=0.000"), BODY_JSON, BODY_JSON},
    {ACCEPT(PACKED ";q=0.001"), BODY_JSON, BODY_PACKED},
    {ACCEPT(PACKED ";q=1.0, application/json;q=0.999"), BODY_JSON, BODY_PACKED},
    {ACCEPT(PACKED ";q=0.9") ACCEPT("application/json"), BODY_JSON, BODY_JSON},
    {ACCEPT(PACKED ";q=0.25, application/json;q=0.3"), BODY_JSON, BODY_JSON},
    {ACCEPT(PACKED ";q=0.5, */*"), BODY_JSON, BODY_JSON},
    {ACCEPT(PACKED ";q=0.5, */*; q=.2"), BODY_JSON, BODY_PACKED},
    {ACCEPT("*/*, application/json;q=0.1, application/*, " PACKED ";q=0.5"), BODY_JSON,
     BODY_PACKED},
};

static media_types read_request(request_parser *parser, const char *headers, size_t piece_bytes) {
    aabb_text rest = aabb_text_of(kept_printf("POST / HTTP/1.1\r\n%sHost: h\r\n\r\n", headers));
    aabb_text piece = {rest.bytes, 0};
    request_event event;
    while ((event = request_parser_next(parser, &piece, NULL)) == REQUEST_NEEDS_INPUT) {
        piece = (aabb_text){rest.bytes, rest.length < piece_bytes ? rest.length : piece_bytes};
        rest = (aabb_text){rest.bytes + piece.length, rest.length - piece.length};
    }
    ck_assert_int_eq(event, REQUEST_HEAD);
    http_head head = *request_parser_head(parser);
    ck_assert(aabb_text_equals(head.header[HEADER_HOST], TEXT("h")));
    ck_assert_int_eq(request_parser_next(parser, &piece, NULL), REQUEST_END);
    return head.media;
}

/* One parser reads them all, so no request may leave anything to the next. */
START_TEST(headers_choose_the_forms) {
    size_t piece_bytes = (size_t[]){1, 7, 1000}[_i];
    request_parser *parser = request_parser_new();
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++) {
        media_types media = read_request(parser, heads[i].headers, piece_bytes);
        ck_assert_msg(media.content == heads[i].body, "body: %s", heads[i].headers);
        ck_assert_msg(media_types_reply_form(&media) == heads[i].reply, "reply: %s",
                      heads[i].headers);
    }
    request_parser_free(parser);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("media_types", &tests);
    tcase_add_loop_test(tests, headers_choose_the_forms, 0, 3);
    return suite;
}
