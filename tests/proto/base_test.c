#include "core/memory/memory.h"
#include "proto/base/arena.h"
#include "proto/base/json_string.h"
#include "proto/base/names.h"
#include "proto/base/utf8.h"
#include "tests/support/failing_memory.h"
#include "tests/support/kept.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <cJSON.h>

#define REPLACEMENT "\xEF\xBF\xBD"

START_TEST(arena_blocks_are_aligned_and_apart) {
    enum {
        COUNT = 500
    };
    arena memory = {0};
    rng random = {1};
    char *blocks[COUNT];
    size_t sizes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sizes[i] = rng_below(&random, i % 100 == 50 ? 3000000 : 200);
        blocks[i] = arena_alloc(&memory, sizes[i]);
        ck_assert(blocks[i] && (uintptr_t)blocks[i] % _Alignof(double) == 0);
        memset(blocks[i], i % 128, sizes[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        ck_assert(sizes[i] == 0 || (blocks[i][0] == i % 128 && blocks[i][sizes[i] - 1] == i % 128));
    }
    arena_free(&memory);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}
END_TEST

START_TEST(a_reset_arena_keeps_only_a_small_block) {
    arena memory = {0};
    ck_assert_ptr_nonnull(arena_alloc(&memory, 1 << 20));
    arena_reset(&memory);
    ck_assert_uint_eq(aabb_memory_used(), 0);

    ck_assert_ptr_nonnull(arena_alloc(&memory, 0));
    size_t small_bytes = aabb_memory_used();
    ck_assert_ptr_nonnull(arena_alloc(&memory, 1 << 20));
    arena_reset(&memory);
    ck_assert_uint_eq(aabb_memory_used(), small_bytes);
    ck_assert_ptr_null(arena_alloc(&memory, SIZE_MAX));

    memory_fail_after(0);
    ck_assert_ptr_nonnull(arena_alloc(&memory, 1000));
    ck_assert_ptr_null(arena_alloc(&memory, 1 << 20));
    ck_assert_ptr_nonnull(arena_alloc(&memory, 1000));
    arena_free(&memory);
}
END_TEST

static const struct {
    const char *text;
    size_t valid;
} utf8_cases[] = {
    {"", 0},
    {"more than eight ASCII bytes", 27},
    {"\xC2\x80\xDF\xBF\xE0\xA0\x80\xED\x9F\xBF\xEE\x80\x80\xF0\x90\x80\x80\xF4\x8F\xBF\xBF", 21},
    {"seven b\xE9 and then more", 7},
    {"a\x80", 1},
    {"a\xC1\xBF", 1},         /* overlong */
    {"a\xE0\x9F\xBF", 1},     /* overlong */
    {"a\xF0\x8F\xBF\xBF", 1}, /* overlong */
    {"a\xED\xA0\x80", 1},     /* a surrogate */
    {"a\xF4\x90\x80\x80", 1}, /* past U+10FFFF */
    {"a\xF5\x80\x80\x80", 1},
    {"a\xE2\x82", 1},
    {"a\xF0\x9F\x98z", 1},
};

START_TEST(utf8_stops_at_the_first_fault) {
    ck_assert_uint_eq(utf8_valid_prefix(aabb_text_of(utf8_cases[_i].text)), utf8_cases[_i].valid);
}
END_TEST

static const char *as_json_string(aabb_text text) {
    buffer out = {0};
    json_write_string(&out, text);
    const char *json = kept_copy(buffer_text(&out));
    buffer_free(&out);
    return json;
}

START_TEST(strings_are_escaped_and_mended) {
    ck_assert_str_eq(as_json_string((aabb_text){0}), "\"\"");
    ck_assert_str_eq(as_json_string(TEXT("crate/7")), "\"crate/7\"");
    ck_assert_str_eq(as_json_string(TEXT("crate\"")), "\"crate\\\"\"");
    ck_assert_str_eq(as_json_string(TEXT("crate/7 é")), "\"crate/7 é\"");
    ck_assert_str_eq(as_json_string(TEXT("\"\\\n\t\0\x1F")), "\"\\\"\\\\\\n\\t\\u0000\\u001f\"");
    ck_assert_str_eq(as_json_string(TEXT("\xE9t\xC3")), "\"" REPLACEMENT "t" REPLACEMENT "\"");
}
END_TEST

START_TEST(a_problem_is_written_whole) {
    problem error;
    ck_assert(!problem_set(&error, PROBLEM_INVERTED_BOX, "min is %d", 2));
    problem_set(&error, error.kind, "in \"a\": %s", error.detail);
    error.has_pointer = true;
    error.line = 7;
    buffer out = {0};
    problem_write(&out, &error, (json_style){0});
    ck_assert_str_eq(kept_copy(buffer_text(&out)),
                     kept_json("{'status':400,'code':'inverted_box','title':'Inverted box',"
                               "'detail':'in \\'a\\': min is 2','pointer':'','line':7}"));
    buffer_free(&out);

    problem_no_memory(&error);
    ck_assert(!error.has_pointer && error.line == 0);
    ck_assert_int_eq(problem_status(error.kind), 507);
    ck_assert_str_eq(problem_code(error.kind), "out_of_memory");
}
END_TEST

START_TEST(the_longest_problems_are_valid_and_bounded) {
    static const char *const fillers[] = {"\x01", "\xFF", "€"};
    problem error;
    problem_set(&error, PROBLEM_BAD_VALUE, "%s", kept_repeat(fillers[_i], 5000));
    memcpy(error.pointer, error.detail, sizeof error.pointer - 1);
    error.has_pointer = true;
    error.line = UINT64_MAX;
    buffer out = {0};
    problem_write(&out, &error, (json_style){0});
    ck_assert_uint_lt(out.length, PROBLEM_MAX_BYTES);
    ck_assert_uint_eq(utf8_valid_prefix(buffer_text(&out)), out.length);
    cJSON *document = cJSON_ParseWithLength(out.bytes, out.length);
    ck_assert_ptr_nonnull(document);
    cJSON_Delete(document);
    buffer_free(&out);
}
END_TEST

START_TEST(statuses_become_problems) {
    problem error;
    ck_assert(problem_check(&error, AABB_OK));
    ck_assert(!problem_check(&error, AABB_NO_MEMORY) && error.kind == PROBLEM_OUT_OF_MEMORY);
    ck_assert(!problem_check(&error, AABB_INVALID) && error.kind == PROBLEM_BAD_VALUE);
    ck_assert(!problem_check(&error, AABB_NOT_FOUND) && error.kind == PROBLEM_NO_SUCH_BOX);
    ck_assert(!problem_check(&error, AABB_DUPLICATE) && error.kind == PROBLEM_ID_CONFLICT);
    ck_assert(!problem_check(&error, AABB_INTERRUPTED) && error.kind == PROBLEM_TOO_MUCH_WORK);
}
END_TEST

typedef bool name_rule(aabb_text name, problem *error);

static void assert_refused(name_rule *check, const char *name, const char *reason) {
    problem error = {0};
    ck_assert_msg(!check(aabb_text_of(name), &error), "accepted \"%s\"", name);
    ck_assert_int_eq(error.kind, PROBLEM_BAD_VALUE);
    ck_assert_msg(strstr(error.detail, reason), "\"%s\" lacks \"%s\"", error.detail, reason);
}

START_TEST(set_names) {
    problem error;
    ck_assert(names_check_set(TEXT("_Level-1.b"), &error));
    ck_assert(names_check_set(aabb_text_of(kept_repeat("9", 128)), &error));
    assert_refused(names_check_set, kept_repeat("9", 129), "not 129");
    assert_refused(names_check_set, "", "not 0");
    assert_refused(names_check_set, ".hidden", "must start");
    assert_refused(names_check_set, "-a", "must start");
    assert_refused(names_check_set, "a b", "only ASCII");
    assert_refused(names_check_set, "é", "only ASCII");
}
END_TEST

START_TEST(ids) {
    problem error;
    ck_assert(names_check_id(TEXT("a/b \"c\" \xC2\xA0😀"), &error));
    ck_assert(names_check_id(TEXT("..."), &error));
    ck_assert(names_check_id(aabb_text_of(kept_repeat("é", 128)), &error));
    ck_assert(!names_check_id(TEXT("a\0b"), &error));
    assert_refused(names_check_id, kept_repeat("a", 257), "not 257");
    assert_refused(names_check_id, "", "not 0");
    assert_refused(names_check_id, ".", "URL");
    assert_refused(names_check_id, "..", "URL");
    assert_refused(names_check_id, "a\x1F", "U+001F");
    assert_refused(names_check_id, "a\x7F", "U+007F");
    assert_refused(names_check_id, "a\xC2\x9F", "U+009F");
    assert_refused(names_check_id, "a\xC2", "byte 2");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("base", &tests);
    tcase_add_test(tests, arena_blocks_are_aligned_and_apart);
    tcase_add_test(tests, a_reset_arena_keeps_only_a_small_block);
    tcase_add_loop_test(tests, utf8_stops_at_the_first_fault, 0,
                        sizeof utf8_cases / sizeof *utf8_cases);
    tcase_add_test(tests, strings_are_escaped_and_mended);
    tcase_add_test(tests, a_problem_is_written_whole);
    tcase_add_loop_test(tests, the_longest_problems_are_valid_and_bounded, 0, 3);
    tcase_add_test(tests, statuses_become_problems);
    tcase_add_test(tests, set_names);
    tcase_add_test(tests, ids);
    return suite;
}
