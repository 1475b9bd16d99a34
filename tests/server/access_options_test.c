/* From options to an access policy. Addresses are only parsed: no socket is opened. */
#include "server/cli/access_options.h"
#include "tests/support/kept.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static access_options entry;

static void forget_tokens(void) {
    unsetenv("AABBD_TOKEN");
    unsetenv("AABBD_READ_TOKEN");
}

/* The address is one of three, and the others need no token. */
static bool opens(const char *listen, options chosen) {
    address_list at = {0};
    ck_assert_ptr_null(address_list_add(&at, "unix:first"));
    ck_assert_ptr_null(address_list_add(&at, listen));
    ck_assert_ptr_null(address_list_add(&at, "127.0.0.1:2"));
    access_options_free(&entry);
    return access_options_init(&entry, &chosen, &at);
}

static bool serves_site(access_via via) {
    const http_head head = {.header[HEADER_HOST] = TEXT("site.example")};
    const char *origin = NULL;
    problem error;
    return access_check_site(&entry.policy, via, &head, &origin, &error);
}

static caller grant;

static bool admits(const char *secret) {
    return current_tokens_find(entry.policy.tokens, 0, aabb_text_of(secret), TEXT(""), &grant);
}

START_TEST(beyond_loopback_it_takes_a_token_or_consent) {
    const char *listen = (const char *[]){"0.0.0.0:1", "[::]:1", "192.0.2.1:1"}[_i];
    ck_assert(!opens(listen, (options){0}));
    ck_assert(opens(listen, (options){.no_auth = true}));
    ck_assert(serves_site(VIA_NETWORK));
    ck_assert(!serves_site(VIA_LOOPBACK));
    setenv("AABBD_TOKEN", "secret", true);
    ck_assert(opens(listen, (options){0}));
}
END_TEST

START_TEST(a_tokens_file_counts_as_a_token_even_if_it_is_empty) {
    const options chosen = {.tokens_file = scratch_file("tokens", aabb_text_of(""))};
    ck_assert(opens("0.0.0.0:1", chosen));
    ck_assert(!admits(""));
    ck_assert(opens("127.0.0.1:1", chosen));
    ck_assert(serves_site(VIA_LOOPBACK));
}
END_TEST

START_TEST(consent_does_not_lift_a_token_or_the_host_guard) {
    const char *listen = (const char *[]){"127.0.0.2:1", "[::1]:1"}[_i];
    ck_assert(opens(listen, (options){.no_auth = true}));
    ck_assert(!serves_site(VIA_LOOPBACK));
    setenv("AABBD_TOKEN", "secret", true);
    ck_assert(opens(listen, (options){.no_auth = true}));
    ck_assert(admits("secret"));
}
END_TEST

START_TEST(a_token_file_is_read_as_editors_save_it) {
    const char *forms[] = {"secret", "secret\n", "\xef\xbb\xbfsecret\r\n\r\n", "\t secret \n"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const char *path = scratch_file("token", aabb_text_of(forms[i]));
        ck_assert(opens("127.0.0.1:1", (options){.read_token_file = path}));
        ck_assert(admits("secret") && grant.read_only);
    }
}
END_TEST

START_TEST(a_token_file_wins_over_the_variable) {
    setenv("AABBD_TOKEN", "from the variable", true);
    const char *path = scratch_file("token", aabb_text_of("from the file"));
    ck_assert(opens("127.0.0.1:1", (options){.token_file = path}));
    ck_assert(admits("from the file") && !admits("from the variable"));
}
END_TEST

/* NULL if it is refused. */
static const char *origin_from(const char *typed) {
    char *origin = kept_copy(aabb_text_of(typed));
    return opens("127.0.0.1:1", (options){.origins = {&origin, 1}}) ? origin : NULL;
}

START_TEST(an_origin_is_kept_as_browsers_send_it) {
    ck_assert_pstr_eq(origin_from("HTTPS://Editor.Example:443/"), "https://editor.example");
    ck_assert_pstr_eq(origin_from("http://editor.example:80"), "http://editor.example");
    ck_assert_pstr_eq(origin_from("https://editor.example:80"), "https://editor.example:80");
    ck_assert_pstr_eq(origin_from("http://[::1]:8080"), "http://[::1]:8080");
    ck_assert_ptr_null(origin_from("editor.example"));
    ck_assert_ptr_null(origin_from("https://*.example"));
    ck_assert_ptr_null(origin_from("https://editor.example\r\nName: value"));
    ck_assert_ptr_null(origin_from(""));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("access_options", &tests);
    tcase_add_checked_fixture(tests, discard_stderr, NULL);
    tcase_add_checked_fixture(tests, forget_tokens, NULL);
    tcase_add_loop_test(tests, beyond_loopback_it_takes_a_token_or_consent, 0, 3);
    tcase_add_test(tests, a_tokens_file_counts_as_a_token_even_if_it_is_empty);
    tcase_add_loop_test(tests, consent_does_not_lift_a_token_or_the_host_guard, 0, 2);
    tcase_add_test(tests, a_token_file_is_read_as_editors_save_it);
    tcase_add_test(tests, a_token_file_wins_over_the_variable);
    tcase_add_test(tests, an_origin_is_kept_as_browsers_send_it);
    return suite;
}
