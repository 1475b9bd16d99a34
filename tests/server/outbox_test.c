#include "server/net/outbox.h"
#include "tests/support/suite.h"

#include <string.h>

static uv_loop_t loop;
static outbox box;
static buffer delivered;
static char first[] = "first", second[] = "second";

static void note_delivery(void *recipient, aabb_text bytes) {
    buffer_printf(&delivered, "%s:%.*s ", (const char *)recipient, TEXT_ARGS(bytes));
}

static void start(void) {
    uv_loop_init(&loop);
    box = (outbox){0};
    outbox_start(&box, &loop, note_delivery);
}

static void stop(void) {
    uv_close((uv_handle_t *)&box.after_poll, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    buffer_free(&box.text);
    buffer_free(&delivered);
}

static void post(char *recipient, const char *text) {
    buffer_append(&box.text, aabb_text_of(text));
    ck_assert(outbox_post(&box, recipient));
}

static void assert_delivered(const char *expected) {
    ck_assert_uint_eq(delivered.length, strlen(expected));
    ck_assert_mem_eq(delivered.bytes, expected, delivered.length);
}

START_TEST(letters_leave_in_order_once_the_poll_is_over) {
    post(first, "one");
    post(second, "two");
    ck_assert(outbox_holds(&box, first));
    ck_assert_uint_eq(delivered.length, 0);

    uv_run(&loop, UV_RUN_NOWAIT);
    ck_assert(!outbox_holds(&box, first));
    post(second, "three");
    uv_run(&loop, UV_RUN_NOWAIT);
    assert_delivered("first:one second:two second:three ");
}
END_TEST

START_TEST(no_bytes_make_no_letter) {
    post(first, "one");
    post(second, "");
    ck_assert(!outbox_holds(&box, second));
}
END_TEST

START_TEST(a_letter_that_ran_out_of_memory_is_dropped_alone) {
    post(first, "one");
    buffer_append(&box.text, TEXT("half of two"));
    box.text.failed = true;
    ck_assert(!outbox_post(&box, second));
    post(first, "three");
    outbox_send(&box);
    assert_delivered("first:one first:three ");
}
END_TEST

START_TEST(a_full_outbox_is_due) {
    ck_assert(!outbox_is_due(&box));
    for (int i = 0; i < OUTBOX_LETTERS; i++) {
        post(first, "one");
    }
    ck_assert(outbox_is_due(&box));
}
END_TEST

START_TEST(each_round_of_letters_falls_due_with_time) {
    for (int round = 0; round < 2; round++) {
        post(first, "one");
        ck_assert(!outbox_is_due(&box));
        uv_sleep(2);
        ck_assert(outbox_is_due(&box));
        outbox_send(&box);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("outbox", &tests);
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, letters_leave_in_order_once_the_poll_is_over);
    tcase_add_test(tests, no_bytes_make_no_letter);
    tcase_add_test(tests, a_letter_that_ran_out_of_memory_is_dropped_alone);
    tcase_add_test(tests, a_full_outbox_is_due);
    tcase_add_test(tests, each_round_of_letters_falls_due_with_time);
    return suite;
}
