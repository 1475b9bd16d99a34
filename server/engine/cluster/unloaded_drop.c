#include "server/engine/cluster/unloaded_drop.h"

#include "server/engine/calls/precondition.h"
#include "server/engine/cluster/load.h"
#include "server/engine/cluster/store_checks.h"
#include "server/engine/cluster/write_lock.h"

static void commit_drop(const write_path *writes, task *request, const stored_state *state) {
    hosted_set *set = request->hold.set;
    problem *error = &request->problem;
    store_write write = {.verb = STORE_DROP, .set = state->set, .only_deletes = true};
    write.set.name = hosted_set_name(set);
    if (!load_nothing(set, write.set.revision, error) ||
        !precondition_check(request, hosted_set_tip(set))) {
        return;
    }
    set_figures figures = state->has_figures ? state->figures : hosted_set_summary(set).figures;
    set_info_write_figures(&request->reply, request->route.style, write.set.name, write.set.options,
                           figures, write.set.revision);
    bool is_ready = !request->reply.failed &&
                    (!request->key.claim ||
                     idempotency_prepare(&request->key, &write, buffer_text(&request->reply),
                                         request->reply_form, true, error));
    if (is_ready && committer_write(writes->committer, &write, error)) {
        idempotency_give_up_set(writes->idempotency, write.set.name);
    }
}

void unloaded_drop_run(cluster_path *path, task *request) {
    hosted_set *set = request->hold.set;
    catch_up look = {.takes_lock = true, .claim = CLAIM_NOTHING};
    if (!write_lock_catch_up(path, set, &look, &request->problem)) {
        return;
    }
    write_lock_expire(set);
    if (!store_checks_key_is_unused(request)) {
        return;
    }
    if (!look.found.exists) {
        registry_no_such_set(hosted_set_name(set), &request->problem);
    } else if (look.found.set.options.durable || look.found.is_held_here) {
        commit_drop(path->writes, request, &look.found);
    } else {
        problem_set(&request->problem, PROBLEM_UNAVAILABLE, "another daemon has taken the set");
    }
}
