#include "server/engine/write/change.h"

#include "core/set/staging.h"
#include "server/engine/calls/precondition.h"

#include <stdio.h>

enum {
    /* About a millisecond's worth. Larger rebuilds wait until the reply is on its way. */
    MAX_REBUILD_BOXES = 4096,
    /* Their deletes fit a store's reserve, however long their ids. */
    EXPIRY_BATCH_BOXES = 2048,
};

static bool refuse_checkpoints(const hosted_set *set, problem *error) {
    problem_set(error, hosted_set_exists(set) ? PROBLEM_OPTION_CONFLICT : PROBLEM_BAD_VALUE,
                "checkpoint_ms is for a set that is created with \"durable\":false; a durable set "
                "stores every write");
    error->has_pointer = true;
    snprintf(error->pointer, sizeof error->pointer, "/checkpoint_ms");
    return false;
}

static set_options options_after(const task *request, set_options before) {
    const set_options_change *asked = &request->input.options;
    return (set_options){
        .durable = asked->has_durable ? asked->to.durable : before.durable,
        .manual_clock = asked->has_clock ? asked->to.manual_clock : before.manual_clock,
        .history = asked->has_history ? asked->to.history : before.history,
        .checkpoint_ms = asked->has_checkpoint ? asked->to.checkpoint_ms : before.checkpoint_ms,
    };
}

bool change_needs_no_store(const task *request) {
    const hosted_set *set = request->hold.set;
    set_options options = hosted_set_options(set);
    return request->route.kind == ROUTE_PUT_SET && !request->key.claim && hosted_set_exists(set) &&
           !options.durable && set_options_equal(options, options_after(request, options));
}

static bool refuse_fixed(const char *option, const char *value, problem *error) {
    return problem_set(error, PROBLEM_OPTION_CONFLICT,
                       "%s is %s and cannot change; drop the set and create it again", option,
                       value);
}

static bool check_fixed_options(set_options before, set_options after, problem *error) {
    if (after.durable != before.durable) {
        return refuse_fixed("durable", before.durable ? "true" : "false", error);
    }
    return after.manual_clock == before.manual_clock ||
           refuse_fixed("clock", before.manual_clock ? "\"manual\"" : "\"wall\"", error);
}

/* In a draft, so that a creation which the store refuses leaves no clock behind. */
static bool start_clock(const hosted_set *set, set_change *change, problem *error) {
    change->draft = aabb_draft_begin(set->boxes);
    return problem_check(error,
                         change->draft ? aabb_draft_set_time(change->draft, 0) : AABB_NO_MEMORY);
}

static bool configure(task *request, const hosted_set *set, set_change *change) {
    const set_options before = change->options;
    change->options = options_after(request, before);
    if (hosted_set_exists(set) &&
        !check_fixed_options(before, change->options, &request->problem)) {
        return false;
    }
    if (change->options.durable && change->options.checkpoint_ms > 0) {
        return refuse_checkpoints(set, &request->problem);
    }
    if (!hosted_set_exists(set) && change->options.manual_clock &&
        !start_clock(set, change, &request->problem)) {
        return false;
    }
    const aabb_version *tip = hosted_set_tip(set);
    set_info_write(&request->reply, request->route.style, hosted_set_name(set), change->options,
                   tip, aabb_version_revision(tip));
    return true;
}

/* The reply is the set's last description. */
static bool drop(task *request, const hosted_set *set, set_change *change) {
    const aabb_version *tip = hosted_set_tip(set);
    set_info_write(&request->reply, request->route.style, hosted_set_name(set), change->options,
                   tip, aabb_version_revision(tip));
    change->exists = false;
    return true;
}

static bool load(task *request, const hosted_set *set, const set_change *change) {
    if (change->options.manual_clock) {
        bulk_reader_restart_lifetimes(request->input.bulk, request->input.load,
                                      (int64_t)aabb_version_time_ms(hosted_set_tip(set)));
    }
    aabb_status status = request->route.kind == ROUTE_BULK_REPLACE
                             ? aabb_draft_replace(change->draft, request->input.load)
                             : aabb_draft_upsert(change->draft, request->input.load);
    if (status == AABB_OK) {
        set_info_write(&request->reply, request->route.style, hosted_set_name(set), change->options,
                       aabb_draft_version(change->draft), hosted_set_next_revision(set));
    }
    return problem_check(&request->problem, status);
}

