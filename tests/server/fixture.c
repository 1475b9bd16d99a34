#include "tests/server/fixture.h"

#include "core/memory/memory.h"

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

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "no %s in %.1000s", part, text);
}

uint64_t number_in_reply(const char *name) {
    char key[64];
    int length = snprintf(key, sizeof key, "\"%s\":", name);
    assert_contains(the_harness.output, key);
    return strtoull(strstr(the_harness.output, key) + length, NULL, 10);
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
