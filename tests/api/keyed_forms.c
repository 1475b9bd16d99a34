#include "tests/api/keyed_forms.h"

#include "proto/base/body_form.h"

#include <stdlib.h>

enum {
    PACKED_BODY = 1,
    PACKED_REPLY = 2,
    FRAMED_BYTES = 160,
};

static const char step_and_look[] = "{'ops':[{'op':'move','each':{'id':['a'],'by':[[1,0,0]]}},"
                                    "{'op':'nearest','each':{'point':[[0,0,0]]}}]}";

static const char *type_of(bool is_packed) {
    return is_packed ? PACKED_MEDIA_TYPE : "application/json";
}

static reply send_in(const test_daemon *server, int key, int forms) {
    aabb_text body = aabb_text_of(kept_json(step_and_look));
    if (forms & PACKED_BODY) {
        char *framed = kept_printf("%8s%-*s", "", FRAMED_BYTES, body.bytes);
        memset(framed, 0, 8);
        framed[0] = (char)FRAMED_BYTES;
        body = (aabb_text){framed, 8 + FRAMED_BYTES};
    }
    const char *const *headers = LIST(kept_printf("Idempotency-Key: k%d", key),
                                      kept_printf("Content-Type: %s", type_of(forms & PACKED_BODY)),
                                      kept_printf("Accept: %s", type_of(forms & PACKED_REPLY)));
    return client_send(server, (request){"POST /v1/sets/s/batch", body, headers});
}

static aabb_text bytes_of(reply got) {
    return (aabb_text){got.body, strtoul(reply_header(got, "Content-Length"), NULL, 10)};
}

static void assert_has_form(reply got, int forms) {
    ck_assert_msg(got.status == 200, "%s", got.body);
    ck_assert_str_eq(reply_header(got, "Content-Type"), type_of(forms & PACKED_REPLY));
    ck_assert_int_eq(strlen(got.body) < bytes_of(got).length, (forms & PACKED_REPLY) != 0);
}

keyed_forms keyed_forms_write(const test_daemon *server) {
    keyed_forms written;
    for (int forms = 0; forms < KEYED_FORM_COUNT; forms++) {
        written.first[forms] = send_in(server, forms, forms);
        assert_has_form(written.first[forms], forms);
    }
    return written;
}

void keyed_forms_retry(const keyed_forms *written, const test_daemon *server) {
    for (int forms = 0; forms < KEYED_FORM_COUNT; forms++) {
        for (int accepted = 0; accepted <= PACKED_REPLY; accepted += PACKED_REPLY) {
            reply again = send_in(server, forms, (forms & PACKED_BODY) | accepted);
            assert_has_form(again, forms);
            ck_assert(aabb_text_equals(bytes_of(again), bytes_of(written->first[forms])));
        }
        assert_problem(send_in(server, forms, forms ^ PACKED_BODY), 422, "{'code':'key_reused'}");
    }
    assert_reply_has(client_call(server, "GET /v1/sets/s/boxes/a", NULL),
                     kept_printf("{'min':[%d,0,0]}", KEYED_FORM_COUNT));
}
