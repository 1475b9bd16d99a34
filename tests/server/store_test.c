/* What store.h promises, of either store. */
#include "server/store/shared.h"
#include "tests/server/either_store.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#include <inttypes.h>

static store *subject;

static void open_empty_subject(void) {
    subject = either_store_open_empty();
}

static void close_subject(void) {
    subject->methods->close(subject);
}

static void tidy_up(void) {
    bool (*tidy)(store *) = subject->is_shared ? shared_tidy : subject->methods->tidy;
    while (tidy(subject)) {
    }
}

static bool print_piece(void *out, const stored_piece *piece, problem *error) {
    (void)error;
    fprintf(out, " %" PRIu64 "%c%.*s", piece->revision, piece->whole ? '=' : '+',
            TEXT_ARGS(piece->bytes));
    return true;
}

static bool print_set(void *out, const stored_set *set, problem *error) {
    fprintf(out, "[%.*s #%" PRIu64 " %s %u", TEXT_ARGS(set->name), set->id,
            set->options.durable ? "durable" : "non_durable", set->options.history);
    if (set->options.checkpoint_ms > 0) {
        fprintf(out, " every %" PRIu32, set->options.checkpoint_ms);
    }
    fprintf(out, " @%" PRIu64, set->revision);
    ck_assert_uint_le(set->next_revision, set->revision + 1);
    bool read = subject->methods->read(subject, set, print_piece, out, error);
    fputc(']', out);
    return read;
}

static bool print_reply(void *out, const stored_reply *reply, problem *error) {
    (void)error;
    fprintf(out, "(%.*s %" PRIx64 " %.*s)", TEXT_ARGS(reply->key), reply->fingerprint,
            TEXT_ARGS(reply->body));
    return true;
}

static const char *content(void) {
    kept_stream stream;
    FILE *out = kept_stream_open(&stream);
    problem error;
    ck_assert_msg(subject->methods->each_set(subject, print_set, out, &error) &&
                      subject->methods->each_reply(subject, print_reply, out, &error),
                  "%s", error.detail);
    return kept_stream_close(&stream).bytes;
}

/* Neither tidying nor opening it again may change what it holds. */
static void assert_holds(const char *expected) {
    ck_assert_str_eq(content(), expected);
    tidy_up();
    ck_assert_str_eq(content(), expected);
    close_subject();
    subject = either_store_open();
    tidy_up();
    ck_assert_str_eq(content(), expected);
}

static store_write to_a(store_verb verb, uint64_t revision, const char *bytes) {
    return (store_write){
        .verb = verb,
        .set = {1, TEXT("a"), {.durable = true}, revision, .mark = revision},
        .record = {.whole = verb != STORE_APPEND, .bytes = aabb_text_of(bytes)},
    };
}

static void commit(store_write write) {
    problem error;
    ck_assert_msg(subject->methods->commit(subject, &write, &error), "%s", error.detail);
}

static void refuse(store_write write) {
    problem error;
    ck_assert(!subject->methods->commit(subject, &write, &error));
    ck_assert_int_ne(error.kind, PROBLEM_OUTCOME_UNKNOWN);
}

/* Sends the parts "x" and "y" ahead of it. */
static store_write in_parts(store_write write) {
    write.record.run = store_new_id();
    for (; write.record.part_count < 2; write.record.part_count++) {
        store_write part = {.verb = STORE_PART, .record = write.record};
        part.record.bytes = (aabb_text){&"xy"[write.record.part_count], 1};
        commit(part);
    }
    return write;
}

static void start_log(void) {
    commit(to_a(STORE_CREATE, 10, "base"));
    commit(to_a(STORE_APPEND, 11, "one"));
    commit(to_a(STORE_APPEND, 12, ""));
}

#define STARTED_LOG "[a #1 durable 0 @12 10=base 11+one 12+]"

START_TEST(a_log_is_read_back_in_order) {
    assert_holds("");
    start_log();
    assert_holds(STARTED_LOG);
    commit(in_parts(to_a(STORE_APPEND, 13, "z")));
    assert_holds("[a #1 durable 0 @13 10=base 11+one 12+ 13+x 13+y 13+z]");
}
END_TEST

START_TEST(options_are_kept) {
    store_write write = {.verb = STORE_CREATE,
                         .set = {INT64_MAX, TEXT("b"), {.history = 3}, 7, .mark = 7}};
    commit(write);
    assert_holds("[b #9223372036854775807 non_durable 3 @7 7=]");
    write.verb = STORE_CONFIGURE;
    write.set.options.history = LIMIT_HISTORY;
    commit(write);
    assert_holds("[b #9223372036854775807 non_durable 65536 @7 7=]");
}
END_TEST

