/* An op needs nothing but its descriptor, and runs with no encoding at all. */
#include "proto/call/call.h"
#include "proto/run/replies.h"
#include "tests/proto/fake_world.h"
#include "tests/support/suite.h"

#include <stdio.h>

/* An op that is in no list, with members that nothing else has. */

typedef struct sum_request {
    op op;
    int64_t first_term, second_term;
} sum_request;

static const value_type sum_request_type = {
    .bytes = sizeof(sum_request),
    .members = MEMBERS({REQUIRED("first_term", sum_request, first_term, limit_type)},
                       {OPTIONAL("second_term", sum_request, second_term, limit_type)}),
    .defaults = &(const sum_request){.second_term = 10},
};

static bool run_sum(runner *run, const void *argument) {
    const sum_request *request = argument;
    if (request->first_term == 13) {
        return problem_set(run->error, PROBLEM_BAD_VALUE, "not that one");
    }
    return op_reply_count(run, (size_t)(request->first_term + request->second_term));
}

static const op_kind sum_op = {
    .name = "sum",
    .request = &sum_request_type,
    .reply = &count_reply_type,
    .run = run_sum,
};

static const struct {
    const char *body, *answer;
} sums[] = {
    {"{'first_term':1,'SecondTerm':2}", "{'revision':7,'count':3}"},
    {"{'first_term':1,'second_term':null}", "{'revision':7,'count':11}"},
    {"{'second_term':1}", "missing_member /first_term"},
    {"{'FirstTerm':0}", "bad_value /FirstTerm"},
    {"{'second_term':0,'first_term':0}", "bad_value /first_term"},
    {"{'first_term':1,'limit':1}", "unknown_member /limit"},
};

static const call_world no_sets = {.revision = 7, .max_reply_bytes = 1000};

START_TEST(a_descriptor_is_enough_to_decode_run_and_encode) {
    arena memory = {0};
    buffer out = {0};
    problem error;
    const call *request =
        call_decode(&sum_op, TEXT("s"), with_double_quotes(sums[_i].body), &memory, &error);
    bool answered = request && call_run(request, &no_sets, &out, &error);
    ck_assert_str_eq(answered ? with_single_quotes(buffer_text(&out)) : answer_of_problem(&error),
                     sums[_i].answer);
    buffer_free(&out);
    arena_free(&memory);
}
END_TEST

START_TEST(an_unknown_member_is_answered_with_the_tables_names) {
    arena memory = {0};
    problem error;
    ck_assert_ptr_null(call_decode(&sum_op, TEXT("s"), TEXT("{\"x\":1}"), &memory, &error));
    ck_assert_str_eq(error.detail, "unknown member \"x\"; allowed here: first_term, second_term");
    arena_free(&memory);
}
END_TEST

/* Notes each result from its struct: a count, or the step that failed. */
typedef struct noting_sink {
    value_sink sink;
    char notes[64];
} noting_sink;

static bool note_result(value_sink *sink, const value_type *type, const void *value) {
    char *notes = ((noting_sink *)sink)->notes;
    size_t used = strlen(notes);
    size_t room = sizeof(((noting_sink *)sink)->notes) - used;
    if (type == &op_failure_type) {
        snprintf(notes + used, room, "step%zu ", ((const step_failure *)value)->index);
    } else {
        ck_assert_ptr_eq(type, &count_reply_type);
        snprintf(notes + used, room, "%d ", (int)*(const int64_t *)value);
    }
    return true;
}

START_TEST(a_range_of_steps_gives_typed_results_in_order) {
    const bool optional = _i;
    const int64_t terms[] = {1, 2, 13, 4};
    arena memory = {0};
    const op *step[COUNT_OF(terms)];
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        sum_request *request = (sum_request *)op_new(&sum_op, NULL, &memory);
        ck_assert_ptr_nonnull(request);
        request->first_term = terms[i];
        request->op.optional = optional;
        step[i] = &request->op;
    }
    noting_sink results = {.sink.put = note_result};
    const buffer nothing = {0};
    problem error = {0};
    runner run = runner_start(&no_sets, &results.sink, &nothing, &error);
    run.ticks = &(tick_cache){0};
    op_steps steps = {.step = step, .next = 1, .end = COUNT_OF(step)};

    ck_assert_int_eq(op_run(&run, &steps), optional);
    ck_assert_str_eq(results.notes, optional ? "12 step2 14 " : "12 ");
    ck_assert_uint_eq(steps.next, optional ? 4 : 2);
    ck_assert_int_eq(error.kind, optional ? PROBLEM_NONE : PROBLEM_BAD_VALUE);
    arena_free(&memory);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("op", &tests);
    tcase_add_loop_test(tests, a_descriptor_is_enough_to_decode_run_and_encode, 0, ROWS(sums));
    tcase_add_test(tests, an_unknown_member_is_answered_with_the_tables_names);
    tcase_add_loop_test(tests, a_range_of_steps_gives_typed_results_in_order, 0, 2);
    return suite;
}
