#include "tests/proto/fake_world.h"

#include "core/memory/memory.h"
#include "proto/base/limits.h"

#include <check.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

world_settings world;

enum {
    SET_COUNT = 3,
};

static const char *const set_names[SET_COUNT] = {"main", "level", "zone"};
static aabb_set *sets[SET_COUNT];
static const aabb_version *pins[SET_COUNT];
static size_t memory_at_first;
static uint64_t last_revision; /* that a call's world had */

/* Not counted memory, so that it neither fails on cue nor looks like a leak. */
static char *swap_quotes(char **storage, aabb_text text, char from, char to) {
    char *copy = calloc(text.length + 1, 1);
    ck_assert_ptr_nonnull(copy);
    for (size_t i = 0; i < text.length; i++) {
        copy[i] = (char)(text.bytes[i] == from ? to : text.bytes[i]);
    }
    free(*storage);
    *storage = copy;
    return copy;
}

aabb_text with_double_quotes(const char *json) {
    static char *storage;
    return aabb_text_of(swap_quotes(&storage, aabb_text_of(json), '\'', '"'));
}

const char *with_single_quotes(aabb_text json) {
    static char *storage;
    return swap_quotes(&storage, json, '"', '\'');
}

const char *answer_of_problem(const problem *error) {
    static char answer[sizeof error->pointer + 64];
    snprintf(answer, sizeof answer, "%s%s%s", problem_code(error->kind),
             error->has_pointer ? " " : "", error->has_pointer ? error->pointer : "");
    return answer;
}

char *repeated(const char *before, const char *element, size_t count, const char *after) {
    char *text = malloc(strlen(before) + count * (strlen(element) + 1) + strlen(after) + 1);
    ck_assert_ptr_nonnull(text);
    char *end = stpcpy(text, before);
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(stpcpy(end, i > 0 ? "," : ""), element);
    }
    stpcpy(end, after);
    return text;
}

void pack_body(buffer *out, aabb_text json, aabb_text data) {
    const uint64_t padded = (json.length + 7) / 8 * 8;
    for (int i = 0; i < 8; i++) {
        buffer_append_char(out, (char)(padded >> 8 * i));
    }
    buffer_append(out, json);
    buffer_append(out, (aabb_text){"       ", padded - json.length});
    buffer_append(out, data);
}

void world_setup(void) {
    static const struct {
        int set;
        uint32_t layers;
        const char *id, *data;
        double min, max;
    } boxes[] = {
        {0, 1, "a", "", 0, 1},         {0, 2, "b", "{\"hp\":3}", 1, 2}, {0, 6, "c", "", 4, 6},
        {1, 8, "a", "\"wall\"", 0, 1}, {1, 1, "z", "", 8, 9},           {2, 1, "a", "", 0, 3},
    };
    world = (world_settings){.max_reply_bytes = DEFAULT_REPLY_BYTES, .now_ms = 1000};
    memory_at_first = aabb_memory_used();
    for (int i = 0; i < SET_COUNT; i++) {
        sets[i] = aabb_set_new(100);
    }
    ck_assert_int_eq(aabb_set_keep_history(sets[0], 2), AABB_OK);
    for (int i = 0; i < ROWS(boxes); i++) {
        const aabb_item item = {
            .id = aabb_text_of(boxes[i].id),
            .box = aabb_box_of(aabb_vec_of(boxes[i].min, 0, 0), aabb_vec_of(boxes[i].max, 1, 1)),
            .layers = boxes[i].layers,
            .data = aabb_text_of(boxes[i].data),
        };
        aabb_draft *draft = aabb_draft_begin(sets[boxes[i].set]);
        ck_assert_int_eq(aabb_draft_put(draft, &item), AABB_OK);
        aabb_draft_commit(draft);
    }
}

static aabb_draft *begin_draft(const char *set) {
    int index = 0;
    while (strcmp(set_names[index], set) != 0) {
        ck_assert_int_lt(++index, SET_COUNT);
    }
    return aabb_draft_begin(sets[index]);
}