START_TEST(a_whole_record_ends_those_before_it) {
    start_log();
    store_write replacement = in_parts(to_a(STORE_APPEND, 13, "z"));
    replacement.record.whole = true;
    commit(replacement);
    commit(to_a(STORE_SNAPSHOT, 12, "late"));
    assert_holds("[a #1 durable 0 @13 13=x 13=y 13=z]");
}
END_TEST

START_TEST(a_snapshot_keeps_the_records_after_it) {
    start_log();
    commit(in_parts(to_a(STORE_SNAPSHOT, 11, "z")));
    assert_holds("[a #1 durable 0 @12 11=x 11=y 11=z 12+]");
    commit(to_a(STORE_SNAPSHOT, 12, "all"));
    commit(to_a(STORE_APPEND, 13, "more"));
    assert_holds("[a #1 durable 0 @13 12=all 13+more]");
}
END_TEST

START_TEST(a_dropped_set_leaves_nothing_to_its_namesake) {
    start_log();
    commit(to_a(STORE_DROP, 12, ""));
    store_write again = to_a(STORE_CREATE, 11, "new");
    again.set.id = 2;
    commit(again);
    commit(in_parts(to_a(STORE_SNAPSHOT, 12, "late")));
    refuse(to_a(STORE_APPEND, 13, "late"));
    assert_holds("[a #2 durable 0 @11 11=new]");
}
END_TEST

START_TEST(a_commit_is_whole_or_nothing) {
    start_log();
    stored_reply reply = {TEXT("key"), 1, .body = TEXT("{}"), .keep_ms = 600000};
    store_write gap = to_a(STORE_APPEND, 15, "gap");
    store_write replacement = to_a(STORE_APPEND, 13, "all");
    replacement.record.whole = true;
    replacement.reply = &reply;
    replacement.next = &gap;
    refuse(replacement);
    assert_holds(STARTED_LOG);
    gap.set.revision = 14;
    commit(replacement);
    assert_holds("[a #1 durable 0 @14 13=all 14+gap](key 1 {})");
}
END_TEST

/* Only a shared store has other writers, one of whom may have come first. */
START_TEST(a_change_that_rests_on_an_old_revision_is_refused) {
    start_log();
    store_write configure = to_a(STORE_CONFIGURE, 11, "");
    configure.set.options.history = 1;
    refuse(configure);
    refuse(to_a(STORE_DROP, 11, ""));
    refuse(to_a(STORE_APPEND, 12, "again"));
    assert_holds(STARTED_LOG);
    commit(to_a(STORE_DROP, 12, ""));
    refuse(to_a(STORE_DROP, 12, ""));
}
END_TEST

START_TEST(parts_outlast_tidying_until_they_are_named) {
    start_log();
    store_write kept = in_parts(to_a(STORE_APPEND, 13, ""));
    subject->methods->discard(subject, in_parts(to_a(STORE_APPEND, 13, "")).record.run);
    tidy_up();
    commit(kept);
    assert_holds("[a #1 durable 0 @13 10=base 11+one 12+ 13+x 13+y 13+]");
}
END_TEST

START_TEST(an_append_may_skip_revisions) {
    start_log();
    store_write leap = to_a(STORE_APPEND, 100, "leap");
    leap.skipped = 86;
    refuse(leap);
    leap.skipped = 87;
    commit(leap);
    commit(to_a(STORE_APPEND, 101, "on"));
    assert_holds("[a #1 durable 0 @101 10=base 11+one 12+ 100+leap 101+on]");
    commit(to_a(STORE_SNAPSHOT, 12, "before"));
    assert_holds("[a #1 durable 0 @101 12=before 100+leap 101+on]");
    commit(to_a(STORE_SNAPSHOT, 100, "after"));
    assert_holds("[a #1 durable 0 @101 100=after 101+on]");
}
END_TEST

static store_write to_non_durable(store_verb verb, uint64_t revision, const char *bytes) {
    store_write write = to_a(verb, revision, bytes);
    write.set.options = (set_options){.checkpoint_ms = 100};
    write.set.mark = 1;
    return write;
}

