#include "proto/json/parse.h"
#include "proto/json/pointer.h"
#include "proto/json/write.h"
#include "tests/proto/fake_world.h"
#include "tests/support/failing_memory.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <float.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static arena memory;
static problem error;

static void free_memory(void) {
    arena_free(&memory);
}

/* From a block of exactly its size, so that a sanitizer sees any read past the end. */
static const cJSON *parse(aabb_text text) {
    char *copy = malloc(text.length);
    ck_assert_ptr_nonnull(copy);
    memcpy(copy, text.bytes, text.length);
    const cJSON *root =
        json_parse_body((aabb_text){copy, text.length}, JSON_NO_OPS, &memory, &error);
    free(copy);
    return root;
}

static const struct {
    const char *text, *detail;
} malformed[] = {
    {"{\"a\":1,}", "line 1, column 7: a trailing comma"},
    {"[1,\r\n 2 ,\n]", "line 2, column 4: a trailing comma"},
    {"{\n  // note\n}", "line 2, column 3: JSON has no comments"},
    {"{'a':1}", "line 1, column 2: strings need double quotes"},
    {"{a:1}", "line 1, column 2: names and strings need double quotes"},
    {"{\xE2\x80\x9C", "line 1, column 2: strings need straight"},
    {"[\"\xC3\xA9\",NaN]", "line 1, column 6: JSON has no NaN"},
    {"[-Infinity]", "line 1, column 2: JSON has no Infinity"},
    {"[True]", "line 1, column 2: true is written in lower case"},
    {"\xFF\xFE{", "line 1, column 1: the text is UTF-16"},
    {"[01]", "line 1, column 2: a number cannot have a leading zero"},
    {"[-00]", "line 1, column 2: a number cannot have a leading zero"},
    {"[1.]", "line 1, column 2: a number lacks a digit"},
    {"[1.e3]", "line 1, column 2: a number lacks a digit"},
    {"[1e+]", "line 1, column 2: a number lacks a digit"},
    {"-", "line 1, column 1: a number lacks a digit"},
    {"[.5]", "line 1, column 2: a number needs a digit"},
    {"[-.5]", "line 1, column 2: a number needs a digit"},
    {"[+1]", "line 1, column 2: a number cannot start"},
    {"[1-2]", "line 1, column 3: a comma"},
    {"[\"a\tb\"]", "line 1, column 4: a line break or control"},
    {"[\"C:\\dir\"]", "line 1, column 5: a bad escape"},
    {"[\"\\u12G4\"]", "line 1, column 3: a bad escape"},
    {"[\"\\ud83d\"]", "line 1, column 3: half of a surrogate pair"},
    {"[\"\\ude00\\ude00\"]", "line 1, column 3: half of a surrogate pair"},
    {"[\"caf\xE9\"]", "line 1, column 6: a string is not UTF-8"},
    {"[\"\xC0\x80\"]", "line 1, column 3: a string is not UTF-8"},
    {"[\"open", "line 1, column 2: a string has no closing quote"},
    {"[1,\x0B 2]", "line 1, column 4: an unexpected character"},
    {"{\"a\":[1", "line 1, column 8: the text ends before"},
    {"[1 2]", "line 1, column 4: a comma"},
    {"[1.2345 6.789]", "line 1, column 9: a comma"},
    {"[1-2.345]", "line 1, column 3: a comma"},
    {"{\"a\":1.2345:6}", "line 1, column 12: a comma"},
    {"1.2345 null", "line 1, column 8: more text follows"},
    {"[1}", "line 1, column 3: a comma"},
    {"{}}", "line 1, column 3: a bracket closes nothing"},
    {"{}\n{}", "line 2, column 1: more text follows"},
};

START_TEST(malformed_text_is_placed_and_explained) {
    ck_assert_ptr_null(parse(aabb_text_of(malformed[_i].text)));
    ck_assert_int_eq(error.kind, PROBLEM_BAD_JSON);
    ck_assert_msg(strstr(error.detail, malformed[_i].detail) == error.detail, "%s", error.detail);
}
END_TEST

START_TEST(utf16_without_a_mark_is_recognised) {
    ck_assert_ptr_null(parse(TEXT("{\0}\0")));
    ck_assert_ptr_nonnull(strstr(error.detail, "UTF-16"));
}
END_TEST

static const char *const without_members[] = {"", " \r\n", "\xEF\xBB\xBF", "\xEF\xBB\xBF{}\r\n"};

START_TEST(a_blank_body_is_an_empty_object) {
    const cJSON *root =
        json_parse_body(aabb_text_of(without_members[_i]), JSON_NO_OPS, &memory, &error);
    ck_assert(cJSON_IsObject(root) && !root->child);
}
END_TEST

