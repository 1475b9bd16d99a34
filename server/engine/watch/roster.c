#include "server/engine/watch/roster.h"

#include "server/engine/budget.h"

enum {
    GLANCED_CHANGES = 128,
    /* With more changes and visits for each member than this, it is cheaper to ask them all. */
    SEARCH_STEPS_PER_MEMBER = 64,
};

void roster_init(roster *self) {
    *self = (roster){0};
}

void roster_destroy(roster *self) {
    lookout_clear(&self->index);
}

void roster_end_all(roster *self, problem_kind kind, const char *detail) {
    AABB_LIST_FOR_EACH (link, &self->members) {
        feed_end(&AABB_CONTAINER_OF(link, watcher, link)->events, kind, detail);
    }
    lookout_clear(&self->index);
}

static void check_index(roster *self, bool sound) {
    if (!sound) {
        roster_end_all(self, PROBLEM_UNAVAILABLE, "there is not enough memory for the watches");
    }
}

void roster_admit(roster *self, watcher *newcomer, const aabb_version *version) {
    aabb_list_push_back(&self->members, &newcomer->link);
    self->count++;
    check_index(self, newcomer->events.ended || lookout_add(&self->index, newcomer, version));
}

void roster_dismiss(roster *self, watcher *leaver) {
    aabb_list_remove(&leaver->link);
    self->count--;
    check_index(self, lookout_remove(&self->index, leaver));
    watcher_free(leaver);
}

static bool stop_at_first(void *context, watcher *concerned) {
    (void)context, (void)concerned;
    return false;
}

bool roster_is_untouched(const roster *self, const aabb_version *before,
                         const aabb_version *after) {
    return lookout_search(&self->index, before, after, GLANCED_CHANGES, stop_at_first, NULL);
}

static bool note_touched(void *touched, watcher *concerned) {
    if (!aabb_link_is_listed(&concerned->touched_link)) {
        aabb_list_push_back(touched, &concerned->touched_link);
    }
    return true;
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

static void tell_one(watcher *member, const aabb_version *before, const aabb_version *after,
                     const atomic_bool *cancelled, buffer *event) {
    problem error;
    budget_purpose purpose = budget_spend_on(BUDGET_SERVING);
    buffer_reset(event, SIZE_MAX);
    if (!watcher_write_event(member, before, after, cancelled, event, &error)) {
        end_for(member, error.kind);
    } else if (event->length > 0) {
        feed_add(&member->events, buffer_text(event));
    }
    budget_spend_on(purpose);
}

void roster_tell(roster *self, const aabb_version *before, const aabb_version *after,
                 const atomic_bool *cancelled) {
    aabb_list touched = {0};
    if (!lookout_search(&self->index, before, after, self->count * SEARCH_STEPS_PER_MEMBER,
                        note_touched, &touched)) {
        AABB_LIST_FOR_EACH (link, &self->members) {
            note_touched(&touched, AABB_CONTAINER_OF(link, watcher, link));
        }
    }
    buffer event = {0};
    for (aabb_link *link; (link = aabb_list_pop_front(&touched));) {
        watcher *member = AABB_CONTAINER_OF(link, watcher, touched_link);
        if (!member->events.ended) {
            tell_one(member, before, after, cancelled, &event);
            check_index(self, lookout_update(&self->index, member, after));
        }
    }
    buffer_free(&event);
}
