/* What a commit to the shared store takes, leaves out and reports. The test stands for a daemon's
 * engine, and its SQL for the other daemons. */
#include "server/store/committer.h"
#include "server/store/postgres/internal.h"
#include "tests/cluster/database.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdlib.h>

#define OUR_BACKENDS "FROM pg_stat_activity WHERE application_name = 'aabbd'"

enum {
    A = 1,
    B = 2,
    HOLDERS_MARK = 77,
};

static store *subject;

static void open_subject(void) {
    problem error;
    subject = shared_store_open(database_url(), 2, &error);
    ck_assert_msg(subject, "%s", error.detail);
}

static void close_subject(void) {
    subject->methods->close(subject);
}

static uint64_t daemon_id(void) {
    return postgres_store_of(subject)->daemon_id;
}

/* A revision's mark is a hundred times its number, and it has that many boxes. */
static store_write *write_of(store_verb verb, uint64_t id, uint64_t revision) {
    store_write *write = keep(malloc(sizeof *write));
    *write = (store_write){
        .verb = verb,
        .set = {id, id == A ? TEXT("a") : TEXT("b"), {.durable = true}, revision, revision * 100},
        .record = {.whole = verb != STORE_APPEND,
                   .bytes = aabb_text_of(kept_printf("r%" PRIu64, revision))},
        .shared = {.figures = {revision,
                               .bounds = aabb_box_of(aabb_vec_of(-2, 0, 0), aabb_vec_of(1, 1, 2))},
                   .previous_mark = (revision - 1) * 100,
                   .receipt = keep(calloc(1, sizeof(store_receipt)))},
    };
    return write;
}

static store_write *append(uint64_t id, uint64_t revision) {
    return write_of(STORE_APPEND, id, revision);
}

static store_write *with_key(store_write *write, const char *key) {
    stored_reply *reply = keep(malloc(sizeof *reply));
    *reply = (stored_reply){.key = aabb_text_of(key),
                            .fingerprint = 5,
                            .body = TEXT("new"),
                            .set = write->set.name,
                            .revision = write->set.revision,
                            .keep_ms = 600000};
    write->reply = reply;
    return write;
}

static store_write *by_holder(store_verb verb, uint64_t revision) {
    store_write *write = write_of(verb, A, revision);
    write->set.options.durable = false;
    write->set.mark = HOLDERS_MARK;
    return write;
}

#define WRITES(...) ((store_write *const[]){__VA_ARGS__, NULL})

/* Gives a letter for each write: c for a conflict, o for the only copy, and otherwise a dash. */
static const char *commit_to(store *target, store_write *const *writes) {
    for (size_t i = 0; writes[i]; i++) {
        writes[i]->next = writes[i + 1];
    }
    problem error;
    ck_assert_msg(target->methods->commit(target, writes[0], &error), "%s", error.detail);
    const char *letters = "";
    for (const store_write *write = writes[0]; write; write = write->next) {
        const store_receipt *receipt = write->shared.receipt;
        char letter = receipt->is_only_copy ? 'o' : '-';
        letters = kept_printf("%s%c", letters, receipt->has_conflict ? 'c' : letter);
    }
    return letters;
}

#define COMMIT(...) commit_to(subject, WRITES(__VA_ARGS__))

static void assert_refused(const store_write *write) {
    problem error;
    ck_assert(!subject->methods->commit(subject, write, &error));
    ck_assert_int_eq(error.kind, PROBLEM_UNAVAILABLE);
}

static void assert_records(uint64_t id, const char *expected) {
    const char *found = sql("SELECT string_agg(concat(revision, CASE WHEN whole THEN '=' ELSE '+'"
                            " END, encode(bytes, 'escape')), ' ' ORDER BY revision, whole)"
                            " FROM aabbd.records WHERE set_id = %" PRIu64,
                            id);
    ck_assert_str_eq(found, expected);
}

static void assert_row(uint64_t id, const char *columns, const char *expected) {
    const char *found = sql("SELECT (%s) FROM aabbd.catalog WHERE id = %" PRIu64, columns, id);
    ck_assert_str_eq(found, expected);
}

static void assert_replies(const char *expected) {
    const char *found = sql("SELECT string_agg(concat_ws(':', encode(key, 'escape'),"
                            " encode(body, 'escape'), set_name, revision), ' ' ORDER BY key)"
                            " FROM aabbd.kept_replies");
    ck_assert_str_eq(found, expected);
}

