#include "core/memory/list.h"
#include "tests/support/suite.h"

typedef struct letter {
    char name;
    aabb_link link;
} letter;

static letter letters[26];

static aabb_link *link_of(char name) {
    letters[name - 'a'].name = name;
    return &letters[name - 'a'].link;
}

static char name_at(const aabb_link *link) {
    return AABB_CONTAINER_OF(link, const letter, link)->name;
}

static void push_all(aabb_list *list, const char *names) {
    for (; *names; names++) {
        aabb_list_push_back(list, link_of(*names));
    }
}

/* Checks the links in both directions, and empties the list. */
static void drain_expecting(aabb_list *list, const char *names) {
    const aabb_link *previous = &list->sentinel;
    const char *expected = names;
    AABB_LIST_FOR_EACH (link, list) {
        ck_assert_int_eq(name_at(link), *expected++);
        ck_assert_ptr_eq(link->previous, previous);
        previous = link;
    }
    ck_assert_int_eq(*expected, '\0');
    ck_assert_ptr_eq(aabb_list_last(list), *names ? previous : NULL);
    for (; *names; names++) {
        ck_assert_ptr_eq(aabb_list_pop_front(list), link_of(*names));
        ck_assert(!aabb_link_is_listed(link_of(*names)));
    }
    ck_assert_ptr_null(aabb_list_pop_front(list));
    ck_assert_ptr_null(aabb_list_last(list));
}

START_TEST(members_join_at_either_end) {
    aabb_list list = {0};
    aabb_list_push_front(&list, link_of('b'));
    aabb_list_push_back(&list, link_of('c'));
    aabb_list_push_front(&list, link_of('a'));
    ck_assert(aabb_link_is_listed(link_of('b')));
    drain_expecting(&list, "abc");
}
END_TEST

/* The list, and what is left of it without "x". */
static const char *const removals[][2] = {
    {"x", ""},     {"xa", "a"},   {"ax", "a"}, {"xab", "ab"},
    {"axb", "ab"}, {"abx", "ab"}, {"a", "a"},  {"", ""},
};

START_TEST(a_member_leaves_from_any_place_or_none) {
    aabb_list list = {0};
    push_all(&list, removals[_i][0]);
    aabb_list_remove(link_of('x'));
    ck_assert(!aabb_link_is_listed(link_of('x')));
    drain_expecting(&list, removals[_i][1]);
}
END_TEST

/* Two lists, and the two as one. */
static const char *const moves[][3] = {
    {"", "", ""}, {"a", "", "a"}, {"", "a", "a"}, {"", "ab", "ab"}, {"ab", "cd", "abcd"},
};

START_TEST(one_list_moves_to_the_back_of_another) {
    aabb_list to = {0};
    aabb_list from = {0};
    push_all(&to, moves[_i][0]);
    push_all(&from, moves[_i][1]);
    aabb_list_move_all(&to, &from);
    drain_expecting(&from, "");
    drain_expecting(&to, moves[_i][2]);
}
END_TEST

START_TEST(a_loop_may_take_out_the_member_that_it_is_at) {
    aabb_list list = {0};
    aabb_list reversed = {0};
    push_all(&list, "abc");
    AABB_LIST_FOR_EACH (link, &list) {
        aabb_list_remove(link);
        aabb_list_push_front(&reversed, link);
    }
    drain_expecting(&list, "");
    drain_expecting(&reversed, "cba");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("list", &tests);
    tcase_add_test(tests, members_join_at_either_end);
    tcase_add_loop_test(tests, a_member_leaves_from_any_place_or_none, 0,
                        sizeof removals / sizeof *removals);
    tcase_add_loop_test(tests, one_list_moves_to_the_back_of_another, 0,
                        sizeof moves / sizeof *moves);
    tcase_add_test(tests, a_loop_may_take_out_the_member_that_it_is_at);
    return suite;
}