void world_give_clock(const char *set, double time_ms) {
    aabb_draft *draft = begin_draft(set);
    ck_assert_int_eq(aabb_draft_set_time(draft, time_ms), AABB_OK);
    aabb_draft_commit(draft);
}

void world_start_clocked(size_t history) {
    aabb_set_free(sets[0]);
    sets[0] = aabb_set_new(99);
    world_give_clock("main", 0);
    ck_assert_int_eq(aabb_set_keep_history(sets[0], history), AABB_OK);
}

void world_put_expiring(const char *set, const char *id, int64_t expires_at_ms) {
    const aabb_item item = {
        .id = aabb_text_of(id),
        .box = aabb_box_of(aabb_vec_of(0, 0, 0), aabb_vec_of(1, 1, 1)),
        .layers = 1,
        .expires_at_ms = expires_at_ms,
    };
    aabb_draft *draft = begin_draft(set);
    ck_assert_int_eq(aabb_draft_put(draft, &item), AABB_OK);
    aabb_draft_commit(draft);
}

void world_teardown(void) {
    for (int i = 0; i < SET_COUNT; i++) {
        aabb_set_free(sets[i]);
    }
    ck_assert_uint_eq(aabb_memory_used(), memory_at_first);
}

static bool is_listed(const call *request, aabb_text name) {
    size_t count;
    const other_set *listed = call_other_sets(request, &count);
    while (count > 0 && !aabb_text_equals(listed[count - 1].name, name)) {
        count--;
    }
    return count > 0;
}

static const aabb_version *open_set(void *context, aabb_text name, problem *error) {
    ck_assert(is_listed(context, name));
    if (aabb_text_equals(name, TEXT("remote"))) {
        problem_set(error, PROBLEM_SET_ELSEWHERE, "another daemon holds it");
        return NULL;
    }
    for (int i = 1; i < SET_COUNT; i++) {
        if (aabb_text_equals(name, aabb_text_of(set_names[i]))) {
            return pins[i];
        }
    }
    problem_set(error, PROBLEM_NO_SUCH_SET, "no set \"%.*s\"", TEXT_ARGS(name));
    return NULL;
}

static const aabb_version *open_revision(void *context, uint64_t revision, problem *error) {
    (void)context;
    const aabb_version *version = aabb_set_pin_at(sets[0], revision);
    aabb_version_unpin(version); /* the history holds it until the next commit */
    if (!version) {
        problem_set(error, PROBLEM_REVISION_GONE, "not kept");
    }
    return version;
}

typedef struct shared_job {
    call_part_function *do_part;
    void *job;
} shared_job;

static void *help(void *argument) {
    const shared_job *shared = argument;
    call_scratch scratch = {0};
    while (shared->do_part(shared->job, NULL, &scratch)) {
    }
    call_scratch_free(&scratch);
    return NULL;
}

static void share_job(void *context, call_part_function *do_part, void *job) {
    (void)context;
    shared_job shared = {do_part, job};
    pthread_t helpers[2];
    for (int i = 0; i < ROWS(helpers); i++) {
        ck_assert_int_eq(pthread_create(&helpers[i], NULL, help, &shared), 0);
    }
    help(&shared);
    for (int i = 0; i < ROWS(helpers); i++) {
        pthread_join(helpers[i], NULL);
    }
}

static call *decode(const char *op, aabb_text body, body_form form, arena *memory) {
    const char *space = strchr(op, ' ');
    const aabb_text id = aabb_text_of(space ? space + 1 : "b");
    switch (op[0]) {
    case 'P':
        return call_decode_item_put(id, body, memory, &world.error);
    case 'G':
        return call_decode_item_get(id, memory, &world.error);
    case 'D':
        return call_decode_item_delete(id, memory, &world.error);
    default:
        ck_assert_ptr_nonnull(op_kind_named(aabb_text_of(op)));
        return (form == BODY_PACKED ? call_decode_packed : call_decode)(
            op_kind_named(aabb_text_of(op)), TEXT("main"), body, memory, &world.error);
    }
}