static void create_both(void) {
    COMMIT(write_of(STORE_CREATE, A, 10), write_of(STORE_CREATE, B, 20));
}

static const char *lock_on_a(const char *function) {
    return kept_printf("DO $$ BEGIN PERFORM %s" POSTGRES_WRITE_LOCK("%" PRIu32) "; END $$",
                       function, postgres_lock_key(TEXT("a")));
}

START_TEST(chains_of_several_sets_commit_together) {
    create_both();
    store_write *leap = append(B, 30);
    leap->skipped = 8;
    leap->shared.previous_mark = 2100;
    leap->record.whole = true;
    assert_row(A, "listed_revision, box_count", "(10,10)");
    const char *letters = COMMIT(append(B, 21), with_key(append(A, 11), "k"), append(A, 12),
                                 with_key(leap, "l"), append(A, 13));
    ck_assert_str_eq(letters, "ooooo");
    assert_records(A, "10=r10 11+r11 12+r12 13+r13");
    assert_records(B, "20=r20 21+r21 30=r30");
    assert_row(A, "revision, mark, listed_revision, box_count", "(13,1300,13,13)");
    assert_row(B, "revision, mark, listed_revision, box_count", "(30,3000,30,30)");
    assert_row(A, "encode(bounds, 'hex')",
               "00000000000000c0"
               "0000000000000000"
               "0000000000000000"
               "000000000000f03f"
               "000000000000f03f"
               "0000000000000040");
    assert_replies("k:new:a:11 l:new:b:30");
}
END_TEST

static const char *const rival_changes[] = {
    "UPDATE aabbd.catalog SET revision = 11 WHERE id = 1",
    "UPDATE aabbd.catalog SET mark = 5 WHERE id = 1",
    "UPDATE aabbd.catalog SET name = NULL WHERE id = 1",
    "DELETE FROM aabbd.catalog WHERE id = 1",
    "UPDATE aabbd.origin SET next_revision = 12",
};

static void assert_only_a_conflicts(bool has_lock) {
    const char *backends = sql("SELECT array_agg(pid ORDER BY pid) " OUR_BACKENDS);
    store_write *first = with_key(append(A, 11), "k");
    store_write *second = append(A, 12);
    first->shared.has_lock = second->shared.has_lock = has_lock;
    const char *letters = COMMIT(first, with_key(append(B, 21), "l"), second);
    ck_assert_str_eq(letters, "coc");
    assert_records(A, "10=r10");
    assert_records(B, "20=r20 21+r21");
    const char *backends_now = sql("SELECT array_agg(pid ORDER BY pid) " OUR_BACKENDS);
    ck_assert_str_eq(backends_now, backends);
}

/* Such an append has a statement of its own. */
static void assert_lone_append_conflicts(bool has_lock) {
    store_write *lone = append(A, 11);
    lone->shared.has_lock = has_lock;
    const char *letters = COMMIT(lone);
    ck_assert_str_eq(letters, "c");
    assert_records(A, "10=r10");
}

START_TEST(an_append_that_does_not_follow_is_left_out_with_its_reply) {
    create_both();
    sql("%s", rival_changes[_i / 2]);
    assert_only_a_conflicts(_i % 2);
    assert_lone_append_conflicts(_i % 2);
    assert_replies("l:new:b:21");
}
END_TEST

START_TEST(a_row_that_is_locked_holds_up_no_other_set) {
    create_both();
    database_lock("UPDATE aabbd.catalog SET history = 1 WHERE id = 1");
    assert_only_a_conflicts(_i);
    assert_lone_append_conflicts(_i);
    database_unlock();
}
END_TEST

START_TEST(an_append_yields_to_the_holder_of_the_write_lock) {
    create_both();
    database_lock(lock_on_a("pg_advisory_lock"));
    assert_only_a_conflicts(false);
    assert_lone_append_conflicts(false);
    store_write *locked = append(A, 11);
    locked->shared.has_lock = true;
    const char *letters = COMMIT(locked);
    ck_assert_str_eq(letters, "o");
    database_unlock();
}
END_TEST

START_TEST(an_append_yields_to_a_daemon_that_awaits_the_write_lock) {
    create_both();
    database_lock(lock_on_a("pg_advisory_xact_lock_shared"));
    PGconn *waiter = PQconnectdb(database_url());
    ck_assert(PQsendQuery(waiter, lock_on_a("pg_advisory_lock")));
    await_sql("EXISTS (SELECT FROM pg_locks WHERE NOT granted)");
    assert_only_a_conflicts(false);
    assert_lone_append_conflicts(false);
    database_unlock();
    PQfinish(waiter);
}
END_TEST

