/* A write that the store refuses fails alone, whatever shares its transaction. */
#include "server/store/committer.h"
#include "tests/server/pause.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum {
    SETS = 5,
    WRITES = 40,
};

typedef struct test_write {
    commit commit;
    store_receipt receipt;
    bool is_refused, is_stored, is_discarded;
    problem_kind outcome;
} test_write;

static test_write writes[WRITES];
static atomic_bool has_failed[SETS];
static uint64_t last_revision[SETS];
static problem_kind refusal;
static pause_point first_commit;
static int commit_count;

static test_write *test_write_of(const store_write *write) {
    return &writes[write->set.revision - 1];
}

static bool commit_unless_refused(store *self, const store_write *list, problem *error) {
    (void)self;
    if (list->verb == STORE_CONFIGURE) {
        pause_here(&first_commit);
        return true;
    }
    commit_count++;
    for (const store_write *write = list; write; write = write->next) {
        if (test_write_of(write)->is_refused) {
            return problem_set(error, refusal, "as told");
        }
    }
    for (const store_write *write = list; write; write = write->next) {
        ck_assert_uint_gt(write->set.revision, last_revision[write->set.id]);
        last_revision[write->set.id] = write->set.revision;
        test_write_of(write)->is_stored = true;
    }
    return true;
}

static void note_discarded(store *self, uint64_t run) {
    (void)self;
    writes[run - 1].is_discarded = true;
}

static bool tidy_nothing(store *self) {
    (void)self;
    return false;
}

static void note_outcome(commit *work, const problem *failure) {
    test_write_of(&work->write)->outcome = failure ? failure->kind : PROBLEM_NONE;
    if (failure || test_write_of(&work->write)->receipt.has_conflict) {
        has_failed[work->write.set.id] = true;
    }
}

static void ignore_outcome(commit *work, const problem *failure) {
    (void)work, (void)failure;
}

/* They queue up behind a commit that is held, so they make one batch. */
static void commit_together(void) {
    static const store_methods methods = {
        .commit = commit_unless_refused, .discard = note_discarded, .tidy = tidy_nothing};
    histogram durations = {0};
    committer *subject = committer_new(&(store){.methods = &methods}, &durations);
    commit held = {.write.verb = STORE_CONFIGURE, .done = ignore_outcome};
    pause_init(&first_commit);
    committer_post(subject, &held);
    pause_await(&first_commit);
    for (int i = 0; i < WRITES; i++) {
        committer_post(subject, &writes[i].commit);
    }
    pause_end(&first_commit);
    problem ignored;
    committer_write(subject, &(store_write){0}, &ignored);
    committer_free(subject);
}

static void plan_writes(uint64_t seed) {
    rng random = {seed};
    for (int i = 0; i < WRITES; i++) {
        uint64_t set = rng_below(&random, SETS);
        writes[i].commit = (commit){
            .write = {.verb = STORE_APPEND, .set = {.id = set, .revision = (uint64_t)i + 1}},
            .abort_if = &has_failed[set],
            .done = note_outcome,
        };
        writes[i].is_refused = i == WRITES / 2 || rng_below(&random, 20) == 0;
    }
}

START_TEST(only_a_refused_write_and_the_later_ones_of_its_set_fail) {
    refusal = PROBLEM_STORAGE_FULL;
    plan_writes((uint64_t)_i);
    commit_together();
    bool is_failing[SETS] = {false};
    for (const test_write *each = writes; each < writes + WRITES; each++) {
        bool *fails = &is_failing[each->commit.write.set.id];
        *fails |= each->is_refused;
        ck_assert_int_eq(each->outcome, *fails ? PROBLEM_STORAGE_FULL : PROBLEM_NONE);
        ck_assert_int_eq(each->is_stored, !*fails);
    }
}
END_TEST

START_TEST(a_transaction_that_may_have_been_applied_is_not_tried_again) {
    refusal = PROBLEM_OUTCOME_UNKNOWN;
    plan_writes(1);
    commit_together();
    ck_assert_int_eq(commit_count, 1);
    for (const test_write *each = writes; each < writes + WRITES; each++) {
        ck_assert_int_eq(each->outcome, PROBLEM_OUTCOME_UNKNOWN);
    }
}
END_TEST

START_TEST(a_conflict_loses_its_parts_and_fails_a_commit_that_only_waits_for_it) {
    plan_writes(1);
    for (int i = 0; i < WRITES; i++) {
        writes[i].is_refused = false;
        writes[i].commit.write.record.run = (uint64_t)i + 1;
        writes[i].commit.write.shared.receipt = &writes[i].receipt;
    }
    test_write *conflicting = &writes[WRITES - 2];
    test_write *waiting = &writes[WRITES - 1];
    conflicting->receipt.has_conflict = true;
    waiting->commit.write.verb = STORE_NOTHING;
    waiting->commit.abort_if = conflicting->commit.abort_if;
    commit_together();
    for (const test_write *each = writes; each < writes + WRITES; each++) {
        ck_assert_int_eq(each->outcome, each == waiting ? PROBLEM_UNAVAILABLE : PROBLEM_NONE);
        ck_assert_int_eq(each->is_discarded, each >= conflicting);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("committer", &tests);
    tcase_add_loop_test(tests, only_a_refused_write_and_the_later_ones_of_its_set_fail, 0, 8);
    tcase_add_test(tests, a_transaction_that_may_have_been_applied_is_not_tried_again);
    tcase_add_test(tests, a_conflict_loses_its_parts_and_fails_a_commit_that_only_waits_for_it);
    return suite;
}