typedef struct expiry_batch {
    aabb_draft *draft;
    int64_t now_ms;
    size_t count;
    aabb_status status;
} expiry_batch;

static bool add_if_due(void *context, const aabb_entry *entry) {
    expiry_batch *batch = context;
    aabb_item item = aabb_entry_item(entry);
    if (item.expires_at_ms != 0 && item.expires_at_ms <= batch->now_ms) {
        batch->status = aabb_draft_delete(batch->draft, item.id);
        batch->count++;
    }
    return batch->status == AABB_OK && batch->count < EXPIRY_BATCH_BOXES;
}

/* Finding nothing due is a refusal, so that it makes no revision. */
static bool refuse_expiry(task *request) {
    return problem_set(&request->problem, PROBLEM_EXPECTATION_FAILED, "nothing is due");
}

static bool expire(task *request, const set_change *change) {
    hosted_set *set = request->hold.set;
    if (change->options.manual_clock) {
        return refuse_expiry(request); /* it was meant for an earlier set of this name */
    }
    expiry_batch batch = {.draft = change->draft, .now_ms = store_clock_ms(), .status = AABB_OK};
    if (!set->expiry.in_batches) {
        batch.status = aabb_draft_expire(batch.draft, batch.now_ms, &batch.count);
    } else if (aabb_version_scan(hosted_set_tip(set), (aabb_text){0}, add_if_due, &batch)) {
        set->expiry.in_batches = false;
    }
    return problem_check(&request->problem, batch.status) &&
           (batch.count > 0 || refuse_expiry(request));
}

static outcome outcome_of(bool answered) {
    return answered ? OUTCOME_ANSWERED : OUTCOME_FAILED;
}

static outcome edit(const executor *calls, thread_state *thread, task *request,
                    const hosted_set *set, set_change *change) {
    change->draft = aabb_draft_begin(set->boxes);
    change->makes_revision = true;
    if (!change->draft) {
        return outcome_of(problem_no_memory(&request->problem));
    }
    aabb_draft_postpone_rebuilds(change->draft, MAX_REBUILD_BOXES);
    if (request->input.load) {
        return outcome_of(load(request, set, change));
    }
    if (request->internal == INTERNAL_EXPIRE) {
        return outcome_of(expire(request, change));
    }
    call_pins pins;
    call_pins_begin_write(&pins, thread, request->hold.set);
    outcome result = execute_call(calls, thread, request, &pins, change->draft);
    call_pins_end(&pins);
    return result;
}

bool change_only_deletes(const task *request) {
    if (request->input.call) {
        return call_only_deletes(request->input.call);
    }
    return request->internal == INTERNAL_EXPIRE || request->route.kind == ROUTE_DELETE_SET;
}

outcome change_prepare(const executor *calls, thread_state *thread, task *request,
                       set_change *change) {
    const hosted_set *set = request->hold.set;
    assert(hosted_set_is_writer(set));
    *change = (set_change){.exists = true, .options = set->options};
    if (hosted_set_exists(set) ? !precondition_check(request, hosted_set_tip(set))
                               : !precondition_check_creation(request)) {
        return OUTCOME_FAILED;
    }
    outcome result;
    if (request->route.kind == ROUTE_PUT_SET) {
        result = outcome_of(configure(request, set, change));
    } else if (request->route.kind == ROUTE_DELETE_SET) {
        result = outcome_of(drop(request, set, change));
    } else {
        result = edit(calls, thread, request, set, change);
    }
    if (result == OUTCOME_ANSWERED && request->reply.failed) {
        result = outcome_of(problem_no_memory(&request->problem));
    }
    if (result != OUTCOME_ANSWERED) {
        aabb_draft_drop(change->draft);
    }
    return result;
}
