/* The input's first line names an op, and the rest is a packed body. Few mutations keep its frame
 * true, so if the rest starts with "{", its first line is the JSON and is framed here. */
#include "proto/base/limits.h"
#include "proto/call/call.h"
#include "proto/json/parse.h"
#include "proto/packed/frame.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

enum {
    BOX_COUNT = 12,
    MAX_STEPS = 200000,
};

static aabb_set *make_set(void) {
    aabb_set *set = aabb_set_new(0);
    aabb_draft *draft = set ? aabb_draft_begin(set) : NULL;
    fuzz_require(draft, "there is memory");
    for (int i = 0; i < BOX_COUNT; i++) {
        const char id = (char)('0' + i);
        const aabb_item item = {
            {&id, 1}, {aabb_vec_of(i, 0, 0), aabb_vec_of(i + 1, i % 3, 1)}, .layers = (uint32_t)i};
        fuzz_require(aabb_draft_put(draft, &item) == AABB_OK, "the set fills");
    }
    aabb_draft_commit(draft);
    return set;
}

static const aabb_version *open_set(void *base, aabb_text name, problem *error) {
    (void)name, (void)error;
    return base;
}

static const aabb_version *open_revision(void *context, uint64_t revision, problem *error) {
    (void)context, (void)revision;
    problem_set(error, PROBLEM_REVISION_GONE, "it is not kept");
    return NULL;
}

static bool has_steps_left(void *work) {
    return ((const aabb_work *)work)->steps < MAX_STEPS;
}

static bool run(const call *request, aabb_set *set, body_form form, buffer *reply, problem *error) {
    aabb_work work = {.keep_going = has_steps_left, .context = &work};
    call_scratch scratch = {0};
    const aabb_version *base = aabb_set_pin(set);
    const call_world world = {
        .set_name = TEXT("s"),
        .base = base,
        .draft = call_writes(request) ? aabb_draft_begin(set) : NULL,
        .revision = aabb_version_revision(base),
        .work = &work,
        .reply_form = form,
        .max_reply_bytes = DEFAULT_REPLY_BYTES,
        .scratch = &scratch,
        .open_set = open_set,
        .open_revision = open_revision,
        .context = (void *)base,
    };
    const bool ran = call_run(request, &world, reply, error);
    aabb_draft_drop(world.draft);
    aabb_version_unpin(base);
    call_scratch_free(&scratch);
    return ran;
}

/* The body is a block of its own, so that the sanitizer sees a read past it. */
static problem_kind answer(const op_kind *kind, aabb_text body, body_form form, buffer *reply) {
    char *own = malloc(body.length);
    fuzz_require(own, "there is memory");
    memcpy(own, body.bytes, body.length);
    aabb_set *set = make_set();
    arena memory = {0};
    problem error = {0};
    const call *request =
        call_decode_packed(kind, TEXT("s"), (aabb_text){own, body.length}, &memory, &error);
    const bool ran = request && run(request, set, form, reply, &error);
    fuzz_require(ran || error.kind != PROBLEM_NONE, "a failure has its problem");
    arena_free(&memory);
    aabb_set_free(set);
    free(own);
    return ran ? PROBLEM_NONE : error.kind;
}

static void require_sound_replies(aabb_text json, aabb_text packed) {
    arena memory = {0};
    problem error;
    aabb_text head;
    aabb_text data;
    fuzz_require(packed_split(packed, &head, &data, &error), "a packed reply is framed");
    for (int i = 0; i < 2; i++) {
        fuzz_require(json_parse(i ? head : json, &memory, &(size_t){0}, &error) ||
                         error.kind == PROBLEM_TOO_LARGE,
                     "a reply is JSON");
    }
    arena_free(&memory);
}

static problem_kind try_body(const op_kind *kind, aabb_text body) {
    buffer json = {0};
    buffer packed = {0};
    const problem_kind outcome = answer(kind, body, BODY_JSON, &json);
    fuzz_require(answer(kind, body, BODY_PACKED, &packed) == outcome,
                 "the reply's form does not change the outcome");
    if (outcome == PROBLEM_NONE) {
        require_sound_replies(buffer_text(&json), buffer_text(&packed));
    }
    buffer_free(&json);
    buffer_free(&packed);
    return outcome;
}

/* `infix` goes into the first "each", if there is one. */
static problem_kind try_framed(const op_kind *kind, aabb_text json, aabb_text infix,
                               aabb_text data) {
    const aabb_text each = TEXT("\"each\":{");
    const char *found = memmem(json.bytes, json.length, each.bytes, each.length);
    const size_t before = found ? (size_t)(found - json.bytes) + 1 : 0;
    buffer body = {0};
    packed_begin(&body);
    buffer_append(&body, (aabb_text){json.bytes, before});
    buffer_append(&body, found ? infix : TEXT(""));
    buffer_append(&body, (aabb_text){json.bytes + before, json.length - before});
    packed_end(&body, 0, data);
    const problem_kind outcome = try_body(kind, buffer_text(&body));
    buffer_free(&body);
    return outcome;
}

void fuzz_one(aabb_text input) {
    const op_kind *kind = op_kind_named(fuzz_take_until(&input, '\n'));
    if (!kind || input.length == 0) {
        return;
    }
    if (input.bytes[0] != '{') {
        try_body(kind, input);
        return;
    }
    /* The columns of an "_each" are parsed into a tree, and those of an "each" are not. */
    const aabb_text json = fuzz_take_until(&input, '\n');
    const bool is_answered = try_framed(kind, json, TEXT(""), input) == PROBLEM_NONE;
    fuzz_require((try_framed(kind, json, TEXT("_"), input) == PROBLEM_NONE) == is_answered,
                 "columns are JSON with or without a tree");
}
