/* Placeholders and the cell reader spare cJSON most of its work. Here it does all of it, on the
 * same text, and must come to the same tree or the same fault. */
#include "proto/json/cell_reader.h"
#include "tests/proto/fake_world.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <math.h>

#define PICK(random, table) aabb_text_of((table)[rng_below(random, ROWS(table))])

static const char *const spaces[] = {"", "", "", " ", "\n\t ", "\r\n"};
static const char *const names[] = {
    "\"id\"", "\"offset\"",   "\"ID\"",       "\"Off_set\"",         "\"x\"",
    "\"\"",   "\"i\\u0064\"", "\"\xC3\xA9\"", "\"fifteen_letters\"", "\"sixteen_letters_\""};
static const char *const numbers[] = {"0",
                                      "7",
                                      "64",
                                      "191",
                                      "4096",
                                      "-0",
                                      "-3",
                                      "22.4",
                                      "1e2",
                                      "1E2",
                                      "0.5e-1",
                                      "1e999",
                                      "1e-999",
                                      "999999999999999",
                                      "9007199254740993",
                                      "123456789012345678901234567890"};
static const char *const others[] = {"\"a\"", "\"\"", "\"a\\\"]\"", "\"1,2\"", "null", "true"};
static const char *const strays[] = {",", ":", "1", "2 ", "345", "null", "\"a\"", "[]"};

/* Between tokens. Once in a while it is one more, which is out of place. */
static void write_gap(rng *random, buffer *out) {
    if (rng_below(random, 120) == 0) {
        buffer_append(out, PICK(random, strays));
    }
    buffer_append(out, PICK(random, spaces));
}

static void write_token(rng *random, buffer *out, aabb_text token) {
    if (rng_below(random, 300) > 0) {
        buffer_append(out, token);
    }
    write_gap(random, out);
}

static void write_value(rng *random, buffer *out, int levels);

static void write_children(rng *random, buffer *out, bool of_object, int levels) {
    const uint32_t count = of_object || rng_below(random, 4) == 0 ? rng_below(random, 6) : 3;
    buffer_append_char(out, of_object ? '{' : '[');
    write_gap(random, out);
    for (uint32_t i = 0; i < count; i++) {
        write_token(random, out, i > 0 ? TEXT(",") : TEXT(""));
        if (of_object) {
            write_token(random, out, PICK(random, names));
            write_token(random, out, TEXT(":"));
        }
        write_value(random, out, levels);
    }
    buffer_append_char(out, of_object ? '}' : ']');
    write_gap(random, out);
}

static void write_value(rng *random, buffer *out, int levels) {
    const uint32_t kind = rng_below(random, 8);
    if (levels > 0 && kind < (levels > 1 ? 6U : 3U)) {
        const bool is_object = levels > 1 ? kind > 0 : kind == 0;
        write_children(random, out, is_object, levels - 1);
    } else {
        write_token(random, out, kind == 7 ? PICK(random, others) : PICK(random, numbers));
    }
}

static bool are_same_strings(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Unlike cJSON_Compare, it minds order, repeats and the last bit. */
static bool are_same(const cJSON *a, const cJSON *b) {
    if (a->type != b->type || !are_same_strings(a->string, b->string) ||
        (a->type == cJSON_String && !are_same_strings(a->valuestring, b->valuestring)) ||
        (a->type == cJSON_Number && (a->valuedouble != b->valuedouble ||
                                     !signbit(a->valuedouble) != !signbit(b->valuedouble)))) {
        return false;
    }
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next) {
        if (!are_same(a, b)) {
            return false;
        }
    }
    return a == b;
}

/* NULL if it is not JSON, and then `fault` is the first byte from there on that is not a space. */
static cJSON *parse_plainly(buffer *text, const char **fault) {
    buffer_append_char(text, '\0');
    text->length--;
    cJSON *tree = cJSON_ParseWithOpts(text->bytes, fault, true);
    *fault += strspn(*fault, " \t\r\n");
    return tree;
}

/* Whether it is JSON. */
static bool check_text(buffer *text, arena *memory) {
    const char *fault;
    cJSON *expected = parse_plainly(text, &fault);
    problem error;
    size_t fault_offset;
    const cJSON *tree = json_parse(buffer_text(text), memory, &fault_offset, &error);
    const bool agrees =
        expected ? tree && are_same(tree, expected)
                 : !tree && error.kind == PROBLEM_BAD_JSON && text->bytes + fault_offset == fault;
    cJSON_Delete(expected);
    ck_assert_msg(agrees, "%s", text->bytes);
    return tree != NULL;
}