START_TEST(every_prefix_of_a_document_is_refused) {
    const aabb_text whole = TEXT("{\"a\\n\\ud83d\\ude00\xC3\xA9\":[-1.5e+3,0,true,false,null,{}]}");
    for (size_t length = 1; length < whole.length; length++) {
        ck_assert_ptr_null(parse((aabb_text){whole.bytes, length}));
        ck_assert_int_eq(error.kind, PROBLEM_BAD_JSON);
    }
    const cJSON *root = parse(whole);
    ck_assert_ptr_nonnull(root);
    ck_assert_str_eq(root->child->string, "a\n\xF0\x9F\x98\x80\xC3\xA9");
}
END_TEST

START_TEST(a_number_may_have_many_digits) {
    const cJSON *root = parse(TEXT("[0.000100000000000000004792173602385929598312941379845142364501"
                                   "953125,1000000000000000000000000000000000000000000000000000000"
                                   "0000000000000000e-70]"));
    ck_assert_msg(root, "%s", error.detail);
    ck_assert(root->child->valuedouble == 1e-4 && root->child->next->valuedouble == 1);
}
END_TEST

START_TEST(numbers_and_nulls_keep_their_places) {
    const cJSON *root = parse(TEXT("[null,1.25,{\"1234\":[7,-0.0,null],\"null\":\"2.50\"},1e999,"
                                   "1e-999,[[]],null,-4096]"));
    const cJSON *inner = cJSON_GetObjectItem(cJSON_GetArrayItem(root, 2), "1234");
    ck_assert(signbit(cJSON_GetArrayItem(inner, 1)->valuedouble));
    ck_assert(cJSON_GetNumberValue(cJSON_GetArrayItem(root, 3)) == INFINITY);
    cJSON *expected = cJSON_Parse("{\"1234\":[7,0,null],\"null\":\"2.50\"}");
    ck_assert(cJSON_Compare(cJSON_GetArrayItem(root, 2), expected, true));
    cJSON_Delete(expected);
    ck_assert(cJSON_IsNull(root->child) && cJSON_IsNull(cJSON_GetArrayItem(root, 6)));
    ck_assert(cJSON_GetNumberValue(cJSON_GetArrayItem(root, 1)) == 1.25);
    ck_assert(cJSON_GetNumberValue(cJSON_GetArrayItem(root, 4)) == 0);
    ck_assert(cJSON_GetNumberValue(cJSON_GetArrayItem(root, 7)) == -4096);
}
END_TEST

/* Of every length and magnitude, past both ends of a double's range too. */
START_TEST(numbers_read_as_strtod_reads_them) {
    rng random = {11};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        int length = snprintf(text, sizeof text, "%.*f", (int)rng_below(&random, 25),
                              rng_between(&random, -1000, 1000));
        if (i % 2) {
            snprintf(text + length, sizeof text - (size_t)length, "e%d",
                     (int)rng_below(&random, 660) - 335);
        }
        double read = cJSON_GetNumberValue(parse(aabb_text_of(text)));
        double expected = strtod(text, NULL);
        ck_assert_msg(read == expected && signbit(read) == signbit(expected), "%s", text);
        arena_reset(&memory);
    }
}
END_TEST

START_TEST(nesting_stops_at_64) {
    char text[2 * 65];
    memset(text, '[', 65);
    memset(text + 65, ']', 65);
    ck_assert_ptr_nonnull(parse((aabb_text){text + 1, sizeof text - 2}));
    ck_assert_ptr_null(parse((aabb_text){text, sizeof text}));
    ck_assert_int_eq(error.kind, PROBLEM_TOO_LARGE);
}
END_TEST

START_TEST(a_failed_allocation_is_not_bad_json) {
    char *text = repeated("[", "\"\\u0000\",0.25,null", 2000, "]");
    long spare = 0;
    for (;; spare++) {
        memory_fail_after(spare);
        const cJSON *root = parse(aabb_text_of(text));
        arena_free(&memory);
        if (!memory_restore()) {
            break;
        }
        ck_assert_ptr_null(root);
        ck_assert_int_eq(error.kind, PROBLEM_OUT_OF_MEMORY);
    }
    ck_assert_int_gt(spare, 2);
    free(text);
}
END_TEST

START_TEST(other_users_of_cjson_are_not_disturbed) {
    ck_assert_ptr_nonnull(parse(TEXT("[1]")));
    cJSON *theirs = cJSON_Parse("[\"kept\"]");
    arena_free(&memory);
    ck_assert_str_eq(theirs->child->valuestring, "kept");
    cJSON_Delete(theirs);
}
END_TEST