static const char *answer_of_reply(aabb_text reply, uint64_t revision) {
    char opening[64];
    size_t length =
        (size_t)snprintf(opening, sizeof opening, "{\"revision\":%" PRIu64 ",", revision);
    ck_assert_uint_gt(reply.length, length);
    ck_assert_mem_eq(reply.bytes, opening, length);
    ck_assert_int_eq(reply.bytes[reply.length - 1], '}');
    return with_single_quotes((aabb_text){reply.bytes + length, reply.length - length - 1});
}

static bool run(const call *request, body_form reply_form, buffer *out) {
    world.wrote = call_writes(request);
    world.only_deleted = call_only_deletes(request);
    call_scratch scratch = {0};
    const call_world given = {
        .set_name = TEXT("main"),
        .base = pins[0],
        .draft = world.wrote ? aabb_draft_begin(sets[0]) : NULL,
        .revision = aabb_version_revision(pins[0]) + world.wrote,
        .unix_ms = world.now_ms,
        .work = &world.work,
        .must_be_quick = world.must_be_quick,
        .reply_form = reply_form,
        .max_reply_bytes = world.max_reply_bytes,
        .scratch = &scratch,
        .open_set = open_set,
        .open_revision = open_revision,
        .share_job = world.shares_jobs ? share_job : NULL,
        .context = (void *)request,
    };
    bool ran = world.wrote && !given.draft ? problem_no_memory(&world.error)
                                           : call_run(request, &given, out, &world.error);
    last_revision = given.revision;
    if (ran && given.draft && !world.drops_writes) {
        aabb_draft_commit(given.draft);
    } else {
        aabb_draft_drop(given.draft);
    }
    call_scratch_free(&scratch);
    return ran;
}

bool world_send(const char *op, aabb_text body, body_form form, body_form reply_form,
                buffer *reply) {
    for (int i = 0; i < SET_COUNT; i++) {
        pins[i] = aabb_set_pin(sets[i]);
    }
    arena memory = {0};
    char *copy = malloc(body.length + 1);
    ck_assert_ptr_nonnull(copy);
    const aabb_text own = {memcpy(copy, body.length > 0 ? body.bytes : "", body.length),
                           body.length};
    const call *request = decode(op, own, form, &memory);
    if (form == BODY_JSON) {
        memset(copy, '?', body.length); /* which such a call must not borrow */
    }
    bool ran = request && run(request, reply_form, reply);
    free(copy);
    arena_free(&memory);
    for (int i = 0; i < SET_COUNT; i++) {
        aabb_version_unpin(pins[i]);
    }
    return ran;
}

const char *world_ask(const char *op, const char *body) {
    buffer reply = {0};
    const char *answer = world_send(op, with_double_quotes(body), BODY_JSON, BODY_JSON, &reply)
                             ? answer_of_reply(buffer_text(&reply),
                                               world.rewound_to ? world.rewound_to : last_revision)
                             : answer_of_problem(&world.error);
    buffer_free(&reply);
    return answer;
}

enum {
    CONTENT_BYTES = 512,
};

static bool add_to_content(void *context, const aabb_entry *entry) {
    char *content = context;
    size_t used = strlen(content);
    const aabb_item item = aabb_entry_item(entry);
    snprintf(content + used, CONTENT_BYTES - used, "%s%.*s %g..%g", used > 0 ? " " : "",
             TEXT_ARGS(item.id), item.box.min.x, item.box.max.x);
    return true;
}

const char *world_content(void) {
    static char content[CONTENT_BYTES];
    content[0] = '\0';
    const aabb_version *version = aabb_set_pin(sets[0]);
    aabb_version_scan(version, TEXT(""), add_to_content, content);
    aabb_version_unpin(version);
    return content;
}

void world_check(const exchange *expected) {
    const char *answer = world_ask(expected->op, expected->body);
    ck_assert_msg(strcmp(answer, expected->answer) == 0,
                  "%s %.300s\n  gave %.900s\n  not  %s\n  %s", expected->op, expected->body, answer,
                  expected->answer, world.error.detail);
    ck_assert_str_eq(world_content(), expected->content ? expected->content : WORLD_AT_FIRST);
}