/* The same for a body with one column. */
static bool check_column(buffer *text, arena *memory) {
    const char *fault;
    cJSON *plain = parse_plainly(text, &fault);
    problem error;
    decoder in = {.memory = memory, .error = &error, .text = buffer_text(text)};
    const cJSON *root = json_parse_body(in.text, 0, memory, &error);
    bool is_json = root != NULL;
    bool agrees = true;
    if (root) {
        const cJSON *column = root->child->child;
        const cJSON *expected = plain ? plain->child->child->child : NULL;
        cell_reader reader;
        cell_reader_start(&reader, column);
        for (size_t left = json_array_count(column); is_json && left > 0; left--) {
            const cJSON *cell = cell_reader_next(&reader, &in);
            is_json = cell != NULL;
            agrees &= !plain || (cell && expected && are_same(cell, expected));
            expected = expected ? expected->next : NULL;
        }
        agrees &= !expected;
        cell_reader_free(&reader);
    }
    agrees &= plain ? is_json : !is_json && error.kind == PROBLEM_BAD_JSON;
    cJSON_Delete(plain);
    ck_assert_msg(agrees, "%s", text->bytes);
    return is_json;
}

static void check_many(aabb_text before, aabb_text after, bool (*check)(buffer *, arena *)) {
    enum {
        TRIALS = 10000
    };
    rng random = {17};
    int checked_count = 0;
    int json_count = 0;
    buffer text = {0};
    arena memory = {0};
    while (checked_count < TRIALS) {
        text.length = 0;
        buffer_append(&text, before);
        write_children(&random, &text, false, 2);
        buffer_append(&text, after);
        if (!json_guard(buffer_text(&text)).cause) {
            checked_count++;
            json_count += check(&text, &memory);
            arena_reset(&memory);
        }
    }
    ck_assert(json_count > TRIALS / 4 && json_count < TRIALS * 3 / 4);
    arena_free(&memory);
    buffer_free(&text);
}

START_TEST(placeholders_change_no_tree_and_move_no_fault) {
    check_many(TEXT(""), TEXT(""), check_text);
}
END_TEST

START_TEST(cells_are_what_a_tree_would_hold) {
    check_many(TEXT("{\"each\":{\"center\":"), TEXT("}}"), check_column);
}
END_TEST

START_TEST(an_escaped_zero_takes_the_place_of_no_number) {
    arena memory = {0};
    problem error;
    const cJSON *root =
        json_parse_body(TEXT("[1,\"\\u0000\\u0000\",2,\"\\u0000\"]"), JSON_NO_OPS, &memory, &error);
    ck_assert_str_eq(cJSON_GetArrayItem(root, 1)->valuestring, JSON_NUL JSON_NUL);
    ck_assert(cJSON_GetNumberValue(cJSON_GetArrayItem(root, 2)) == 2);
    arena_free(&memory);
}
END_TEST

START_TEST(a_fault_after_a_column_keeps_its_place) {
    arena memory = {0};
    problem error;
    const aabb_text body = TEXT("{\"each\":{\"id\":[1,\n2,3,4,5]},\"mask\":1 2}");
    ck_assert_ptr_null(json_parse_body(body, 0, &memory, &error));
    ck_assert_str_eq(error.detail, "line 2, column 20: " JSON_OUT_OF_PLACE);
    arena_free(&memory);
}
END_TEST

#define FOLLOW(cell) "{'each':{'id':['b','c'],'center':[{'id':'a','offset':[9,0,0]}," cell "]}}"

static const exchange anchors[] = {
    {"move", FOLLOW("{ 'Offset' : [2,0,0] , 'ID' : 'b' }"), "'count':2",
     "a 0..1 b 9..10 c 10.5..12.5"},
    {"move", FOLLOW("{'id':'b'}"), "'count':2", "a 0..1 b 9..10 c 8.5..10.5"},
    {"move", FOLLOW("{'id':'\\u0062','offset':null}"), "'count':2", "a 0..1 b 9..10 c 8.5..10.5"},
    {"move", FOLLOW("{'x':3,'y':0.5,'z':0.5}"), "'count':2", "a 0..1 b 9..10 c 2..4"},
    {"move", FOLLOW("{'id':'b','Id':'a'}"), "unknown_member /each/center/1", NULL},
    {"move", FOLLOW("{'id':'b','by':[1,0,0]}"), "unknown_member /each/center/1", NULL},
    {"move", FOLLOW("{'offset':[1,0,0]}"), "missing_member /each/center/1", NULL},
    {"move", FOLLOW("{'id':'b','offset':[1e16,0,0]}"), "bad_value /each/center/1", NULL},
    {"move", FOLLOW("{'id':1.5}"), "bad_value /each/center/1", NULL},
    {"move", FOLLOW("{'id':'b' 'offset':[1,0,0]}"), "bad_json", NULL},
};

START_TEST(a_column_of_anchors_is_read_like_any_object) {
    world_check(&anchors[_i]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("json_shortcuts", &tests);
    tcase_add_checked_fixture(tests, world_setup, world_teardown);
    tcase_add_test(tests, placeholders_change_no_tree_and_move_no_fault);
    tcase_add_test(tests, cells_are_what_a_tree_would_hold);
    tcase_add_test(tests, an_escaped_zero_takes_the_place_of_no_number);
    tcase_add_test(tests, a_fault_after_a_column_keeps_its_place);
    tcase_add_loop_test(tests, a_column_of_anchors_is_read_like_any_object, 0, ROWS(anchors));
    return suite;
}
