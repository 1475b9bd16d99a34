#include "proto/ops/batch.h"

#include "core/set/staging.h"
#include "proto/base/json_number.h"
#include "proto/base/limits.h"
#include "proto/ops/list.h"
#include "proto/run/revisions.h"
#include "proto/schema/set.h"

static const member step_members[] = {
    {OPTIONAL("optional", op, optional, boolean_type),
     .doc = "If it fails as it runs, its result is an `error` and the batch goes on. A malformed "
            "op still fails the batch."},
    {0},
};

static const value_type step_options_group = {
    .members = step_members,
    .is_optional = true,
    .name = "StepOptions",
};

static const char *const expectations[] = {[FINDING_NONE] = "none", [FINDING_SOME] = "some"};
static const value_type expectation_type = {.kind = VALUE_WORD, WORDS(expectations)};

static const member read_step_members[] = {
    {OPTIONAL("expect", op, expected, expectation_type),
     .doc = "Whether it must find something: a box or a pair, for `fit` a place, or for `push` a "
            "crushed box. Any other outcome is `expectation_failed`."},
    {INCLUDE(step_options_group)},
    {0},
};

static bool read_step_rule(members *in, void *value) {
    const op *step = value;
    return !step->each || members_forbid(in, NAMES("expect"), "each");
}

static const value_type read_step_options_group = {
    .members = read_step_members,
    .rule = read_step_rule,
    .is_optional = true,
    .name = "ReadStepOptions",
};

static const value_type *step_options(size_t index) {
    return op_list[index]->takes_expect ? &read_step_options_group : &step_options_group;
}

static void *start_step(size_t index, const origin *where, arena *memory) {
    return op_new(op_list[index], where, memory);
}

static const variant step_cases = {
    .tag = "op",
    .body = op_list_request,
    .options = step_options,
    .start = start_step,
    .case_suffix = "Step",
};

static const value_type step_type = {
    .kind = VALUE_VARIANT,
    .words = {.count = OP_COUNT, .at = op_list_name},
    .variant = &step_cases,
    .name = "Step",
    .doc = "An operation's body, with its name in `op`.",
};

static const value_type steps_type = {
    .kind = VALUE_ARRAY,
    .element = &step_type,
    .most = LIMIT_BATCH_OPS,
};

typedef struct batch_request {
    op op;
    array steps; /* of pointers to op */
    const origin *steps_origin;
    double time_ms;
    const origin *time_origin; /* NULL if it leaves the clock alone */
} batch_request;

static const member request_members[] = {
    {OPTIONAL("min_revision", batch_request, op.min_revision, min_revision_type)},
    {OPTIONAL("time_ms", batch_request, time_ms, set_time_type),
     .doc = "Sets a manual clock, which cannot go back, and deletes the boxes that are then due, "
            "before the ops run. It makes the batch a write."},
    {OPTIONAL("ops", batch_request, steps, steps_type), .doc = "Needed unless there is `time_ms`."},
    {0},
};

static bool request_rule(members *in, void *value) {
    batch_request *batch = value;
    const op *const *steps = batch->steps.elements;
    batch->steps_origin = members_given(in, "ops");
    batch->time_origin = members_given(in, "time_ms");
    if (!batch->time_origin && !members_named(in, "ops")) {
        return members_require(in, NAMES("ops"));
    }
    /* Like any expiry it only deletes, so it goes on when memory or the disk is full. */
    batch->op.effects = batch->time_origin ? OP_DELETES : OP_READS;
    for (size_t i = 0; i < batch->steps.count; i++) {
        batch->op.effects |= steps[i]->effects;
        if (steps[i]->min_revision > batch->op.min_revision) {
            batch->op.min_revision = steps[i]->min_revision;
        }
    }
    return true;
}

static const value_type request_type = {
    .bytes = sizeof(batch_request),
    .members = request_members,
    .rule = request_rule,
    .name = "BatchRequest",
};

const value_type step_result_type = {
    .name = "StepResult",
    .doc = "The members of the op's usual reply but `revision`, or the `error` of an optional op "
           "that failed.",
};

static const value_type results_type = {.kind = VALUE_SEQUENCE, .element = &step_result_type};

