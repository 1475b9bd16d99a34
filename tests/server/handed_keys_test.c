/* The idempotency keys of a cluster: those whose writes are stored, and those that follow a set
 * from one daemon's table to another's. */
#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/task/handed_keys.h"
#include "server/engine/task/idempotency.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define LIMIT_BYTES (256 * MIB)

static idempotency_table *here, *there;
static buffer handed;

static void set_up(void) {
    budget_install(LIMIT_BYTES);
    here = idempotency_new(NULL, true);
    there = idempotency_new(NULL, true);
}

static void tear_down(void) {
    buffer_free(&handed);
    idempotency_free(here);
    idempotency_free(there);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static request_key key_of(const char *text) {
    request_key key = {.length = strlen(text), .fingerprint = 7, .window_ms = 600000};
    memcpy(key.bytes, text, key.length);
    return key;
}

static request_key numbered_key(int number) {
    char text[40];
    snprintf(text, sizeof text, "%036d", number);
    return key_of(text);
}

static body_form answered_form;

static key_answer into(buffer *reply, problem *error) {
    return (key_answer){reply, &answered_form, error};
}

/* The start of the reply, or else the problem's code and any revision. Frees the reply. The result
 * lasts until the next call. */
static const char *answer_of(buffer *reply, const problem *error) {
    static char answer[64];
    if (error->kind == PROBLEM_NONE) {
        snprintf(answer, sizeof answer, "%.*s", TEXT_ARGS(buffer_text(reply)));
    } else {
        snprintf(answer, sizeof answer, error->revision ? "%s %d" : "%s", problem_code(error->kind),
                 (int)error->revision);
    }
    buffer_free(reply);
    return answer;
}

/* A request that gets the claim is "new" or "stored", and then fails. */
static const char *retry(idempotency_table *table, request_key key) {
    buffer reply = {0};
    problem error = {0};
    if (idempotency_admit(table, &key, NULL, into(&reply, &error)) != KEY_PROCEED) {
        return answer_of(&reply, &error);
    }
    idempotency_conclude(&key, false);
    return key.was_stored ? "stored" : "new";
}

static const char *answer_if_imported(request_key *key) {
    buffer reply = {0};
    problem error = {0};
    bool answered = idempotency_answer_if_imported(key, into(&reply, &error));
    ck_assert(answered == !key->claim);
    return answered ? answer_of(&reply, &error) : "not imported";
}

static request_key claim(idempotency_table *table, request_key key) {
    if (idempotency_admit(table, &key, NULL, into(&(buffer){0}, &(problem){0})) != KEY_PROCEED) {
        ck_abort_msg("the key is taken");
    }
    return key;
}

typedef struct keyed_write {
    const char *set, *body;
    store_verb verb;
    uint64_t revision;
    body_form form;
} keyed_write;

static const keyed_write tick = {"match", "moved", STORE_NOTHING, 5, BODY_JSON};
static const keyed_write append = {"level", "put", STORE_APPEND, 9, BODY_JSON};

static const stored_reply *prepare(request_key *key, keyed_write sent) {
    store_write write = {.verb = sent.verb,
                         .set = {.name = aabb_text_of(sent.set), .revision = sent.revision}};
    problem error;
    if (!idempotency_prepare(key, &write, aabb_text_of(sent.body), sent.form, false, &error)) {
        ck_abort_msg("%s", error.detail);
    }
    return write.reply;
}

static void apply(idempotency_table *table, request_key key, keyed_write sent) {
    key = claim(table, key);
    prepare(&key, sent);
    idempotency_conclude(&key, true);
}

static void export_match(idempotency_table *table) {
    buffer_free(&handed);
    ck_assert(idempotency_export_set(table, TEXT("match"), &handed));
}

static void import_match(idempotency_table *table) {
    problem error = {0};
    ck_assert_msg(idempotency_import_set(table, TEXT("match"), buffer_text(&handed), &error), "%s",
                  error.detail);
}

static void hand_over(idempotency_table *from, idempotency_table *to) {
    export_match(from);
    idempotency_forget_set(from, TEXT("match"));
    import_match(to);
}

static uint64_t all_bytes(idempotency_table *table) {
    return idempotency_bytes_under(table, TEXT(""));
}

START_TEST(the_retry_of_a_stored_write_is_sent_on_to_the_store) {
    request_key key = claim(here, key_of("k"));
    ck_assert(!key.was_stored);
    ck_assert(aabb_text_equals(prepare(&key, append)->body, TEXT("put")));
    idempotency_conclude(&key, true);
    uint64_t bytes = all_bytes(here);
    ck_assert_uint_gt(bytes, 0);
    ck_assert_uint_eq(idempotency_largest_replies(here, TEXT("")), 0);

    key = claim(here, key_of("k"));
    ck_assert(key.was_stored);
    ck_assert_uint_eq(all_bytes(here), bytes);
    ck_assert_str_eq(answer_if_imported(&key), "not imported");
    buffer reply = {0};
    problem error = {0};
    idempotency_answer_from(&key, &(stored_reply){.fingerprint = 7, .body = TEXT("put")},
                            into(&reply, &error));
    ck_assert_str_eq(answer_of(&reply, &error), "put");

    ck_assert_str_eq(retry(here, key_of("k")), "stored");
    ck_assert_str_eq(retry(here, key_of("k")), "stored");
    key.fingerprint++;
    ck_assert_str_eq(retry(here, key), "key_reused");
    ck_assert_uint_eq(all_bytes(here), bytes);
}
END_TEST

START_TEST(a_lost_write_that_is_applied_again_replaces_its_key) {
    request_key brief = key_of("k");
    brief.window_ms = 1000;
    apply(here, brief, append);
    uint64_t bytes = all_bytes(here);
    apply(here, key_of("k"), append);
    ck_assert_uint_eq(all_bytes(here), bytes);
    idempotency_expire(here, clock_steady_ns() + 2 * NS_PER_SECOND);
    ck_assert_str_eq(retry(here, key_of("k")), "stored");
}
END_TEST

START_TEST(a_key_can_expire_behind_a_claim) {
    apply(here, key_of("k"), append);
    request_key key = claim(here, key_of("k"));
    idempotency_expire(here, clock_steady_ns() + 601 * NS_PER_SECOND);
    ck_assert_uint_eq(all_bytes(here), 0);
    idempotency_conclude(&key, false);
    ck_assert_str_eq(retry(here, key_of("k")), "new");
}
END_TEST

START_TEST(the_last_preparation_counts) {
    request_key first = claim(here, key_of("a")), second = claim(here, key_of("b"));
    prepare(&first, append);
    prepare(&first, tick);
    prepare(&second, tick);
    prepare(&second, append);
    idempotency_conclude(&first, true);
    idempotency_conclude(&second, true);
    apply(there, key_of("a"), tick);
    apply(there, key_of("b"), append);
    ck_assert_uint_eq(all_bytes(here), all_bytes(there));
    ck_assert_str_eq(retry(here, key_of("a")), "moved");
    ck_assert_str_eq(retry(here, key_of("b")), "stored");
}
END_TEST

START_TEST(only_a_sets_own_unstored_keys_follow_it) {
    apply(here, key_of("tick"), tick);
    apply(here, key_of("other"), (keyed_write){"match2", "theirs", STORE_NOTHING, 1, BODY_JSON});
    apply(here, key_of("create"), (keyed_write){"match", "made", STORE_CREATE, 1, BODY_JSON});
    request_key open = claim(here, key_of("open"));
    prepare(&open, tick);
    hand_over(here, there);
    idempotency_conclude(&open, false);

    ck_assert_str_eq(retry(there, key_of("tick")), "moved");
    ck_assert_str_eq(retry(there, key_of("other")), "new");
    ck_assert_str_eq(retry(there, key_of("create")), "new");
    ck_assert_str_eq(retry(there, key_of("open")), "new");
    request_key reused = key_of("tick");
    reused.fingerprint++;
    ck_assert_str_eq(retry(there, reused), "key_reused");

    ck_assert_str_eq(retry(here, key_of("tick")), "new");
    ck_assert_str_eq(retry(here, key_of("other")), "theirs");
    ck_assert_str_eq(retry(here, key_of("create")), "stored");
}
END_TEST

START_TEST(a_reply_keeps_its_form_here_and_there) {
    apply(here, key_of("packed"), (keyed_write){"match", "numbers", STORE_NOTHING, 4, BODY_PACKED});
    apply(here, key_of("json"), tick);
    idempotency_table *holder = _i == 0 ? here : there;
    if (holder == there) {
        hand_over(here, there);
    }
    ck_assert_str_eq(retry(holder, key_of("packed")), "numbers");
    ck_assert_int_eq(answered_form, BODY_PACKED);
    ck_assert_str_eq(retry(holder, key_of("json")), "moved");
    ck_assert_int_eq(answered_form, BODY_JSON);
}
END_TEST

START_TEST(no_keys_are_no_bytes) {
    hand_over(here, there);
    ck_assert_uint_eq(handed.length, 0);
    ck_assert_uint_eq(all_bytes(there), 0);
}
END_TEST

START_TEST(an_export_changes_nothing_and_a_second_import_adds_nothing) {
    apply(here, key_of("a"), tick);
    apply(here, key_of("b"), tick);
    for (int i = 0; i < 2; i++) {
        export_match(here);
        import_match(there);
        ck_assert_uint_eq(all_bytes(there), all_bytes(here));
    }
    ck_assert_str_eq(retry(here, key_of("a")), "moved");
}
END_TEST

START_TEST(handovers_do_not_lengthen_a_window) {
    request_key key = key_of("k");
    key.window_ms = 100000;
    int64_t before_ns = clock_steady_ns();
    apply(here, key, tick);
    int64_t after_ns = clock_steady_ns();
    for (int i = 0; i < 100; i++) {
        hand_over(here, there);
        hand_over(there, here);
    }
    idempotency_expire(here, before_ns + 99 * NS_PER_SECOND);
    ck_assert_str_eq(retry(here, key), "moved");
    idempotency_expire(here, after_ns + 103 * NS_PER_SECOND);
    ck_assert_str_eq(retry(here, key), "new");
}
END_TEST

START_TEST(a_key_whose_window_ended_in_the_store_is_not_imported) {
    const stored_reply ended = {.key = TEXT("k"), .fingerprint = 7, .keep_ms = 1000};
    handed_keys_add(&handed, &ended, store_clock_ms() - 60000);
    handed_keys_finish(&handed, 0, TEXT("match"));
    import_match(there);
    ck_assert_uint_eq(all_bytes(there), 0);
}
END_TEST

START_TEST(a_long_match_brings_every_key_and_its_newest_replies) {
    enum {
        KEY_COUNT = 36000,
        BODY_BYTES = 128,
        BODY_COUNT = MIB / BODY_BYTES
    };
    char body[BODY_BYTES + 1] = {0};
    memset(body, 'x', BODY_BYTES);
    for (int i = 1; i <= KEY_COUNT; i++) {
        apply(here, numbered_key(i),
              (keyed_write){"match", body, STORE_NOTHING, (uint64_t)i, BODY_JSON});
    }
    hand_over(here, there);
    ck_assert_uint_eq(all_bytes(here), 0);
    hand_over(there, here);
    /* The order has survived if it is the older half that goes. */
    ck_assert(idempotency_give_up_replies(here, TEXT("")));
    for (int i = 1; i <= KEY_COUNT; i++) {
        char gone[32];
        snprintf(gone, sizeof gone, "reply_gone %d", i);
        const char *answer = retry(here, numbered_key(i));
        if (i > KEY_COUNT - BODY_COUNT / 2 ? answer[0] != 'x' : strcmp(answer, gone) != 0) {
            ck_abort_msg("key %d gets %s", i, answer);
        }
    }
}
END_TEST

/* The retry that has asked for the set, and has waited for it. */
static request_key claim_before_the_import(void) {
    apply(here, key_of("k"), tick);
    request_key waiting = claim(there, key_of("k"));
    ck_assert_str_eq(answer_if_imported(&waiting), "not imported");
    hand_over(here, there);
    return waiting;
}

START_TEST(a_waiting_retry_is_answered_by_the_import) {
    request_key waiting = claim_before_the_import();
    waiting.fingerprint += (uint64_t)_i;
    ck_assert_str_eq(answer_if_imported(&waiting), _i ? "key_reused" : "moved");
    ck_assert_str_eq(retry(there, key_of("k")), "moved");
}
END_TEST

START_TEST(an_imported_key_outlives_a_claim_that_fails) {
    request_key waiting = claim_before_the_import();
    idempotency_conclude(&waiting, false);
    ck_assert_str_eq(retry(there, key_of("k")), "moved");
}
END_TEST

START_TEST(an_imported_key_leaves_with_its_set_while_the_claim_stays) {
    request_key waiting = claim_before_the_import();
    hand_over(there, here);
    ck_assert_uint_eq(all_bytes(there), 0);
    ck_assert_str_eq(answer_if_imported(&waiting), "not imported");
    ck_assert_str_eq(retry(here, key_of("k")), "moved");
    hand_over(here, there);
    ck_assert_str_eq(answer_if_imported(&waiting), "moved");
}
END_TEST

static void expect_damage(aabb_text set, aabb_text bytes) {
    problem error = {0};
    ck_assert(!idempotency_import_set(there, set, bytes, &error));
    ck_assert_msg(error.is_damage, "%s", error.detail);
    ck_assert_uint_eq(all_bytes(there), 0);
}

START_TEST(any_change_to_the_bytes_is_damage) {
    apply(here, key_of("a"), tick);
    apply(here, key_of("b"), tick);
    export_match(here);
    expect_damage(TEXT("match2"), buffer_text(&handed));
    for (size_t i = 0; i < handed.length; i++) {
        handed.bytes[i] ^= 1;
        expect_damage(TEXT("match"), buffer_text(&handed));
        handed.bytes[i] ^= 1;
        if (i > 0) {
            expect_damage(TEXT("match"), (aabb_text){handed.bytes, i});
        }
    }
}
END_TEST

START_TEST(a_record_that_is_cut_short_is_damage_whatever_its_checksum) {
    const stored_reply whole = {.key = TEXT("k"), .body = TEXT("moved"), .keep_ms = 600000};
    for (size_t length = 1; length < 32 + whole.key.length + whole.body.length; length++) {
        buffer_free(&handed);
        handed_keys_add(&handed, &whole, store_clock_ms());
        handed.length = length;
        handed_keys_finish(&handed, 0, TEXT("match"));
        expect_damage(TEXT("match"), buffer_text(&handed));
    }
}
END_TEST

START_TEST(the_bytes_are_as_documented) {
    static const char first_format[] = "\x07\0\0\0\0\0\0\0"
                                       "\x05\0\0\0\0\0\0\0"
                                       "\0\0\0\0\0\0\0\x01"
                                       "\x01\0\0\0"
                                       "\x05\0\0\0"
                                       "kmoved"
                                       "\x01\0\0\0"
                                       "\xf6\xf8\x4f\x81";
    buffer_append(&handed, (aabb_text){first_format, sizeof first_format - 1});
    import_match(there);
    ck_assert_str_eq(retry(there, key_of("k")), "moved");
}
END_TEST

START_TEST(a_handover_without_memory_can_be_tried_again) {
    apply(here, key_of("a"), tick);
    apply(here, key_of("b"), tick);
    memory_fail_after(0);
    ck_assert(!idempotency_export_set(here, TEXT("match"), &handed));
    memory_restore();
    export_match(here);
    int failure_count = 0;
    for (bool is_imported = false; !is_imported; failure_count += !is_imported) {
        problem error = {0};
        idempotency_forget_set(there, TEXT("match"));
        ck_assert_uint_eq(all_bytes(there), 0);
        memory_fail_after(failure_count);
        is_imported = idempotency_import_set(there, TEXT("match"), buffer_text(&handed), &error);
        memory_restore();
        ck_assert_int_eq(error.kind, is_imported ? PROBLEM_NONE : PROBLEM_OUT_OF_MEMORY);
    }
    ck_assert_int_gt(failure_count, 2);
    ck_assert_str_ne(retry(there, key_of("a")), "new");
    ck_assert_str_ne(retry(there, key_of("b")), "new");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("handed_keys", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_retry_of_a_stored_write_is_sent_on_to_the_store);
    tcase_add_test(tests, a_lost_write_that_is_applied_again_replaces_its_key);
    tcase_add_test(tests, a_key_can_expire_behind_a_claim);
    tcase_add_test(tests, the_last_preparation_counts);
    tcase_add_test(tests, only_a_sets_own_unstored_keys_follow_it);
    tcase_add_loop_test(tests, a_reply_keeps_its_form_here_and_there, 0, 2);
    tcase_add_test(tests, no_keys_are_no_bytes);
    tcase_add_test(tests, an_export_changes_nothing_and_a_second_import_adds_nothing);
    tcase_add_test(tests, handovers_do_not_lengthen_a_window);
    tcase_add_test(tests, a_key_whose_window_ended_in_the_store_is_not_imported);
    tcase_add_test(tests, a_long_match_brings_every_key_and_its_newest_replies);
    tcase_add_loop_test(tests, a_waiting_retry_is_answered_by_the_import, 0, 2);
    tcase_add_test(tests, an_imported_key_outlives_a_claim_that_fails);
    tcase_add_test(tests, an_imported_key_leaves_with_its_set_while_the_claim_stays);
    tcase_add_test(tests, any_change_to_the_bytes_is_damage);
    tcase_add_test(tests, a_record_that_is_cut_short_is_damage_whatever_its_checksum);
    tcase_add_test(tests, the_bytes_are_as_documented);
    tcase_add_test(tests, a_handover_without_memory_can_be_tried_again);
    return suite;
}
