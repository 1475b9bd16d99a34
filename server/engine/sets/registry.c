#include "server/engine/sets/registry.h"

#include "core/memory/memory.h"

#include "proto/base/names.h"
#include "server/base/clock.h"

typedef struct stripe_lock {
    char padding[CACHE_LINE_BYTES];
    mutex lock;
} stripe_lock;

struct registry {
    set_common common;
    size_t max_sets;

    /* Read under any stripe, changed under all. */
    hosted_set **by_name;
    size_t count, capacity;

    /* Under the workers' stripe. */
    aabb_list removed; /* unlisted, but perhaps still in use */
    uint64_t last_dropped_revision;

    stripe_lock stripe[];
};

static size_t size_with(size_t stripe_count) {
    return sizeof(registry) + (stripe_count + 1) * sizeof(stripe_lock);
}

registry *registry_new(set_common common, size_t max_sets) {
    registry *sets = aabb_alloc_zeroed(size_with(common.stripe_count));
    if (!sets) {
        return NULL;
    }
    sets->common = common;
    sets->max_sets = max_sets;
    for (size_t i = 0; i < common.stripe_count; i++) {
        mutex_init(&sets->stripe[i].lock,
                   i == STRIPE_OF_WORKERS ? LOCK_REGISTRY_WORKERS : LOCK_REGISTRY_LOOP);
    }
    return sets;
}

void registry_free(registry *sets) {
    if (!sets) {
        return;
    }
    registry_reap(sets);
    assert(aabb_list_is_empty(&sets->removed));
    for (size_t i = 0; i < sets->count; i++) {
        hosted_set_free(sets->by_name[i]);
    }
    for (size_t i = 0; i < sets->common.stripe_count; i++) {
        mutex_destroy(&sets->stripe[i].lock);
    }
    aabb_free(sets->by_name, sets->capacity * sizeof *sets->by_name);
    aabb_free(sets, size_with(sets->common.stripe_count));
}

static void lock(registry *sets, size_t stripe) {
    assert(stripe != STRIPE_OF_WORKERS || !thread_role_is(THREAD_LOOP));
    mutex_lock(&sets->stripe[stripe].lock);
}

static void unlock(registry *sets, size_t stripe) {
    mutex_unlock(&sets->stripe[stripe].lock);
}

/* Taken after the workers' stripe, which may be held for long, so that loops never wait on that. */
static void lock_loops(registry *sets) {
    assert(mutex_is_held(&sets->stripe[STRIPE_OF_WORKERS].lock));
    for (size_t i = STRIPE_OF_WORKERS + 1; i < sets->common.stripe_count; i++) {
        lock(sets, i);
    }
}

static void unlock_loops(registry *sets) {
    for (size_t i = sets->common.stripe_count - 1; i > STRIPE_OF_WORKERS; i--) {
        unlock(sets, i);
    }
}

/* Sets `place` to where the name is or would go. */
static hosted_set *search(const registry *sets, aabb_text name, size_t *place) {
    size_t end = sets->count;
    for (*place = 0; *place < end;) {
        size_t middle = *place + (end - *place) / 2;
        int order = aabb_text_compare(name, hosted_set_name(sets->by_name[middle]));
        if (order == 0) {
            *place = middle;
            return sets->by_name[middle];
        }
        if (order < 0) {
            end = middle;
        } else {
            *place = middle + 1;
        }
    }
    return NULL;
}

static set_hold hold_for_use(hosted_set *set, size_t stripe) {
    atomic_store_explicit(&set->stripe[stripe].used_ns, clock_rough_ns(), memory_order_relaxed);
    return hosted_set_hold(set, stripe);
}

bool registry_too_many(size_t count, problem *error) {
    return problem_set(error, PROBLEM_TOO_LARGE,
                       "there are already %zu sets, the limit (--max-sets)", count);
}

