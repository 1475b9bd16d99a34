#include "tests/import/importer.h"

static const char *const mistakes[][2] = {
    {"--scale 0", "--scale is"},
    {"--scale 0,01", "--scale is"},
    {"--layers -1", "32-bit"},
    {"--layers a=4294967296", "32-bit"},
    {"--prefix \"$(printf 'a\\tb')\"", "control character"},
    {"--prefix $(printf %049d 0)", "at most 48"},
    {"--sideways", "--sideways"},
    {"second.obj", "name one file"},
};

START_TEST(mistaken_flags_are_named) {
    expect_refusal(run_import(mistakes[_i][0], "a.obj"), 2, mistakes[_i][1]);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("the importer's flags", &tests);
    tcase_add_loop_test(tests, mistaken_flags_are_named, 0, COUNT(mistakes));
    return suite;
}
