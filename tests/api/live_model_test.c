/* Writers, a reader and watchers run at once and note all that they are told. Then the writes are
 * replayed on a model, in the order of their revisions, and each note is checked against it.
 *
 * LIVE_SEED picks other random writes. LIVE_TRACE names a trace to replay too; see model_writes.h.
 */
#include "tests/api/events.h"
#include "tests/api/fixture.h"
#include "tests/api/model_writes.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WRITERS = 3,
    WRITES_EACH = 120,
    MAX_PIPELINED = 6,
    MAX_REWIND = 12,
    WHOLE_HISTORY = 65536,
};

static const struct scenario {
    bool durable;
    uint64_t history;
} scenarios[] = {
    {false, WHOLE_HISTORY}, {true, WHOLE_HISTORY}, {false, 6}, {true, 6}, {false, 0}, {true, 0},
};

typedef enum note_kind {
    NOTE_WRITE,
    NOTE_LIVE,
    NOTE_AT,
    NOTE_SINCE,
    NOTE_SNAPSHOT,
    NOTE_CHANGE,
    NOTE_RESUME, /* a watch was opened with the id of the last event */
    NOTE_DROPPED,
    NOTE_KINDS,
} note_kind;

typedef struct note {
    note_kind kind;
    int query;
    uint64_t revision, since;
    const char *answer; /* less its revision */
    const model_write *write;
    struct note *next;
} note;

typedef struct actor {
    pthread_t thread;
    rng random;
    int query;                        /* a watcher's */
    const model_write *const *script; /* a writer's; NULL for random writes */
    note *first, *last;
} actor;

/* One test's daemon and all who use it. */
static struct {
    struct scenario scenario;
    uint64_t first_revision, last_revision;
    atomic_bool writing;
    atomic_int watching;
    actor writers[WRITERS], reader, watchers[MODEL_QUERIES];
    actor witness; /* watches every box and never disconnects, so it knows what expired when */
    model_world *worlds;
    size_t checked[NOTE_KINDS], expiries;
} run;

static void take_note(actor *self, note taken) {
    note *copy = keep(malloc(sizeof *copy));
    *copy = taken;
    *(self->last ? &self->last->next : &self->first) = copy;
    self->last = copy;
}

static const char *less_revision(const cJSON *answer) {
    cJSON *copy = cJSON_Duplicate(answer, true);
    cJSON_DeleteItemFromObject(copy, "revision");
    char *text = cJSON_PrintUnformatted(copy);
    cJSON_Delete(copy);
    return keep(text);
}

static int random_query(actor *self, int bound) {
    return (int)rng_below(&self->random, (uint32_t)bound);
}

static uint64_t rewound(actor *self, uint64_t revision) {
    uint64_t back = rng_below(&self->random, MAX_REWIND + 1);
    return revision - run.first_revision > back ? revision - back : run.first_revision;
}

/* Writers. */

typedef struct sent_write {
    const model_write *write;
    int live_query, since_query; /* a batch ends with these */
    uint64_t since;              /* 0 unless it is a batch */
} sent_write;

static sent_write send_batch(actor *self, raw_client client, const model_write *write) {
    sent_write sent = {.write = write};
    sent.live_query = random_query(self, MODEL_FIRST_FOLLOWING_QUERY);
    sent.since_query = random_query(self, MODEL_QUERIES);
    sent.since = self->last ? self->last->revision : run.first_revision;
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    fputs("{'ops':[", out);
    for (size_t i = 0; i < write->count; i++) {
        model_print_edit(out, &write->edit[i]);
        fputc(',', out);
    }
    fprintf(out, "{'op':'%s',%s},{'op':'%s',%s,'optional':true,'since':%" PRIu64 "}]}",
            model_query_op(sent.live_query), model_query_members(sent.live_query),
            model_query_op(sent.since_query), model_query_members(sent.since_query), sent.since);
    raw_send(client, raw_request("POST /v1/sets/s/batch", "", kept_stream_close(&body).bytes));
    return sent;
}

static sent_write send_bulk(actor *self, raw_client client) {
    model_write *write = random_write(&self->random, true);
    write->replaces = rng_below(&self->random, 2);
    kept_stream body;
    FILE *out = kept_stream_open(&body);
    fputs("[]", out);
    for (size_t i = 0; i < write->count; i++) {
        model_print_item(out, &write->edit[i]);
    }
    const char *line = write->replaces ? "PUT /v1/sets/s/boxes" : "POST /v1/sets/s/boxes";
    raw_send(client, raw_request(line, "", kept_stream_close(&body).bytes));
    return (sent_write){.write = write};
}

