#include "server/engine/cluster/unloaded_drop.h"

#include "server/engine/calls/precondition.h"
#include "server/engine/cluster/load.h"

void unloaded_drop_run(const write_path *writes, task *request, const stored_state *state) {
    hosted_set *set = request->hold.set;
    problem *error = &request->problem;
    store_write write = {.verb = STORE_DROP, .set = state->set, .only_deletes = true};
    write.set.name = hosted_set_name(set);
    if (!load_nothing(set, write.set.revision, error) ||
        !precondition_check(request, hosted_set_tip(set))) {
        return;
    }
    set_figures figures = state->has_figures ? state->figures : hosted_set_summary(set).figures;
    set_info_write_figures(&request->reply, write.set.name, write.set.options, figures.count,
                           figures.bounds, write.set.revision);
    bool is_ready =
        !request->reply.failed &&
        (!request->key.claim ||
         idempotency_prepare(&request->key, &write, buffer_text(&request->reply), true, error));
    if (is_ready && committer_write(writes->committer, &write, error)) {
        idempotency_give_up_set(writes->idempotency, write.set.name);
    }
}
