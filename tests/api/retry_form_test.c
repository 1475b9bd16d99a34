/* A retry gets the first reply in the form that it had. */
#include "tests/api/keyed_forms.h"

START_TEST(a_reply_keeps_its_form_in_memory_in_the_store_and_in_a_salvaged_one) {
    served = daemon_start(LIST("--data", scratch_path("data")), NULL);
    load("{'id':'a'," UNIT "}");
    keyed_forms written = keyed_forms_write(served);
    keyed_forms_retry(&written, served);

    daemon_kill(served);
    daemon_restart(served);
    keyed_forms_retry(&written, served);
    daemon_stop(served);

    const char *const *flags =
        LIST("--data", scratch_path("data"), "--salvage", scratch_path("saved"));
    ck_assert_int_eq(daemon_run(flags, NULL).status, 0);
    served = daemon_start(LIST("--data", scratch_path("saved")), NULL);
    keyed_forms_retry(&written, served);
    daemon_stop(served);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("retry form", &tests);
    tcase_add_test(tests, a_reply_keeps_its_form_in_memory_in_the_store_and_in_a_salvaged_one);
    return suite;
}
