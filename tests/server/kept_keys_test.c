/* The table of idempotency keys by itself: its windows, its shares of memory and its accounts. */
#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/task/idempotency.h"
#include "tests/support/kept.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define LIMIT_BYTES (4 * MIB)
#define BODY_SHARE_BYTES (LIMIT_BYTES / 16)
#define KEY_SHARE_BYTES (LIMIT_BYTES / 4)

static idempotency_table *table;
static uint64_t last_revision;

static void set_up(void) {
    budget_install(LIMIT_BYTES);
    table = idempotency_new(NULL, false);
}

static void tear_down(void) {
    idempotency_free(table);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

typedef struct keyed_write {
    const char *set, *key;
    const char *window; /* NULL for none */
    const char *token;  /* the name of one with a prefix; NULL for none */
    size_t reply_bytes; /* 0 for a few */
    bool deletes, drops;
} keyed_write;

typedef struct result {
    bool was_applied;
    problem error;
    size_t reply_bytes;
} result;

static request_key key_of(keyed_write sent) {
    http_head head = {.method = METHOD_POST, .target = aabb_text_of(sent.set)};
    head.header[HEADER_IDEMPOTENCY_KEY] = aabb_text_of(sent.key);
    if (sent.window) {
        head.header[HEADER_RETRY_WINDOW] = aabb_text_of(sent.window);
    }
    caller from = {0};
    if (sent.token) {
        from.prefix_length = 1;
        from.name_length = strlen(sent.token);
        memcpy(from.name, sent.token, from.name_length);
    }
    request_key key = {0};
    problem error;
    if (!request_key_set(&key, &head, &from, &error)) {
        ck_abort_msg("%s", error.detail);
    }
    return key;
}

static result send_write(keyed_write sent) {
    static char any_bytes[BODY_SHARE_BYTES * 2];
    request_key key = key_of(sent);
    result got = {0};
    buffer reply = {0};
    body_form form;
    if (idempotency_admit(table, &key, NULL, (key_answer){&reply, &form, &got.error}) ==
        KEY_PROCEED) {
        store_write write = {
            .set = {.name = aabb_text_of(sent.set), .revision = ++last_revision},
            .only_deletes = sent.deletes || sent.drops,
        };
        aabb_text body = {any_bytes, sent.reply_bytes ? sent.reply_bytes : 40};
        got.was_applied =
            idempotency_prepare(&key, &write, body, BODY_JSON, sent.drops, &got.error);
        idempotency_conclude(&key, got.was_applied);
    }
    got.reply_bytes = reply.length;
    buffer_free(&reply);
    return got;
}

static bool is_applied(keyed_write sent) {
    return send_write(sent).was_applied;
}

/* Valid until the next call. It is as long as a UUID. */
static const char *numbered(int number) {
    static char key[40];
    snprintf(key, sizeof key, "%036d", number);
    return key;
}

static uint64_t all_bytes(void) {
    return idempotency_bytes_under(table, TEXT(""));
}

START_TEST(each_key_lasts_for_its_own_window) {
    const keyed_write writes[] = {
        {"s", .key = "a", .window = "1"}, {"s", .key = "b", .window = "30"}, {"s", .key = "c"}};
    const int seconds[] = {1, 30, 600};
    int64_t before_ns = clock_steady_ns();
    for (int i = 2; i >= 0; i--) {
        ck_assert(is_applied(writes[i]));
    }
    int64_t after_ns = clock_steady_ns();
    for (int i = 0; i < 3; i++) {
        idempotency_expire(table, before_ns + seconds[i] * NS_PER_SECOND);
        ck_assert(!is_applied(writes[i]));
        uint64_t bytes = all_bytes();
        idempotency_expire(table, after_ns + (seconds[i] + 1) * NS_PER_SECOND);
        ck_assert_uint_lt(all_bytes(), bytes);
    }
    ck_assert_uint_eq(all_bytes(), 0);
    ck_assert(is_applied(writes[2]));
}
END_TEST

START_TEST(the_largest_set_gives_up_its_oldest_replies_and_no_key) {
    keyed_write modest = {"modest", .key = "m", .reply_bytes = 2000};
    ck_assert(is_applied(modest));
    for (int i = 0; i < 100; i++) {
        ck_assert(is_applied((keyed_write){"greedy", .key = numbered(i), .reply_bytes = 20000}));
        ck_assert_uint_le(idempotency_largest_replies(table, TEXT("")), BODY_SHARE_BYTES);
    }
    ck_assert_uint_eq(send_write(modest).reply_bytes, 2000);
    ck_assert_uint_eq(send_write((keyed_write){"greedy", .key = numbered(99)}).reply_bytes, 20000);
    result oldest = send_write((keyed_write){"greedy", .key = numbered(0)});
    ck_assert_int_eq(oldest.error.kind, PROBLEM_REPLY_GONE);
    ck_assert_uint_eq(oldest.error.revision, 2);
    ck_assert_int_eq(send_write((keyed_write){"other", .key = numbered(0)}).error.kind,
                     PROBLEM_KEY_REUSED);
}
END_TEST

START_TEST(a_reply_that_cannot_be_kept_fails_no_write) {
    keyed_write huge = {"s", .key = "k", .reply_bytes = 2 * BODY_SHARE_BYTES};
    ck_assert(is_applied(huge));
    ck_assert_int_eq(send_write(huge).error.kind, PROBLEM_REPLY_GONE);
}
END_TEST

START_TEST(only_the_set_with_most_keys_is_refused_and_it_can_still_delete) {
    int count = 0;
    while (is_applied((keyed_write){"greedy", .key = numbered(count)})) {
        count++;
    }
    ck_assert_int_gt(count, KEY_SHARE_BYTES / 128);
    ck_assert_int_lt(count, KEY_SHARE_BYTES / 64);
    result refused = send_write((keyed_write){"greedy", .key = "one more"});
    ck_assert_int_eq(refused.error.kind, PROBLEM_TOO_MANY_KEYS);
    ck_assert_ptr_nonnull(strstr(refused.error.detail, "Aabbd-Retry-Window"));
    ck_assert(is_applied((keyed_write){"modest", .key = "one more"}));
    ck_assert(is_applied((keyed_write){"greedy", .key = "a delete", .deletes = true}));
    ck_assert_int_eq(send_write((keyed_write){"greedy", .key = numbered(0)}).error.kind,
                     PROBLEM_REPLY_GONE);
}
END_TEST

START_TEST(sets_that_overtake_each_other_stay_bounded) {
    const char *const sets[] = {"a", "bb", "ccc"};
    rng random = {1};
    for (int i = 0; i < 40000; i++) {
        const char *key = numbered(i) + rng_below(&random, 20);
        send_write((keyed_write){sets[rng_below(&random, 3)], .key = key, .deletes = i > 20000});
    }
    ck_assert_uint_le(all_bytes(), KEY_SHARE_BYTES * 3 / 2 + BODY_SHARE_BYTES);
    ck_assert(is_applied((keyed_write){"modest", .key = "m"}));
    ck_assert(is_applied((keyed_write){"a", .key = "its drop", .drops = true}));
}
END_TEST

START_TEST(a_delete_gets_its_key_however_full_memory_is) {
    budget_purpose before = budget_spend_on(BUDGET_UNLIMITED);
    ck_assert(aabb_memory_charge(2 * LIMIT_BYTES));
    budget_spend_on(before);
    ck_assert_int_eq(send_write((keyed_write){"s", .key = "put"}).error.kind,
                     PROBLEM_OUT_OF_MEMORY);
    keyed_write deletion = {"s", .key = "delete", .deletes = true};
    ck_assert(is_applied(deletion));
    ck_assert_int_eq(send_write(deletion).error.kind, PROBLEM_REPLY_GONE);
    aabb_memory_refund(2 * LIMIT_BYTES);
}
END_TEST

START_TEST(accounts_go_by_name_and_by_prefix) {
    const char *const sets[] = {"red.a", "red.b", "red", "reef", "blue.a"};
    for (int i = 0; i < 40; i++) {
        size_t bytes = 1000 * (size_t)(i % 5 + 1);
        ck_assert(is_applied((keyed_write){sets[i % 5], .key = numbered(i), .reply_bytes = bytes}));
    }
    uint64_t a = idempotency_bytes_of(table, TEXT("red.a"));
    uint64_t b = idempotency_bytes_of(table, TEXT("red.b"));
    ck_assert_uint_eq(b - a, 8000);
    ck_assert_uint_eq(idempotency_bytes_under(table, TEXT("red.")), a + b);
    ck_assert_uint_eq(idempotency_bytes_of(table, TEXT("red.")), 0);

    uint64_t largest = idempotency_largest_replies(table, TEXT("red."));
    ck_assert(idempotency_give_up_replies(table, TEXT("red.")));
    ck_assert_uint_eq(idempotency_bytes_under(table, TEXT("red.")), a + b - largest / 2);
    ck_assert_int_eq(send_write((keyed_write){"red.b", .key = numbered(16)}).error.kind,
                     PROBLEM_REPLY_GONE);
    ck_assert_uint_eq(send_write((keyed_write){"red.b", .key = numbered(21)}).reply_bytes, 2000);

    idempotency_give_up_set(table, TEXT("blue.a"));
    ck_assert(!idempotency_give_up_replies(table, TEXT("blue.")));
    ck_assert_uint_gt(idempotency_bytes_under(table, TEXT("blue.")), 0);
}
END_TEST

START_TEST(a_token_with_a_prefix_has_its_own_keys) {
    const keyed_write writes[] = {
        {"s", .key = "k"},
        {"s", .key = "k", .token = "red"},
        {"s", .key = "k", .token = "blue"},
        {"s", .key = "dk", .token = "re"},
        {"s", .key = "redk"},
    };
    for (size_t i = 0; i < 2 * (sizeof writes / sizeof *writes); i++) {
        ck_assert_int_eq(is_applied(writes[i % 5]), i < 5);
    }
    result reused = send_write((keyed_write){"t", .key = "k", .token = "red"});
    ck_assert_ptr_nonnull(strstr(reused.error.detail, "Key \"k\" was"));
}
END_TEST

START_TEST(what_is_restored_keeps_within_the_share) {
    for (int i = 0; i < 100; i++) {
        keyed_write sent = {"s", .key = numbered(i)};
        stored_reply reply = {
            .key = aabb_text_of(sent.key),
            .fingerprint = key_of(sent).fingerprint,
            .body = aabb_text_of(kept_repeat("x", 20000)),
            .set = TEXT("s"),
            .revision = 1000 + (uint64_t)i,
            .keep_ms = 60000,
        };
        problem error;
        ck_assert(idempotency_restore(table, &reply, &error));
    }
    ck_assert_uint_le(idempotency_largest_replies(table, TEXT("")), BODY_SHARE_BYTES);
    ck_assert_uint_eq(send_write((keyed_write){"s", .key = numbered(0)}).error.revision, 1000);
    ck_assert_uint_eq(send_write((keyed_write){"s", .key = numbered(99)}).reply_bytes, 20000);
    idempotency_expire(table, clock_steady_ns() + 61 * NS_PER_SECOND);
    ck_assert_uint_eq(all_bytes(), 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("kept keys", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, each_key_lasts_for_its_own_window);
    tcase_add_test(tests, the_largest_set_gives_up_its_oldest_replies_and_no_key);
    tcase_add_test(tests, a_reply_that_cannot_be_kept_fails_no_write);
    tcase_add_test(tests, only_the_set_with_most_keys_is_refused_and_it_can_still_delete);
    tcase_add_test(tests, sets_that_overtake_each_other_stay_bounded);
    tcase_add_test(tests, a_delete_gets_its_key_however_full_memory_is);
    tcase_add_test(tests, accounts_go_by_name_and_by_prefix);
    tcase_add_test(tests, a_token_with_a_prefix_has_its_own_keys);
    tcase_add_test(tests, what_is_restored_keeps_within_the_share);
    return suite;
}