START_TEST(a_key_that_is_in_use_is_a_conflict) {
    create_both();
    sql("INSERT INTO aabbd.kept_replies VALUES ('k', 5, 9e15, 'old'), ('l', 5, 1, 'expired')");
    assert_only_a_conflicts(false);
    assert_replies("k:old::0 l:new:b:21");
}
END_TEST

START_TEST(a_chain_with_a_gap_is_a_conflict) {
    create_both();
    store_write *stray = append(A, _i == 0 ? 13 : 12);
    stray->shared.previous_mark = _i == 0 ? 1100 : 5;
    const char *letters = COMMIT(append(A, 11), stray);
    ck_assert_str_eq(letters, "cc");
    assert_records(A, "10=r10");
}
END_TEST

START_TEST(appends_keep_their_place_among_other_writes) {
    store_write *part = write_of(STORE_PART, A, 11);
    store_write *in_parts = append(A, 11);
    part->record.run = in_parts->record.run = 9;
    in_parts->record.part_count = 1;
    const char *letters = COMMIT(write_of(STORE_CREATE, A, 10), part, in_parts, append(B, 21),
                                 write_of(STORE_SNAPSHOT, A, 11), append(B, 22), append(A, 12),
                                 write_of(STORE_DROP, A, 12), append(A, 13));
    ck_assert_str_eq(letters, "o-oc-co-c");
    assert_records(A, "10=r10 11+r11 11=r11 12+r12");
}
END_TEST

START_TEST(a_receipt_says_whether_another_daemon_has_a_copy) {
    sql("INSERT INTO aabbd.copies VALUES ('b', 1, 1), ('b', 2, 2), ('c', 1, 1)");
    store_write *own = write_of(STORE_CREATE, A, 10);
    own->shared.copy_id = 3;
    const char *letters = COMMIT(own, write_of(STORE_CREATE, B, 20));
    ck_assert_str_eq(letters, "o-");
    const char *copies = sql(
        "SELECT array_agg((name, id)) FROM aabbd.copies WHERE daemon_id = %" PRIu64, daemon_id());
    ck_assert_str_eq(copies, "{\"(a,3)\"}");
    letters = COMMIT(append(B, 21), append(A, 11), append(B, 22));
    ck_assert_str_eq(letters, "-o-");
}
END_TEST

/* The trigger stands for a daemon that loads the set while the commit is under way. */
START_TEST(copies_are_read_after_the_commit) {
    create_both();
    sql("CREATE FUNCTION aabbd.load() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN INSERT INTO aabbd.copies VALUES ('a', 1, 1); RETURN NULL; END $$;"
        "CREATE CONSTRAINT TRIGGER load AFTER INSERT ON aabbd.records INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION aabbd.load()");
    const char *letters = COMMIT(append(A, 11));
    ck_assert_str_eq(letters, "-");
}
END_TEST

START_TEST(a_commit_stands_though_the_copies_cannot_be_read) {
    create_both();
    sql("DROP TABLE aabbd.copies");
    const char *letters = COMMIT(append(A, 11));
    ck_assert_str_eq(letters, "-");
    assert_records(A, "10=r10 11+r11");
}
END_TEST

/* A backend reports its counts as it ends. PostgreSQL 14 shows them up to half a second later. */
static long rows_read(void) {
    close_subject();
    await_sql("NOT EXISTS (SELECT " OUR_BACKENDS ")");
    sql("SELECT pg_sleep(1) WHERE current_setting('server_version_num')::int < 150000");
    const char *count = sql("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables"
                            " WHERE relname IN ('catalog', 'kept_replies', 'copies')");
    open_subject();
    return strtol(count, NULL, 10);
}

