#include "server/engine/cluster/load.h"

#include "core/memory/memory.h"
#include "server/engine/write/log_apply.h"
#include "server/engine/write/set_log.h"

enum {
    /* Its coordinates, and its places in the two indexes. */
    LEAST_BYTES_PER_BOX = 96
};

bool load_nothing(hosted_set *set, uint64_t revision, problem *error) {
    if (!hosted_set_clear(set, revision)) {
        return problem_no_memory(error);
    }
    set_log_clear(set);
    return true;
}

/* Watchers and the history need each revision. Following may pass the memory limit, since the
 * alternative is to fall behind. */
bool load_later_revisions(hosted_set *set, shared_session *session, const stored_set *stored,
                          problem *error) {
    log_apply records = {.set = set, .by_revision = true};
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    bool read = shared_read(session, stored, hosted_set_tip_revision(set), log_apply_piece,
                            &records, error);
    read = log_apply_end(&records, read, error);
    budget_spend_on(before);
    return read;
}

static bool read_boxes(hosted_set *set, shared_session *session, const stored_set *stored,
                       uint64_t revision, problem *error) {
    log_apply records = {.set = set};
    bool read = shared_read(session, stored, 0, log_apply_piece, &records, error);
    records.revision = revision;
    return log_apply_end(&records, read, error);
}

static bool accept_handover(const write_path *writes, const hosted_set *set,
                            shared_session *session, const stored_set *stored, problem *error) {
    buffer keys = {0};
    bool read = shared_accept_handover(session, stored, &keys, error) &&
                idempotency_import_set(writes->idempotency, hosted_set_name(set),
                                       buffer_text(&keys), error);
    buffer_free(&keys);
    return read;
}

/* For a set whose holder has been lost. The time is above all that the holder can have reached,
 * unless the clock has been set back. */
static uint64_t unused_revision(const stored_set *stored) {
    uint64_t now_us = (uint64_t)store_clock_us();
    uint64_t least = stored->next_revision > 0 ? stored->next_revision : stored->revision + 1;
    return now_us > least ? now_us : least;
}

static bool is_whole(const stored_state *state) {
    return state->set.options.durable || state->is_handed_over;
}

bool load_is_hopeless(const stored_state *state) {
    return is_whole(state) && state->has_figures &&
           state->figures.count > budget_limit_bytes() / LEAST_BYTES_PER_BOX;
}

static bool is_latest(const stored_state *state) {
    return state->set.options.durable || (state->is_handed_over && !state->may_be_superseded);
}

static bool start_empty(hosted_set *set, set_options options, uint64_t revision, problem *error) {
    return load_nothing(set, revision, error) &&
           (!options.manual_clock || hosted_set_start_clock(set) || problem_no_memory(error));
}

static bool fill(hosted_set *set, shared_session *session, const stored_state *state,
                 problem *error) {
    const stored_set *stored = &state->set;
    uint64_t revision = is_latest(state) ? stored->revision : unused_revision(stored);
    if (!is_whole(state) && stored->options.checkpoint_ms == 0) {
        return start_empty(set, stored->options, revision, error);
    }
    return start_empty(set, stored->options, 0, error) &&
           read_boxes(set, session, stored, revision, error);
}

static bool fill_within_limit(hosted_set *set, shared_session *session, const stored_state *state,
                              budget_purpose purpose, problem *error) {
    if (load_is_hopeless(state)) {
        return problem_no_memory(error);
    }
    budget_purpose before = budget_spend_on(purpose);
    bool filled = fill(set, session, state, error);
    budget_spend_on(before);
    if (filled && purpose == BUDGET_RECLAIM && aabb_memory_used() >= budget_limit_bytes()) {
        load_nothing(set, 0, error);
        return problem_no_memory(error);
    }
    return filled;
}

bool load_set(const write_path *writes, hosted_set *set, shared_session *session,
              const stored_state *state, budget_purpose purpose, problem *error) {
    const stored_set *stored = &state->set;
    assert(stored->options.durable || state->is_held_here);
    if (!fill_within_limit(set, session, state, purpose, error) ||
        (state->is_handed_over && !accept_handover(writes, set, session, stored, error))) {
        return false;
    }
    set->id = stored->id;
    set_log_set_mark(set, stored->mark);
    return true;
}
