#include "proto/run/runner.h"

#include "proto/schema/box.h"

bool runner_too_large(runner *run) {
    return problem_set(run->error, PROBLEM_TOO_LARGE,
                       "the reply would be over the limit of %zu bytes; ask for fewer hits or "
                       "fields",
                       run->world->max_reply_bytes);
}

bool runner_check_reply(runner *run, size_t extra_bytes) {
    if (run->out->failed || (run->data && run->data->failed)) {
        return problem_no_memory(run->error);
    }
    const size_t bytes = run->out->length - run->reply_start + (run->data ? run->data->length : 0);
    return bytes + extra_bytes <= run->world->max_reply_bytes || runner_too_large(run);
}

bool runner_spend(runner *run, uint64_t steps) {
    return runner_check_reply(run, 0) && (aabb_work_spend(run->world->work, steps) ||
                                          problem_check(run->error, AABB_INTERRUPTED));
}

static bool no_such_box(runner *run, const reference *id) {
    problem_set(run->error, PROBLEM_NO_SUCH_BOX, "set \"%.*s\" has no box \"%.*s\"",
                TEXT_ARGS(run->world->set_name), TEXT_ARGS(id->name));
    return runner_point_at(run, id->origin);
}

const aabb_entry *runner_find(runner *run, const reference *id) {
    const aabb_entry *entry = aabb_version_find(runner_version(run), id->name);
    if (!entry) {
        no_such_box(run, id);
    }
    return entry;
}

bool runner_locate(runner *run, const position *point, aabb_vec *vec) {
    *vec = point->vec;
    if (!point->anchor.origin) {
        return true;
    }
    const aabb_entry *anchor = aabb_version_find(runner_latest(run), point->anchor.name);
    return anchor ? runner_locate_by(run, point, anchor, vec) : no_such_box(run, &point->anchor);
}

bool runner_locate_by(runner *run, const position *point, const aabb_entry *anchor, aabb_vec *vec) {
    aabb_vec center = aabb_box_center(aabb_entry_box(anchor));
    *vec = aabb_vec_of(center.x + point->vec.x, center.y + point->vec.y, center.z + point->vec.z);
    if (!aabb_vec_is_valid(*vec)) {
        problem_set(run->error, PROBLEM_BAD_VALUE,
                    "the center of \"%.*s\" plus the offset lies past 1e15",
                    TEXT_ARGS(point->anchor.name));
        return runner_point_at(run, point->anchor.origin);
    }
    return true;
}

const aabb_version *runner_open_set(runner *run, const reference *set) {
    const call_world *world = run->world;
    if (aabb_text_equals(set->name, world->set_name)) {
        return runner_version(run);
    }
    const aabb_version *version = world->open_set(world->context, set->name, run->error);
    if (!version) {
        runner_point_at(run, set->origin);
    }
    return version;
}

bool runner_check_box(runner *run, aabb_box box, aabb_text id, const origin *cause) {
    return box_check_computed(box, id, run->error) || runner_point_at(run, cause);
}