static sent_write send_random(actor *self, raw_client client) {
    if (rng_below(&self->random, 12) == 0) {
        return send_bulk(self, client);
    }
    const model_write *write = random_write(&self->random, false);
    if (write->count > 1 || write->edit[0].verb != EDIT_PUT) {
        return send_batch(self, client, write);
    }
    kept_stream item;
    model_print_item(kept_stream_open(&item), write->edit);
    const char *line = kept_printf("PUT /v1/sets/s/boxes/%02d", write->edit[0].id);
    raw_send(client, raw_request(line, "", kept_stream_close(&item).bytes));
    return (sent_write){.write = write};
}

static void take_reply(actor *self, raw_client client, sent_write sent) {
    reply got = raw_read_reply(client);
    uint64_t revision = reply_revision(got);
    take_note(self, (note){NOTE_WRITE, .revision = revision, .write = sent.write});
    if (sent.since == 0) {
        return;
    }
    const cJSON *live = cJSON_GetArrayItem(reply_member(got, "results"), (int)sent.write->count);
    take_note(self, (note){NOTE_LIVE, sent.live_query, revision, .answer = less_revision(live)});
    const char *changes = less_revision(live->next);
    if (revision - 1 - sent.since > run.scenario.history) {
        assert_contains(changes, "revision_gone");
    } else {
        take_note(self,
                  (note){NOTE_SINCE, sent.since_query, revision, sent.since, .answer = changes});
    }
}

static bool has_writes_left(const actor *self, size_t done) {
    return self->script ? self->script[done] != NULL : done < WRITES_EACH;
}

static void *write_away(void *context) {
    actor *self = context;
    raw_client client = raw_connect(served);
    for (size_t done = 0; has_writes_left(self, done);) {
        sent_write sent[MAX_PIPELINED];
        size_t count = 0;
        size_t wanted = 1 + rng_below(&self->random, MAX_PIPELINED);
        for (; count < wanted && has_writes_left(self, done); count++, done++) {
            sent[count] = self->script ? send_batch(self, client, self->script[done])
                                       : send_random(self, client);
        }
        for (size_t i = 0; i < count; i++) {
            take_reply(self, client, sent[i]);
        }
        /* Lets boxes expire, and the watchers fall idle, which is another path for them. */
        usleep(rng_below(&self->random, 4000));
    }
    raw_close(client);
    return NULL;
}

/* The reader. */

static void ask(actor *self, note asked) {
    const char *at = asked.revision ? kept_printf(",'at':%" PRIu64, asked.revision) : "";
    const char *since = asked.since ? kept_printf(",'since':%" PRIu64, asked.since) : "";
    reply got = op(model_query_op(asked.query),
                   kept_printf("{%s%s%s}", model_query_members(asked.query), at, since));
    if (got.status == 410) {
        uint64_t latest = reply_revision(op("hull", "{}"));
        ck_assert_uint_gt(latest - (asked.since ? asked.since : asked.revision),
                          run.scenario.history);
        return;
    }
    asked.revision = asked.revision ? asked.revision : reply_revision(got);
    asked.answer = less_revision(got.json);
    take_note(self, asked);
}

static void *read_away(void *context) {
    actor *self = context;
    do {
        int query = random_query(self, MODEL_FIRST_FOLLOWING_QUERY);
        ask(self, (note){NOTE_LIVE, .query = query});
        uint64_t past = rewound(self, self->last->revision);
        ask(self, (note){NOTE_AT, query, .revision = past});
        query = random_query(self, MODEL_QUERIES);
        ask(self, (note){NOTE_SINCE, query, .since = past});
        ask(self, (note){NOTE_SINCE, query, past, .since = rewound(self, past)});
        usleep(1000);
    } while (run.writing);
    return NULL;
}

/* Asks again, once all is over, about each revision at which the actor was given an answer. */
static void rewind_to_answers_of(const actor *told) {
    for (const note *each = told->first; each; each = each->next) {
        if (each->kind == NOTE_LIVE) {
            ask(&run.reader, (note){NOTE_AT, each->query, .revision = each->revision});
            ck_assert_msg(strcmp(run.reader.last->answer, each->answer) == 0,
                          "at %" PRIu64 " the answer has changed", each->revision);
        }
    }
}

/* Watchers. */

/* Returns false once the set is gone. */
static bool take_events(actor *self, event_stream *stream, uint64_t *last_id) {
    uint64_t wanted = self == &run.witness ? UINT64_MAX : 1 + rng_below(&self->random, 24);
    for (; wanted > 0; wanted--) {
        event got = events_next(stream);
        if (event_is(got, "end")) {
            assert_contains(got.data, "no_such_set");
            take_note(self, (note){.kind = NOTE_DROPPED});
            return false;
        }
        if (!event_is(got, "comment")) {
            reply data = reply_of("HTTP/1.1 200 OK", got.data);
            ck_assert_uint_eq(reply_revision(data), got.id);
            note_kind kind = event_is(got, "change") ? NOTE_CHANGE : NOTE_SNAPSHOT;
            take_note(self, (note){kind, self->query, got.id, .answer = less_revision(data.json)});
            run.watching += *last_id == 0;
            *last_id = got.id;
        }
    }
    return true;
}

