/* Many operations as one: in order, each seeing those before it, all or nothing. */
#include "proto/base/limits.h"
#include "proto/json/pointer.h"
#include "proto/json/write.h"
#include "proto/ops/operations.h"

enum expectation {
    EXPECT_NONE,
    EXPECT_SOME,
};

typedef struct step {
    op action;
    const cJSON *expect_source; /* NULL if it expects nothing */
    int expectation;
    bool optional;
} step;

typedef struct batch {
    const cJSON *source; /* the array */
    list steps;
} batch;

/* The answers to a run of steps. */
typedef struct volley {
    size_t first, end;
    aabb_segment_query shots[AABB_SEGMENT_BATCH_SIZE];
} volley;

static bool decode_step(decoder *in, const cJSON *value, void *element) {
    static const char *const expectations[] = {
        [EXPECT_NONE] = "none", [EXPECT_SOME] = "some", NULL};
    const cJSON *name = members_peek(in, value, MEMBER_OP);
    const op_kind *kind = name ? op_kind_decode(in, name) : NULL;
    members found;
    if (!kind || !members_decode(in, value, kind->members | WITH(OP) | WITH(OPTIONAL), &found)) {
        return false;
    }
    step *decoded = element;
    *decoded = (step){.expect_source = members_get(&found, MEMBER_EXPECT)};
    return decode_word(in, decoded->expect_source, expectations, &decoded->expectation) &&
           decode_bool(in, members_get(&found, MEMBER_OPTIONAL), &decoded->optional) &&
           op_decode(in, kind, &found, &decoded->action);
}

bool batch_decode(decoder *in, const members *found, op *decoded) {
    static const list_type steps_type = {sizeof(step), decode_step, LIMIT_BATCH_OPS};
    batch *whole = op_new_arguments(in, decoded, sizeof *whole);
    if (!whole || !members_require_named(in, found, WITH(OPS))) {
        return false;
    }
    whole->source = members_get(found, MEMBER_OPS);
    if (!decode_list(in, whole->source, &steps_type, &whole->steps)) {
        return false;
    }
    const step *steps = whole->steps.elements;
    for (size_t i = 0; i < whole->steps.count; i++) {
        const op *action = &steps[i].action;
        decoded->effects |= action->effects;
        if (action->min_revision > decoded->min_revision) {
            decoded->min_revision = action->min_revision;
        }
    }
    return true;
}

static bool check_expectation(runner *run, const step *done) {
    if (!done->expect_source || run->found == (done->expectation == EXPECT_SOME)) {
        return true;
    }
    problem_set(run->error, PROBLEM_EXPECTATION_FAILED, "%s was expected to find %s",
                done->action.kind->name,
                run->found ? "no box, but found one or more" : "a box, but found none");
    return runner_blame(run, done->action.source);
}

static bool run_step(runner *run, const step *next) {
    buffer_append_char(run->out, '{');
    if (!op_run(run, &next->action)) {
        return false;
    }
    buffer_append_char(run->out, '}');
    return check_expectation(run, next);
}

/* "optional" excuses what is wrong with an op, but not the limits of the request as a whole. */
static bool is_excusable(const runner *run) {
    problem_kind kind = run->error->kind;
    return kind != PROBLEM_OUT_OF_MEMORY && kind != PROBLEM_TOO_MUCH_WORK &&
           kind != PROBLEM_TOO_LARGE;
}

/* Looks for the culprit within the one op, or a batch in which all fail would take n squared. */
static void write_excuse(runner *run, const batch *whole, size_t index, const cJSON *source) {
    if (json_pointer_add_name(run->error, whole->source->string) &&
        json_pointer_add_index(run->error, index) && run->culprit) {
        json_pointer_add_path(run->error, source, run->culprit);
    }
    buffer_append(run->out, TEXT("{\"error\":"));
    problem_write(run->out, run->error);
    buffer_append_char(run->out, '}');
    runner_forget_problem(run);
}

static bool try_step(runner *run, const batch *whole, size_t index) {
    const step *next = (const step *)whole->steps.elements + index;
    size_t result_start = run->out->length;
    bool undoable = next->optional && next->action.effects != OP_READS;
    if (undoable) {
        aabb_draft_mark(run->world->draft);
    }
    if (run_step(run, next)) {
        return true;
    }
    if (!next->optional || !is_excusable(run)) {
        return runner_blame(run, run->culprit ? run->culprit : next->action.source);
    }
    if (undoable) {
        aabb_draft_revert(run->world->draft);
    }
    if (run->out->failed) {
        return problem_no_memory(run->error);
    }
    run->out->length = result_start;
    write_excuse(run, whole, index, next->action.source);
    return true;
}

static bool guards_the_rest(const step *next) {
    return next->expect_source && !next->optional;
}

/* Answers the segments from step `first` on together, as far as each is sure to be run. What it
 * leaves is run, and perhaps fails, in its turn. */
static bool fire_volley(runner *run, const batch *whole, size_t first, volley *ahead) {
    const step *steps = whole->steps.elements;
    bool pays = aabb_version_count(runner_latest(run)) >= AABB_SEGMENT_BATCH_MIN_BOXES;
    size_t count = 0;
    while (pays && count < AABB_SEGMENT_BATCH_SIZE && first + count < whole->steps.count &&
           segment_aim(run, &steps[first + count].action, &ahead->shots[count])) {
        if (guards_the_rest(&steps[first + count++])) {
            break;
        }
    }
    ahead->first = first;
    ahead->end = count > 1 ? first + count : first;
    return count < 2 ||
           runner_check(run, aabb_query_segment_batch(ahead->shots, count, run->world->work)) ||
           runner_blame(run, steps[first].action.source);
}

bool batch_run(runner *run, const void *arguments) {
    const batch *whole = arguments;
    json_write_name(run->out, "results");
    buffer_append_char(run->out, '[');
    volley ahead;
    ahead.end = 0;
    for (size_t i = 0; i < whole->steps.count; i++) {
        if (i >= ahead.end && !fire_volley(run, whole, i, &ahead)) {
            return false;
        }
        run->shot = i < ahead.end ? &ahead.shots[i - ahead.first] : NULL;
        json_write_comma(run->out);
        if (!try_step(run, whole, i) || !runner_spend(run, STEPS_TO_PRINT)) {
            return false;
        }
    }
    buffer_append_char(run->out, ']');
    return true;
}