START_TEST(plans_for_small_tables_stay_on_the_indexes_as_they_grow) {
    create_both();
    sql("VACUUM ANALYZE aabbd.catalog, aabbd.kept_replies, aabbd.copies");
    long before = rows_read();
    for (uint64_t revision = 11; revision < 31; revision++) {
        if (revision == 21) {
            sql("WITH n AS (SELECT i, 's' || i AS name FROM generate_series(3, 5000) AS i),"
                " sets AS (INSERT INTO aabbd.catalog SELECT i, name, true, 0, 1, 1 FROM n),"
                " copies AS (INSERT INTO aabbd.copies SELECT name, i, 1 FROM n)"
                "INSERT INTO aabbd.kept_replies SELECT name::bytea, 1, 9e15, '' FROM n");
        }
        const char *letters =
            COMMIT(with_key(append(A, revision), kept_printf("%d", (int)revision)),
                   append(B, revision + 10));
        ck_assert_str_eq(letters, "oo");
    }
    long after = rows_read();
    ck_assert_int_gt(after, before);
    ck_assert_int_lt(after - before, 1000);
    const char *updates = sql("SELECT (n_tup_upd, n_tup_hot_upd) FROM pg_stat_user_tables"
                              " WHERE relname = 'catalog'");
    ck_assert_str_eq(updates, "(40,40)");
}
END_TEST

START_TEST(only_the_holder_changes_a_set_that_is_not_durable) {
    COMMIT(by_holder(STORE_CREATE, 10));
    assert_row(A, "mark, holder, is_handed_over", kept_printf("(77,%" PRIu64 ",t)", daemon_id()));
    sql("UPDATE aabbd.catalog SET handed_keys = 'k', next_holder = 5");
    COMMIT(by_holder(STORE_CHECKPOINT, 20), by_holder(STORE_CHECKPOINT, 15));
    assert_records(A, "20=r20");
    assert_row(A, "revision, mark, is_handed_over, handed_keys", "(20,77,f,)");

    sql("UPDATE aabbd.catalog SET mark = 78, handed_keys = 'k'");
    store_write *same_revision = by_holder(STORE_CHECKPOINT, 20);
    same_revision->record.bytes = TEXT("late");
    COMMIT(same_revision, by_holder(STORE_CHECKPOINT, 30), by_holder(STORE_HANDOVER, 20));
    assert_refused(by_holder(STORE_CONFIGURE, 20));
    assert_refused(by_holder(STORE_DROP, 20));
    assert_records(A, "20=r20");
    assert_row(A, "revision, mark, is_handed_over", "(20,78,f)");

    sql("UPDATE aabbd.catalog SET mark = 77");
    COMMIT(by_holder(STORE_CONFIGURE, 12), by_holder(STORE_DROP, 12));
    assert_row(A, "name, holder, next_holder, handed_keys", "(,,,)");
}
END_TEST

static const char *notifications(PGconn *listener) {
    PQclear(PQexec(listener, "SELECT"));
    const char *heard = "";
    for (PGnotify *message; (message = PQnotifies(listener)); PQfreemem(message)) {
        heard = kept_printf("%s[%s]", heard, message->extra);
    }
    return heard;
}

START_TEST(a_handover_goes_to_the_next_holder_if_that_has_a_lease) {
    PGconn *listener = PQconnectdb(database_url());
    PQclear(PQexec(listener, "LISTEN aabbd_daemons"));
    COMMIT(by_holder(STORE_CREATE, 10), by_holder(STORE_CHECKPOINT, 500),
           write_of(STORE_CREATE, B, 20));
    sql("INSERT INTO aabbd.daemons VALUES (5, 'infinity');"
        "UPDATE aabbd.catalog SET next_holder = %d",
        _i == 0 ? 5 : 6);
    store_write *handover = by_holder(STORE_HANDOVER, 12);
    handover->shared.keys = TEXT("keys");
    const char *letters = COMMIT(handover, append(B, 22));
    ck_assert_str_eq(letters, "-c");
    const char *mark = sql("SELECT mark FROM aabbd.catalog WHERE id = 1");
    ck_assert_str_ne(mark, "77");

    COMMIT(handover, by_holder(STORE_CHECKPOINT, 600));
    assert_records(A, "12=r12");
    assert_row(A, "mark", mark);
    assert_row(A, "revision, listed_revision, box_count, is_handed_over, handed_keys = 'keys'",
               "(12,12,12,t,t)");
    assert_row(A, "holder, next_holder", _i == 0 ? "(5,)" : "(,)");
    const char *heard = notifications(listener);
    ck_assert_str_eq(heard, "[look 0 0 0 0 0 a]");
    PQfinish(listener);
}
END_TEST