bool registry_no_such_set(aabb_text name, problem *error) {
    return problem_set(error, PROBLEM_NO_SUCH_SET, "there is no set \"%.*s\"", TEXT_ARGS(name));
}

bool registry_find(registry *sets, size_t stripe, aabb_text name, set_hold *hold, problem *error) {
    size_t place;
    lock(sets, stripe);
    hosted_set *set = search(sets, name, &place);
    bool exists = set && hosted_set_exists(set);
    if (exists) {
        *hold = hold_for_use(set, stripe);
    }
    unlock(sets, stripe);
    return exists || registry_no_such_set(name, error);
}

bool registry_find_listed(registry *sets, size_t stripe, aabb_text name, set_hold *hold) {
    size_t place;
    lock(sets, stripe);
    hosted_set *set = search(sets, name, &place);
    *hold = set ? hold_for_use(set, stripe) : (set_hold){0};
    unlock(sets, stripe);
    return set != NULL;
}

bool registry_peek(registry *sets, aabb_text name, set_hold *hold) {
    size_t place;
    lock(sets, STRIPE_OF_WORKERS);
    hosted_set *set = search(sets, name, &place);
    *hold = set ? hosted_set_hold(set, STRIPE_OF_WORKERS) : (set_hold){0};
    unlock(sets, STRIPE_OF_WORKERS);
    return set != NULL;
}

static bool insert(registry *sets, size_t place, hosted_set *set) {
    size_t slot = sizeof *sets->by_name;
    if (sets->count == sets->capacity) {
        size_t capacity = sets->capacity * 2 + 16;
        hosted_set **grown = aabb_realloc(sets->by_name, sets->capacity * slot, capacity * slot);
        if (!grown) {
            return false;
        }
        sets->by_name = grown;
        sets->capacity = capacity;
    }
    memmove(sets->by_name + place + 1, sets->by_name + place, (sets->count++ - place) * slot);
    sets->by_name[place] = set;
    return true;
}

/* The clock keeps a name from repeating a revision across restarts; within one run, so does the
 * last dropped revision, should the clock step back. */
static uint64_t first_revision(const registry *sets) {
    uint64_t now = (uint64_t)clock_unix_us();
    return now > sets->last_dropped_revision ? now : sets->last_dropped_revision + 1;
}

static hosted_set *add(registry *sets, aabb_text name, size_t place, uint64_t revision,
                       problem *error) {
    hosted_set *set = hosted_set_new(&sets->common, name, revision);
    if (set) {
        lock_loops(sets);
        bool inserted = insert(sets, place, set);
        unlock_loops(sets);
        if (inserted) {
            return set;
        }
        hosted_set_free(set);
    }
    problem_no_memory(error);
    return NULL;
}

bool registry_find_or_add(registry *sets, aabb_text name, set_hold *hold, problem *error) {
    size_t place;
    lock(sets, STRIPE_OF_WORKERS);
    hosted_set *set = search(sets, name, &place);
    if (!set && sets->count >= sets->max_sets) {
        registry_too_many(sets->count, error);
    } else if (!set) {
        set = add(sets, name, place, first_revision(sets), error);
    }
    if (set) {
        *hold = hold_for_use(set, STRIPE_OF_WORKERS);
    }
    unlock(sets, STRIPE_OF_WORKERS);
    return set != NULL;
}

hosted_set *registry_add_restored(registry *sets, aabb_text name, uint64_t revision,
                                  problem *error) {
    size_t place;
    lock(sets, STRIPE_OF_WORKERS);
    search(sets, name, &place);
    hosted_set *set = add(sets, name, place, revision, error);
    unlock(sets, STRIPE_OF_WORKERS);
    return set;
}

void registry_note_dropped(registry *sets, uint64_t revision) {
    lock(sets, STRIPE_OF_WORKERS);
    sets->last_dropped_revision = revision;
    unlock(sets, STRIPE_OF_WORKERS);
}