static void *watch_away(void *context) {
    actor *self = context;
    const char *json = kept_printf("{'op':'%s',%s}", model_query_op(self->query),
                                   model_query_members(self->query));
    uint64_t last_id = 0;
    for (bool going = true; going;) {
        bool resumes = last_id != 0 && rng_below(&self->random, 5) > 0;
        event_stream stream = events_watch(
            served, resumes ? kept_printf("Last-Event-ID: %" PRIu64 "\r\n", last_id) : "", json);
        if (resumes) {
            take_note(self, (note){.kind = NOTE_RESUME});
        }
        ck_assert(stream.head.status == 200 || (stream.head.status == 404 && !run.writing));
        going = stream.head.status == 200 && take_events(self, &stream, &last_id);
        (rng_below(&self->random, 2) ? raw_close : raw_abandon)(stream.client);
        usleep(rng_below(&self->random, 2000));
    }
    return NULL;
}

/* The checks. */

static model_world *world_at(uint64_t revision) {
    ck_assert(revision >= run.first_revision && revision <= run.last_revision);
    return &run.worlds[revision - run.first_revision];
}

static void expire(model_world *world, const note *witnessed) {
    const cJSON *exited = cJSON_GetObjectItem(json_parse_kept(witnessed->answer), "exited");
    for (const cJSON *hit = exited->child; hit; hit = hit->next) {
        const model_box **box = &world->box[strtol(hit->child->valuestring, NULL, 10)];
        ck_assert_msg(*box && (*box)->ttl_ms > 0, "a box without a deadline expired");
        *box = NULL;
        run.expiries++;
    }
}

/* A revision that no writer was given is the daemon's own, in which boxes expired. */
static void build_worlds(void) {
    run.worlds = keep(calloc(run.last_revision - run.first_revision + 1, sizeof *run.worlds));
    const note *next[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        next[i] = run.writers[i].first;
    }
    const note *witnessed = run.witness.first->next;
    for (uint64_t revision = run.first_revision + 1; revision <= run.last_revision; revision++) {
        model_world *world = world_at(revision);
        *world = world[-1];
        int writes = 0;
        for (int i = 0; i < WRITERS; i++) {
            for (; next[i] && next[i]->revision == revision; next[i] = next[i]->next) {
                if (next[i]->kind == NOTE_WRITE) {
                    model_apply(world, next[i]->write);
                    writes++;
                }
            }
        }
        ck_assert_int_le(writes, 1);
        if (witnessed->revision == revision && writes == 0) {
            expire(world, witnessed);
        }
        witnessed = witnessed->revision == revision ? witnessed->next : witnessed;
    }
    for (int i = 0; i < WRITERS; i++) {
        ck_assert_msg(!next[i], "a connection's writes were applied out of order");
    }
}

static void check_answer(const note *told, uint64_t since) {
    const char *expected =
        model_answer(told->query, since ? world_at(since) : NULL, world_at(told->revision));
    ck_assert_msg(strcmp(told->answer, expected) == 0,
                  "query %d at %" PRIu64 " since %" PRIu64 ": expected %.1500s\nbut got %.1500s",
                  told->query, told->revision, since, expected, told->answer);
}

static void check_replies(const actor *told) {
    for (const note *each = told->first; each; each = each->next) {
        if (each->answer) {
            check_answer(each, each->since);
        }
        run.checked[each->kind]++;
    }
}

static bool differs(int query, uint64_t before, uint64_t after) {
    return model_has_changes(query, world_at(before), world_at(after));
}

/* A resumed stream may leap over revisions; any other misses none. */
static void check_silence(int query, uint64_t from, uint64_t to, bool leaps) {
    for (uint64_t revision = leaps ? to : from + 1; revision <= to; revision++) {
        ck_assert_msg(!differs(query, from, revision), "query %d missed revision %" PRIu64, query,
                      revision);
    }
}

static void check_stream(const actor *watcher) {
    uint64_t known = 0;
    bool resumed = false;
    for (const note *each = watcher->first; each; each = each->next) {
        if (each->kind == NOTE_SNAPSHOT) {
            ck_assert_uint_ge(each->revision, known);
            ck_assert(!resumed || run.scenario.history < WHOLE_HISTORY);
            check_answer(each, 0);
        } else if (each->kind == NOTE_CHANGE) {
            ck_assert_uint_gt(each->revision, known);
            ck_assert(differs(watcher->query, known, each->revision));
            check_silence(watcher->query, known, resumed ? known : each->revision - 1, false);
            check_answer(each, known);
        } else if (each->kind == NOTE_DROPPED) {
            check_silence(watcher->query, known, run.last_revision, resumed);
        }
        known = each->revision ? each->revision : known;
        resumed = each->kind == NOTE_RESUME;
        run.checked[each->kind]++;
    }
}

