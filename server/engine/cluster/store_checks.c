#include "server/engine/cluster/store_checks.h"

static bool answer_as_before(void *context, const stored_reply *reply, problem *error) {
    (void)error;
    task *request = context;
    idempotency_answer_from(&request->key, reply, task_key_answer(request));
    return true;
}

bool store_checks_key_is_unused(task *request) {
    hosted_set *set = request->hold.set;
    problem error;
    if (!request->key.claim) {
        return true;
    }
    if (!shared_find_reply(set->write_lock.session, request_key_text(&request->key),
                           answer_as_before, request, &error)) {
        request->problem = error;
        set->commits.failure_count++;
    }
    return !task_failed(request) && request->key.claim;
}

bool store_checks_has_room_for_set(const cluster_path *path, task *request) {
    const hosted_set *set = request->hold.set;
    uint64_t count = set->write_lock.stored_set_count;
    return hosted_set_exists(set) || !task_may_create_set(request) ||
           count < path->writes->executor.settings->max_sets ||
           registry_too_many(count, &request->problem);
}
