#include "server/engine/watch/watch_turns.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"

/* Work is counted in the steps of aabb_work, of which about 20,000 take a millisecond. */
enum {
    STEPS_FOR_ANY_EVENT = 32,
    EVENT_BYTES_IN_STEP = 32,
};

static const struct {
    uint64_t max_event_steps;
    int64_t round_steps; /* what each watcher is given in one round */
} tiers[TIER_COUNT] = {
    [TIER_CHEAP] = {1 << 13, 1 << 10},
    [TIER_COSTLY] = {1 << 19, 1 << 15},
    [TIER_UNBOUNDED] = {UINT64_MAX, 1 << 20},
};

typedef struct backlog_entry {
    aabb_link link;
    transition *change; /* held */
} backlog_entry;

static backlog_entry *oldest_entry(const watcher *member) {
    assert(!aabb_list_is_empty(&member->backlog));
    return AABB_CONTAINER_OF(aabb_list_first(&member->backlog), backlog_entry, link);
}

static void drop_oldest_entry(watch_turns *self, watcher *member) {
    backlog_entry *oldest = oldest_entry(member);
    aabb_list_remove(&oldest->link);
    transitions_release(self->revisions, oldest->change);
    aabb_free(oldest, sizeof *oldest);
}

void watch_turns_remove(watch_turns *self, watcher *member) {
    assert(member->events.ended);
    aabb_list_remove(&member->turn_link);
    while (!aabb_list_is_empty(&member->backlog)) {
        drop_oldest_entry(self, member);
    }
}

static void end_if_far_behind(watch_turns *self, watcher *member) {
    if (aabb_list_is_empty(&member->backlog)) {
        return;
    }
    const char *reason = transitions_reason_to_end(self->revisions, oldest_entry(member)->change);
    if (reason) {
        feed_end(&member->events, PROBLEM_UNAVAILABLE, reason);
    }
}

static void add_entry(watch_turns *self, watcher *member, transition *next) {
    backlog_entry *added = aabb_alloc(sizeof *added);
    if (!added) {
        feed_end(&member->events, PROBLEM_UNAVAILABLE, "there is not enough memory for the watch");
        return;
    }
    *added = (backlog_entry){.change = transitions_hold(self->revisions, next)};
    if (aabb_list_is_empty(&member->backlog)) {
        aabb_list_push_back(&self->lines[member->tier], &member->turn_link);
    }
    aabb_list_push_back(&member->backlog, &added->link);
}

void watch_turns_add(watch_turns *self, watcher *member, transition *next) {
    end_if_far_behind(self, member);
    if (member->events.ended) {
        watch_turns_remove(self, member);
    } else {
        add_entry(self, member, next);
    }
}

/* Each pass over a watcher repays a round's steps that it has used, so the search costs little
 * beside the work that was done. */
static watcher *take_first_in_credit(watch_turns *self, watch_tier tier) {
    for (;;) {
        aabb_link *link = aabb_list_pop_front(&self->lines[tier]);
        watcher *first = AABB_CONTAINER_OF(link, watcher, turn_link);
        end_if_far_behind(self, first);
        if (first->credit_steps >= 0 || first->events.ended) {
            return first;
        }
        first->credit_steps += tiers[tier].round_steps;
        aabb_list_push_back(&self->lines[tier], link);
    }
}

watch_turn watch_turns_begin(watch_turns *self, watch_tier tier) {
    assert(watch_turns_are_due(self, tier));
    watcher *member = take_first_in_credit(self, tier);
    member->has_turn = true;
    return (watch_turn){
        .member = member,
        .change = transitions_hold(self->revisions, oldest_entry(member)->change),
        .max_steps = tiers[tier].max_event_steps,
    };
}

static void end_for(watcher *failed, problem_kind kind) {
    if (kind == PROBLEM_TOO_LARGE) {
        feed_end(&failed->events, kind, "a change is over the limit of a reply (--max-reply)");
    } else if (kind == PROBLEM_BAD_VALUE) {
        feed_end(&failed->events, kind, "the region's center has moved past 1e15");
    } else {
        feed_end(&failed->events, PROBLEM_UNAVAILABLE, "a change took too much time or memory");
    }
}

void watch_turn_run(watch_turn *turn, buffer *scratch) {
    watcher *member = turn->member;
    if (member->events.ended) {
        return;
    }
    budget_purpose purpose = budget_spend_on(BUDGET_SERVING);
    event_effort effort = {.cancelled = &member->events.ended, .max_steps = turn->max_steps};
    problem error;
    buffer_reset(scratch, SIZE_MAX);
    turn->is_finished = watcher_write_event(member, turn->change->before, turn->change->after,
                                            &effort, scratch, &error);
    if (turn->is_finished && scratch->length > 0) {
        feed_add(&member->events, buffer_text(scratch));
        member->told_revision = aabb_version_revision(turn->change->after);
    } else if (!turn->is_finished && effort.steps <= effort.max_steps) {
        end_for(member, error.kind);
    }
    turn->steps = STEPS_FOR_ANY_EVENT + effort.steps + scratch->length / EVENT_BYTES_IN_STEP;
    budget_spend_on(purpose);
}

/* To go down takes a margin, so that a watcher near a bound does not begin each event twice. */
static watch_tier tier_after(watch_tier tier, uint64_t steps) {
    if (steps > tiers[tier].max_event_steps) {
        return tier + 1;
    }
    return tier > TIER_CHEAP && steps < tiers[tier - 1].max_event_steps / 2 ? tier - 1 : tier;
}

static void line_up_again(watch_turns *self, watcher *member, uint64_t steps) {
    watch_tier tier = tier_after(member->tier, steps);
    bool stays = tier == member->tier;
    member->tier = tier;
    member->credit_steps = stays ? member->credit_steps - (int64_t)steps : 0;
    if (!aabb_list_is_empty(&member->backlog)) {
        (stays ? aabb_list_push_front : aabb_list_push_back)(&self->lines[tier],
                                                             &member->turn_link);
    }
}

void watch_turns_end(watch_turns *self, const watch_turn *turn) {
    watcher *member = turn->member;
    member->has_turn = false;
    transitions_release(self->revisions, turn->change);
    if (member->events.ended) {
        watch_turns_remove(self, member);
        return;
    }
    if (turn->is_finished) {
        drop_oldest_entry(self, member);
    }
    line_up_again(self, member, turn->steps);
}
