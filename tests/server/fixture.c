#include "tests/server/fixture.h"

#include "core/memory/memory.h"
#include "tests/support/kept.h"

#include <stdio.h>
#include <stdlib.h>

harness the_harness;

static void set_up(void) {
    harness_init(&the_harness);
}

static void tear_down(void) {
    harness_stop(&the_harness);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

Suite *suite_with_harness(const char *name, TCase **tests) {
    Suite *suite = suite_with_case(name, tests);
    tcase_add_checked_fixture(*tests, set_up, tear_down);
    return suite;
}

void start_harness(void) {
    ck_assert_msg(harness_start(&the_harness), "%s", the_harness.start_problem.detail);
}

const char *expect(int status, const char *line, const char *body) {
    int got = harness_request(&the_harness, line, NULL, body);
    ck_assert_msg(got == status, "%s gave %d, not %d: %.300s", line, got, status,
                  harness_body(&the_harness));
    return harness_body(&the_harness);
}

harness_client *begin_request(const char *line, const char *headers, aabb_text body) {
    kept_stream text;
    FILE *out = kept_stream_open(&text);
    fprintf(out, HARNESS_HEAD_FORMAT, line, headers, body.length);
    fwrite(body.bytes, 1, body.length, out);
    harness_client *client = keep(malloc(sizeof *client));
    harness_client_open(client, &the_harness, kept_stream_close(&text), HARNESS_PIECE_BYTES);
    harness_client_advance(client);
    ck_assert_msg(client->need == NEED_ENGINE, "%s was answered on the loop", line);
    return client;
}

const char *expect_reply(int status, harness_client *client) {
    const char *output = harness_client_finish(client);
    ck_assert_msg(harness_status(&the_harness) == status, "not %d: %.500s", status, output);
    return harness_body(&the_harness);
}

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "no %s in %.1000s", part, text);
}

uint64_t number_in_reply(const char *name) {
    char key[64];
    int length = snprintf(key, sizeof key, "\"%s\":", name);
    assert_contains(the_harness.output, key);
    return strtoull(strstr(the_harness.output, key) + length, NULL, 10);
}

uint64_t load_row(int count) {
    char *lines = row_of_boxes(count);
    expect(200, "PUT /v1/sets/s/boxes", lines);
    free(lines);
    return number_in_reply("revision");
}

char *row_of_boxes(int count) {
    char *lines;
    size_t length;
    FILE *out = open_memstream(&lines, &length);
    for (int i = 0; i < count; i++) {
        fprintf(out, "{\"id\":\"b%d\",\"min\":[%d,0,0],\"max\":[%d,1,1]}\n", i, i, i + 1);
    }
    fclose(out);
    return lines;
}