/* Returns its argument if the fault was always placed after that many spaces. */
static void *parse_repeatedly(void *spaces) {
    const size_t indent = *(size_t *)spaces;
    const aabb_text text = aabb_text_of(&"   [1 2]"[3 - indent]);
    arena own = {0};
    bool placed = true;
    for (int i = 0; i < 20000 && placed; i++) {
        problem own_error;
        size_t offset;
        placed = !json_parse(text, &own, &offset, &own_error) && offset == indent + 3;
        arena_reset(&own);
    }
    arena_free(&own);
    return placed ? spaces : NULL;
}

START_TEST(threads_keep_their_own_faults) {
    size_t indents[] = {0, 3};
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, parse_repeatedly, &indents[1]), 0);
    void *mine = parse_repeatedly(&indents[0]);
    void *theirs;
    pthread_join(other, &theirs);
    ck_assert(mine && theirs);
}
END_TEST

START_TEST(pointers_are_escaped_and_cut_at_a_step) {
    const cJSON *root = parse(TEXT("{\"x\":0,\"a/b~\":[0,{\"\":1}]}"));
    problem_set(&error, PROBLEM_BAD_VALUE, "here");
    ck_assert(json_pointer_add_path(&error, root, root->child->next->child->next->child));
    ck_assert_str_eq(error.pointer, "/a~1b~0/1/");
    char long_name[200] = {0};
    memset(long_name, '/', sizeof long_name - 1);
    ck_assert(!json_pointer_add_name(&error, long_name));
    ck_assert_str_eq(error.pointer, "/a~1b~0/1/");
}
END_TEST

static const struct {
    double value;
    const char *text;
} numbers[] = {
    {0, "0"},
    {-0.0, "-0"},
    {-10, "-10"},
    {0.1, "0.1"},
    {0.1 + 0.2, "0.30000000000000004"},
    {1e15, "1000000000000000"},
    {0x1p53 - 1, "9007199254740991"},
    {1e30, "1e+30"},
    {5e-324, "5e-324"},
    {-DBL_MIN, "-2.2250738585072014e-308"},
    {NAN, "null"},
};

START_TEST(numbers_are_shortest) {
    char text[DIGITS_MAX_BYTES + 1];
    *json_print_number(text, numbers[_i].value) = '\0';
    ck_assert_str_eq(text, numbers[_i].text);
}
END_TEST

static double random_double(rng *random) {
    uint64_t bits = rng_next(random);
    double any;
    memcpy(&any, &bits, sizeof any);
    double near = rng_between(random, -1, 1) * pow(10, rng_below(random, 18));
    const double kinds[] = {isfinite(any) ? any : 0, near, trunc(near), (float)near};
    return kinds[rng_below(random, 4)];
}

START_TEST(doubles_come_back_bit_for_bit) {
    rng random = {1};
    for (int i = 0; i < 200000; i++) {
        const double sent = random_double(&random);
        char text[DIGITS_MAX_BYTES];
        size_t length = (size_t)(json_print_number(text, sent) - text);
        const cJSON *back =
            json_parse_body((aabb_text){text, length}, JSON_NO_OPS, &memory, &error);
        if (!back || back->valuedouble != sent || !signbit(back->valuedouble) != !signbit(sent)) {
            ck_abort_msg("%a was printed as %.*s", sent, (int)length, text);
        }
        arena_reset(&memory);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("json", &tests);
    tcase_add_checked_fixture(tests, NULL, free_memory);
    tcase_add_loop_test(tests, malformed_text_is_placed_and_explained, 0, ROWS(malformed));
    tcase_add_test(tests, utf16_without_a_mark_is_recognised);
    tcase_add_loop_test(tests, a_blank_body_is_an_empty_object, 0, ROWS(without_members));
    tcase_add_test(tests, every_prefix_of_a_document_is_refused);
    tcase_add_test(tests, a_number_may_have_many_digits);
    tcase_add_test(tests, numbers_and_nulls_keep_their_places);
    tcase_add_test(tests, numbers_read_as_strtod_reads_them);
    tcase_add_test(tests, nesting_stops_at_64);
    tcase_add_test(tests, a_failed_allocation_is_not_bad_json);
    tcase_add_test(tests, other_users_of_cjson_are_not_disturbed);
    tcase_add_test(tests, threads_keep_their_own_faults);
    tcase_add_test(tests, pointers_are_escaped_and_cut_at_a_step);
    tcase_add_loop_test(tests, numbers_are_shortest, 0, ROWS(numbers));
    tcase_add_test(tests, doubles_come_back_bit_for_bit);
    return suite;
}
