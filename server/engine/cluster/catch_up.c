#include "server/engine/cluster/catch_up.h"

#include "core/set/staging.h"
#include "server/base/budget.h"
#include "server/base/log.h"
#include "server/engine/write/log_apply.h"
#include "server/engine/write/publish.h"

static stored_set as_known(hosted_set *set) {
    stored_set known = hosted_set_as_stored(set, aabb_version_revision(aabb_set_tip(set->boxes)));
    known.id = set->exists ? set->id : 0;
    known.mark = set->log.mark;
    return known;
}

/* No one else uses the boxes of a set that does not exist. */
static bool start_afresh(hosted_set *set, uint64_t revision, problem *error) {
    aabb_set *empty = aabb_set_new(revision);
    if (!empty) {
        return problem_no_memory(error);
    }
    aabb_set_free(set->boxes);
    set->boxes = empty;
    set->revision = revision;
    mutex_lock(&set->lock);
    set->log = (set_log){0};
    mutex_unlock(&set->lock);
    return true;
}

/* Watchers and the history need each revision, but a set that is being loaded has neither.
 * Following may pass the memory limit, since the alternative is to fall behind. */
static bool read_records(hosted_set *set, shared_session *session, const stored_set *stored,
                         problem *error) {
    uint64_t after = set->exists ? aabb_version_revision(aabb_set_tip(set->boxes)) : 0;
    log_apply records = {.set = set, .by_revision = set->exists};
    budget_purpose before = budget_spend_on(set->exists ? BUDGET_RECLAIM : BUDGET_GROWTH);
    bool read = shared_read(session, stored, after, log_apply_piece, &records, error);
    read = log_apply_end(&records, read, error);
    budget_spend_on(before);
    return read;
}

static bool load(hosted_set *set, shared_session *session, const stored_state *state,
                 problem *error) {
    const stored_set *stored = &state->set;
    bool durable = stored->options.durable;
    if (!start_afresh(set, durable ? 0 : (uint64_t)store_clock_us(), error) ||
        (durable && !read_records(set, session, stored, error))) {
        return false;
    }
    set->id = stored->id;
    return true;
}

/* Another daemon's snapshot has replaced the log that the ledger counts. */
static void note_base(hosted_set *set, uint64_t base_revision) {
    mutex_lock(&set->lock);
    set_log *log = &set->log;
    if (base_revision > log->whole_revision && !log->compacting) {
        log->whole_revision = base_revision;
        log->stored_bytes = log->live_bytes;
    }
    mutex_unlock(&set->lock);
}

static bool follow(hosted_set *set, shared_session *session, const stored_state *state,
                   problem *error) {
    const stored_set *stored = &state->set;
    if (!problem_check(error, aabb_set_keep_history(set->boxes, stored->options.history))) {
        return false;
    }
    bool is_behind = stored->options.durable &&
                     stored->revision > aabb_version_revision(aabb_set_tip(set->boxes));
    if (is_behind && !read_records(set, session, stored, error)) {
        return false;
    }
    note_base(set, state->base_revision);
    publish_standing(set, true, stored->options);
    return true;
}

bool catch_up(hosted_set *set, shared_session *session, uint64_t *set_count, problem *error) {
    stored_set known = as_known(set);
    stored_state state = {0};
    set->is_stale = false;
    if (!shared_get_state(session, &known, &state, error)) {
        return false;
    }
    *set_count = state.set_count;
    if (set->exists && state.has_diverged) {
        log_line(LOG_WARN, "the database has lost writes to set %.*s, which is loaded anew",
                 TEXT_ARGS(known.name));
        publish_unload(set);
    } else if (set->exists && state.set.id != set->id) {
        publish_standing(set, false, known.options);
    } else if (!state.exists) {
        return start_afresh(set, (uint64_t)store_clock_us(), error);
    } else {
        return (set->exists || load(set, session, &state, error)) &&
               follow(set, session, &state, error);
    }
    return true;
}