START_TEST(a_daemon_with_a_copy_hears_of_a_commit_from_the_database) {
    create_both();
    PGconn *listener = PQconnectdb(database_url());
    PQclear(PQexec(listener, "LISTEN aabbd_daemons"));
    sql("INSERT INTO aabbd.copies VALUES ('b', 1, 5)");
    COMMIT(append(B, 21), append(A, 11), append(B, 22));
    const char *heard = notifications(listener);
    ck_assert_str_eq(heard, "[look 5 0 0 0 0 b]");
    PQfinish(listener);
}
END_TEST

START_TEST(a_checkpoint_need_not_wait_for_a_standby) {
    COMMIT(by_holder(STORE_CREATE, 10));
    database_require_standby();
    commit_to(shared_unreplicated(subject), WRITES(by_holder(STORE_CHECKPOINT, 20)));
    assert_records(A, "20=r20");
}
END_TEST

static committer *the_committer;
static commit batch[2];
static bool is_stored[2];
static sem_t batch_progress;

static void note_outcome(commit *work, const problem *failure) {
    is_stored[work - batch] = !failure;
    sem_post(&batch_progress);
}

/* The committer is busy with this callback, so it takes the two together. */
static void post_batch(commit *work, const problem *failure) {
    (void)work, (void)failure;
    committer_post(the_committer, &batch[0]);
    committer_post(the_committer, &batch[1]);
}

/* A commit that waits for a missing standby keeps a row locked like this. The committer gives up on
 * a whole batch that fails slowly, as any may on a busy machine, so there are a few attempts. */
START_TEST(the_checkpoint_of_a_locked_set_fails_alone) {
    store_write *other = by_holder(STORE_CREATE, 10);
    other->set.id = B;
    other->set.name = TEXT("b");
    COMMIT(by_holder(STORE_CREATE, 10), other);
    other->verb = STORE_HANDOVER;
    other->set.revision = 11;
    database_lock("UPDATE aabbd.catalog SET history = 1 WHERE id = 1");

    static histogram durations;
    discard_stderr();
    sem_init(&batch_progress, 0, 0);
    the_committer = committer_new(shared_unreplicated(subject), &durations);
    commit starter = {.done = post_batch};
    for (int attempt = 0; attempt < 4 && !is_stored[1]; attempt++) {
        batch[0] = (commit){.write = *by_holder(STORE_CHECKPOINT, 20), .done = note_outcome};
        batch[1] = (commit){.write = *other, .done = note_outcome};
        committer_post(the_committer, &starter);
        sem_wait(&batch_progress);
        sem_wait(&batch_progress);
    }
    committer_free(the_committer);
    database_unlock();
    ck_assert(!is_stored[0] && is_stored[1]);
    assert_row(B, "revision, holder", "(11,)");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("shared commits", &tests);
    tcase_add_checked_fixture(tests, database_reset, NULL);
    tcase_add_checked_fixture(tests, open_subject, close_subject);
    tcase_add_test(tests, chains_of_several_sets_commit_together);
    tcase_add_loop_test(tests, an_append_that_does_not_follow_is_left_out_with_its_reply, 0,
                        2 * sizeof rival_changes / sizeof *rival_changes);
    tcase_add_loop_test(tests, a_row_that_is_locked_holds_up_no_other_set, 0, 2);
    tcase_add_test(tests, an_append_yields_to_the_holder_of_the_write_lock);
    tcase_add_test(tests, an_append_yields_to_a_daemon_that_awaits_the_write_lock);
    tcase_add_test(tests, a_key_that_is_in_use_is_a_conflict);
    tcase_add_loop_test(tests, a_chain_with_a_gap_is_a_conflict, 0, 2);
    tcase_add_test(tests, appends_keep_their_place_among_other_writes);
    tcase_add_test(tests, a_receipt_says_whether_another_daemon_has_a_copy);
    tcase_add_test(tests, copies_are_read_after_the_commit);
    tcase_add_test(tests, a_commit_stands_though_the_copies_cannot_be_read);
    tcase_add_test(tests, plans_for_small_tables_stay_on_the_indexes_as_they_grow);
    tcase_add_test(tests, only_the_holder_changes_a_set_that_is_not_durable);
    tcase_add_loop_test(tests, a_handover_goes_to_the_next_holder_if_that_has_a_lease, 0, 2);
    tcase_add_test(tests, a_daemon_with_a_copy_hears_of_a_commit_from_the_database);
    tcase_add_test(tests, a_checkpoint_need_not_wait_for_a_standby);
    tcase_add_test(tests, the_checkpoint_of_a_locked_set_fails_alone);
    return suite;
}