START_TEST(a_checkpoint_takes_the_place_of_the_last) {
    commit(to_non_durable(STORE_CREATE, 10, ""));
    assert_holds("[a #1 non_durable 0 every 100 @10 10=]");
    commit(in_parts(to_non_durable(STORE_CHECKPOINT, 20, "z")));
    assert_holds("[a #1 non_durable 0 every 100 @20 20=x 20=y 20=z]");
    commit(to_non_durable(STORE_CHECKPOINT, 30, "new"));
    commit(in_parts(to_non_durable(STORE_CHECKPOINT, 25, "late")));
    store_write slower = to_non_durable(STORE_CONFIGURE, 30, "");
    slower.set.options.checkpoint_ms = UINT32_MAX;
    commit(slower);
    assert_holds("[a #1 non_durable 0 every 4294967295 @30 30=new]");
    commit(to_non_durable(STORE_DROP, 30, ""));
    commit(to_non_durable(STORE_CHECKPOINT, 40, "late"));
    assert_holds("");
}
END_TEST

static void keep_reply(stored_reply reply) {
    store_write write = to_a(STORE_CONFIGURE, 1, "");
    write.reply = &reply;
    commit(write);
}

START_TEST(replies_are_kept_until_they_expire) {
    commit(to_a(STORE_CREATE, 1, ""));
    keep_reply((stored_reply){TEXT("late"), UINT64_MAX, .body = TEXT("1"), .keep_ms = 600000});
    keep_reply((stored_reply){TEXT("'; --"), 2, .body = TEXT("2"), .keep_ms = 500000});
    keep_reply((stored_reply){TEXT("'; --"), 3, .body = TEXT("3"), .keep_ms = 400000});
    keep_reply((stored_reply){TEXT("brief"), 4, .body = TEXT("4"), .keep_ms = 1});
    while (strstr(content(), "brief")) {
    }
    assert_holds("[a #1 durable 0 @1 1=]('; -- 3 3)(late ffffffffffffffff 1)");
}
END_TEST

static bool compare_reply(void *context, const stored_reply *reply, problem *error) {
    (void)error;
    stored_reply *expected = context;
    ck_assert(aabb_text_equals(reply->key, expected->key));
    ck_assert(aabb_text_equals(reply->body, expected->body));
    ck_assert(aabb_text_equals(reply->set, expected->set));
    ck_assert_uint_eq(reply->revision, expected->revision);
    ck_assert_int_eq(reply->form, expected->form);
    ck_assert(reply->keep_ms <= expected->keep_ms && reply->keep_ms > expected->keep_ms / 2);
    expected->keep_ms = 0;
    return true;
}

START_TEST(a_reply_keeps_its_key_revision_and_form_when_its_set_is_dropped) {
    char key[330];
    for (size_t i = 0; i < sizeof key; i++) {
        key[i] = (char)i;
    }
    stored_reply reply = {{key, sizeof key}, .body = TEXT("{}"), TEXT("a"), 1, 600000, BODY_JSON};
    commit(to_a(STORE_CREATE, 1, ""));
    keep_reply(reply);
    reply.body = TEXT("\x10\0\0\0\0\0\0\0{\"revision\":7}  \0\xff");
    reply.form = BODY_PACKED;
    keep_reply(reply);
    if (_i == 1) {
        commit(to_a(STORE_DROP, 1, ""));
        reply.body = (aabb_text){0};
    }
    close_subject();
    subject = either_store_open();
    tidy_up();
    problem error;
    ck_assert(subject->methods->each_reply(subject, compare_reply, &reply, &error));
    ck_assert_int_eq(reply.keep_ms, 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("store", &tests);
    tcase_add_checked_fixture(tests, open_empty_subject, close_subject);
    tcase_add_test(tests, a_log_is_read_back_in_order);
    tcase_add_test(tests, options_are_kept);
    tcase_add_test(tests, a_whole_record_ends_those_before_it);
    tcase_add_test(tests, a_snapshot_keeps_the_records_after_it);
    tcase_add_test(tests, a_dropped_set_leaves_nothing_to_its_namesake);
    tcase_add_test(tests, a_commit_is_whole_or_nothing);
    tcase_add_test(tests, parts_outlast_tidying_until_they_are_named);
    tcase_add_test(tests, replies_are_kept_until_they_expire);
    tcase_add_test(tests, an_append_may_skip_revisions);
    tcase_add_test(tests, a_checkpoint_takes_the_place_of_the_last);
    tcase_add_loop_test(tests, a_reply_keeps_its_key_revision_and_form_when_its_set_is_dropped, 0,
                        2);
    if (either_store_is_shared()) {
        tcase_add_test(tests, a_change_that_rests_on_an_old_revision_is_refused);
    }
    return suite;
}