static void check_notes(void) {
    build_worlds();
    check_stream(&run.witness);
    for (int i = 0; i < MODEL_QUERIES; i++) {
        check_stream(&run.watchers[i]);
    }
    for (int i = 0; i < WRITERS; i++) {
        check_replies(&run.writers[i]);
    }
    check_replies(&run.reader);
}

/* A run. */

static void start(actor *self, void *(*role)(void *), rng *seeds) {
    self->random.state = rng_next(seeds);
    ck_assert_int_eq(pthread_create(&self->thread, NULL, role, self), 0);
}

static void start_watchers(rng *seeds) {
    run.witness.query = MODEL_QUERY_OF_ALL;
    start(&run.witness, watch_away, seeds);
    for (int i = 0; i < MODEL_QUERIES; i++) {
        run.watchers[i].query = i;
        start(&run.watchers[i], watch_away, seeds);
    }
    while (run.watching <= MODEL_QUERIES) {
        usleep(1000);
    }
}

static void write_and_read(const model_write *const *script, rng *seeds) {
    int writers = script ? 1 : WRITERS;
    start(&run.reader, read_away, seeds);
    for (int i = 0; i < writers; i++) {
        run.writers[i].script = script;
        start(&run.writers[i], write_away, seeds);
    }
    for (int i = 0; i < writers; i++) {
        pthread_join(run.writers[i].thread, NULL);
    }
    run.writing = false;
    pthread_join(run.reader.thread, NULL);
    for (int i = 0; run.scenario.history == WHOLE_HISTORY && i < writers; i++) {
        rewind_to_answers_of(&run.writers[i]);
    }
    while (strstr(call("GET /v1/sets/s/boxes", NULL).body, "expires_at_ms")) {
        usleep(5000);
    }
}

static void play(int scenario, const model_write *const *script) {
    const char *seed = getenv("LIVE_SEED");
    rng seeds = {(seed ? strtoull(seed, NULL, 10) : 0) * 100 + (uint64_t)scenario};
    memset(&run, 0, sizeof run);
    run.scenario = scenarios[scenario];
    run.writing = true;
    served = daemon_start(LIST("--data", "data"), NULL);
    run.first_revision =
        reply_revision(call("PUT /v1/sets/s", kept_printf("{'durable':%s,'history':%" PRIu64 "}",
                                                          run.scenario.durable ? "true" : "false",
                                                          run.scenario.history)));
    start_watchers(&seeds);
    write_and_read(script, &seeds);
    run.last_revision = reply_revision(call("DELETE /v1/sets/s", NULL));
    pthread_join(run.witness.thread, NULL);
    for (int i = 0; i < MODEL_QUERIES; i++) {
        pthread_join(run.watchers[i].thread, NULL);
    }
    await_metric("aabbd_watches", 0);
    daemon_stop(served);
    check_notes();
}

START_TEST(random_writes_are_reported_as_the_model_has_them) {
    play(_i, NULL);
    ck_assert_uint_eq(run.checked[NOTE_WRITE], (size_t)WRITERS * WRITES_EACH);
    ck_assert_uint_gt(run.checked[NOTE_CHANGE], WRITES_EACH);
    ck_assert_uint_gt(run.checked[NOTE_RESUME], 0);
    ck_assert_uint_gt(run.expiries, 0);
}
END_TEST

START_TEST(a_trace_is_reported_as_the_model_has_it) {
    play(_i, trace_writes(getenv("LIVE_TRACE")));
    const size_t *checked = run.checked;
    ck_assert_uint_gt(checked[NOTE_CHANGE], 0);
    printf("%s, history %" PRIu64 ": %zu writes, %zu live answers, %zu at, %zu since, "
           "%zu snapshots, %zu changes, %zu resumes\n",
           run.scenario.durable ? "durable" : "not durable", run.scenario.history,
           checked[NOTE_WRITE], checked[NOTE_LIVE], checked[NOTE_AT], checked[NOTE_SINCE],
           checked[NOTE_SNAPSHOT], checked[NOTE_CHANGE], checked[NOTE_RESUME]);
}
END_TEST

Suite *test_suite(void) {
    int count = sizeof scenarios / sizeof *scenarios;
    TCase *tests;
    Suite *suite = suite_with_case("live model", &tests);
    tcase_add_loop_test(tests, random_writes_are_reported_as_the_model_has_them, 0, count);
    if (getenv("LIVE_TRACE")) {
        tcase_add_loop_test(suite_add_case(suite, "trace"), a_trace_is_reported_as_the_model_has_it,
                            0, count);
    }
    return suite;
}
