#include "core/set/staging.h"
#include "proto/run/replies.h"
#include "proto/run/revisions.h"

static const value_type request_type = {
    .bytes = sizeof(op),
    .members = MEMBERS({REQUIRED("at", op, at, revision_ref_type),
                        .doc = "A kept revision, or the one that the request starts from."}),
    .name = "RestoreRequest",
};

/* A large one ends by building the index afresh, which cannot be stopped. */
static bool run_request(runner *run, const void *request) {
    (void)request;
    const call_world *world = run->world;
    if (world->must_be_quick && !aabb_draft_restore_is_quick(world->draft, run->at)) {
        return runner_check(run, AABB_INTERRUPTED);
    }
    size_t count = 0;
    return runner_check(run, aabb_draft_restore(world->draft, run->at, world->work, &count)) &&
           op_reply_count(run, count);
}

const op_kind restore_op = {
    .name = "restore",
    .effects = OP_STORES | OP_DELETES,
    .cost = OP_COST_BULK,
    .request = &request_type,
    .reply = &count_reply_type,
    .run = run_request,
    .doc.summary = "Make the set what it was at a kept revision",
    .doc.description = "The boxes and a manual clock go back, as a new revision. `at_time_ms` then "
                       "goes back no further than the restored time.",
    .doc.reply = "How many boxes differed.",
    .doc.examples = EXAMPLE("{'at':1798200000000000}", "{'count':4}"),
};