hosted_set *registry_new_successor(registry *sets, const hosted_set *set) {
    return hosted_set_new(&sets->common, hosted_set_name(set), hosted_set_tip_revision(set) + 1);
}

void registry_remove(registry *sets, hosted_set *set, hosted_set *successor) {
    assert(hosted_set_is_writer(set));
    assert(hosted_set_is_listed(set) && !hosted_set_exists(set));
    size_t place;
    lock(sets, STRIPE_OF_WORKERS);
    search(sets, hosted_set_name(set), &place);
    assert(place < sets->count && sets->by_name[place] == set);
    lock_loops(sets);
    if (successor) {
        successor->stripe[STRIPE_OF_WORKERS].used_ns = clock_rough_ns();
        sets->by_name[place] = successor;
    } else {
        memmove(sets->by_name + place, sets->by_name + place + 1,
                (--sets->count - place) * sizeof *sets->by_name);
    }
    unlock_loops(sets);

    uint64_t revision = hosted_set_tip_revision(set);
    if (revision > sets->last_dropped_revision) {
        sets->last_dropped_revision = revision;
    }
    aabb_list_push_back(&sets->removed, &set->removed_link);
    unlock(sets, STRIPE_OF_WORKERS);
}

void registry_reap(registry *sets) {
    aabb_list removed = {0};
    aabb_list in_use = {0};
    lock(sets, STRIPE_OF_WORKERS);
    aabb_list_move_all(&removed, &sets->removed);
    unlock(sets, STRIPE_OF_WORKERS);

    for (aabb_link *link; (link = aabb_list_pop_front(&removed));) {
        hosted_set *set = AABB_CONTAINER_OF(link, hosted_set, removed_link);
        if (hosted_set_is_unused(set)) {
            hosted_set_free(set);
        } else {
            aabb_list_push_back(&in_use, link);
        }
    }
    lock(sets, STRIPE_OF_WORKERS);
    aabb_list_move_all(&sets->removed, &in_use);
    unlock(sets, STRIPE_OF_WORKERS);
}

/* The first set from `place` on that exists, if its name has the prefix. Leaves `place` after it.
 */
static hosted_set *next_under(const registry *sets, aabb_text prefix, size_t *place) {
    while (*place < sets->count) {
        hosted_set *set = sets->by_name[(*place)++];
        if (!names_has_prefix(hosted_set_name(set), prefix)) {
            break;
        }
        if (hosted_set_exists(set)) {
            return set;
        }
    }
    return NULL;
}

void registry_each_under(registry *sets, size_t stripe, aabb_text prefix, set_visitor *visit,
                         void *context) {
    size_t place;
    lock(sets, stripe);
    search(sets, prefix, &place);
    for (hosted_set *set; (set = next_under(sets, prefix, &place));) {
        visit(context, set);
    }
    unlock(sets, stripe);
}

void registry_each(registry *sets, set_visitor *visit, void *context) {
    registry_each_under(sets, STRIPE_OF_WORKERS, (aabb_text){0}, visit, context);
}

/* The places change while the lock is not held, so it goes on from the name of the `last`. */
static set_hold hold_next(registry *sets, aabb_text prefix, const hosted_set *last) {
    size_t place;
    lock(sets, STRIPE_OF_WORKERS);
    bool is_listed = search(sets, last ? hosted_set_name(last) : prefix, &place) != NULL;
    place += last && is_listed;
    hosted_set *set = next_under(sets, prefix, &place);
    set_hold next = set ? hosted_set_hold(set, STRIPE_OF_WORKERS) : (set_hold){0};
    unlock(sets, STRIPE_OF_WORKERS);
    return next;
}

void registry_each_held(registry *sets, aabb_text prefix, set_visitor *visit, void *context) {
    for (set_hold each = hold_next(sets, prefix, NULL); each.set;) {
        visit(context, each.set);
        set_hold next = hold_next(sets, prefix, each.set);
        set_hold_release(&each);
        each = next;
    }
}