static const value_type reply_type = {
    .bytes = sizeof(sequence),
    .members = MEMBERS({ALWAYS("results", results_type), .doc = "One for each op, in order."}),
    .name = "BatchReply",
};

typedef struct running_batch {
    runner *run;
    const batch_request *batch;
} running_batch;

/* Neighbouring steps of one kind are run as one range. */
static bool run_steps(const void *source, value_sink *results) {
    const running_batch *self = source;
    const size_t count = self->batch->steps.count;
    op_steps steps = {.step = self->batch->steps.elements, .origin = self->batch->steps_origin};
    value_sink *outer = self->run->sink;
    self->run->sink = results;
    bool going = true;
    while (going && steps.next < count) {
        while (steps.end < count && steps.step[steps.end]->kind == steps.step[steps.next]->kind) {
            steps.end++;
        }
        going = op_run(self->run, &steps);
    }
    self->run->sink = outer;
    return going;
}

static bool check_time(runner *run, double time_ms) {
    const aabb_version *base = run->world->base;
    if (!aabb_version_has_clock(base)) {
        return problem_set(run->error, PROBLEM_BAD_VALUE,
                           "set \"%.*s\" goes by the wall clock; time_ms is for a set that is "
                           "created with \"clock\":\"manual\"",
                           TEXT_ARGS(run->world->set_name));
    }
    return time_ms >= aabb_version_time_ms(base) ||
           problem_set(run->error, PROBLEM_BAD_VALUE, "the clock is at %s and cannot go back",
                       number_to_text(aabb_version_time_ms(base)).text);
}

/* Expiry spends no work, so that no number of due boxes can stop the clock for good. */
static bool set_time(runner *run, const batch_request *batch) {
    if (!check_time(run, batch->time_ms)) {
        return runner_point_at(run, batch->time_origin);
    }
    aabb_draft *draft = run->world->draft;
    const int64_t now_ms = (int64_t)batch->time_ms;
    if (run->world->must_be_quick && !aabb_draft_expiry_is_quick(draft, now_ms)) {
        return runner_check(run, AABB_INTERRUPTED);
    }
    size_t expired;
    return runner_check(run, aabb_draft_set_time(draft, batch->time_ms)) &&
           runner_check(run, aabb_draft_expire(draft, now_ms, &expired));
}

/* The steps run as the reply is written, so that each result is encoded before the next step
 * changes the entries that it borrows. */
static bool run_request(runner *run, const void *request) {
    const running_batch self = {run, request};
    return (!self.batch->time_origin || set_time(run, self.batch)) &&
           op_reply(run, &(sequence){run_steps, &self});
}

const op_kind batch_op = {
    .name = "batch",
    .effects = OP_STORES | OP_DELETES,
    .request = &request_type,
    .reply = &reply_type,
    .run = run_request,
    .doc.summary = "Run several ops as one revision, all or nothing",
    .doc.description = "The ops run in order, and each sees those before it.",
    .doc.reply = "Each op's result.",
    .doc.examples = EXAMPLES(
        {"tick",
         "{'ops':[{'op':'slide','id':'player','by':[2,-1,0],'apply':true},{'op':'segment','from':{'"
         "id':'player'},'to':[10,1,0],'exclude':['player'],'at':1798200000000001},{'op':'move','"
         "moves':[{'id':'gone','by':[1,0,0]}],'optional':true}]}",
         "{'results':[{'box':{'min':[1.5,0,-0.5],'max':[2.5,2,0.5]},'contacts':[{'id':'floor','"
         "normal':[0,1,0]}]},{'hits':[{'id':'crate','t':0.25,'point':[4,1,0],'normal':[-1,0,0]}]},{"
         "'error':{'status':404,'code':'no_such_box','title':'No such box','detail':'set "
         "\\'yard\\' has no box \\'gone\\'','pointer':'/ops/2/moves/0/id'}}]}"},
        {"claim",
         "{'ops':[{'op':'intersecting','box':{'min':[1,0,0],'max':[4,1,1]},'touching':false,'"
         "expect':'none'},{'op':'put','items':[{'id':'shed','min':[1,0,0],'max':[4,1,1]}]}]}",
         "{'results':[{'hits':[],'truncated':false},{'count':1}]}"}),
};

size_t batch_step_count(const op *request) {
    return ((const batch_request *)request)->steps.count;
}
