#include "server/engine/sets/local_placement.h"

#include "core/memory/memory.h"

typedef struct local_placement {
    placement base;
    registry *sets;
} local_placement;

static registry *sets_of(placement *base) {
    return AABB_CONTAINER_OF(base, local_placement, base)->sets;
}

static bool hold_for_read(placement *base, const thread_state *thread, task *request) {
    bool found = registry_find(sets_of(base), thread->stripe, route_set(&request->route),
                               &request->hold, &request->problem);
    if (!found) {
        task_finish(request);
    }
    return found;
}

static bool gather(placement *base, const thread_state *thread, task *request) {
    (void)base, (void)thread, (void)request;
    return true;
}

static bool hold_other(placement *base, size_t stripe, const task *request, aabb_text name,
                       set_hold *hold, problem *error) {
    (void)request;
    return registry_find(sets_of(base), stripe, name, hold, error);
}

typedef struct summary_listener {
    set_summary_visitor *visit;
    void *context;
} summary_listener;

static void summarize(void *context, hosted_set *set) {
    const summary_listener *listener = context;
    set_summary summary = hosted_set_summary(set);
    listener->visit(listener->context, &summary);
}

static bool list_sets(placement *base, aabb_text prefix, set_summary_visitor *visit, void *context,
                      problem *error) {
    (void)error;
    registry_each_held(sets_of(base), prefix, summarize, &(summary_listener){visit, context});
    return true;
}

static void finish(placement *base, task *request) {
    (void)base;
    task_finish(request);
}

static lookup hold_for_write(placement *base, size_t stripe, task *request) {
    aabb_text name = route_set(&request->route);
    bool found =
        task_asks_if_set_exists(request)
            ? registry_find_or_add(sets_of(base), name, &request->hold, &request->problem)
            : registry_find(sets_of(base), stripe, name, &request->hold, &request->problem);
    return found ? LOOKUP_FOUND : LOOKUP_FAILED;
}

static bool can_queue_now(placement *base, size_t stripe, task *request) {
    (void)base, (void)stripe, (void)request;
    return true;
}

static admission admit_write(placement *base, thread_state *thread, task *request) {
    (void)base, (void)thread, (void)request;
    return ADMISSION_GRANTED;
}

static void complete_write(task *request) {
    (void)request;
}

static bool never(const hosted_set *set) {
    (void)set;
    return false;
}

/* With no other daemon there is no write lock to release, and no revision to fetch. */
static void do_nothing(placement *base, hosted_set *set) {
    (void)base, (void)set;
}

static void refresh(placement *base, const thread_state *thread, hosted_set *set) {
    (void)base, (void)thread, (void)set;
}

/* A set is never loaded again, so none may leave memory. */
static bool evict(placement *base, int64_t min_idle_ns) {
    (void)base, (void)min_idle_ns;
    return false;
}

static bool start(placement *base, problem *error) {
    (void)base, (void)error;
    return true;
}

static void stop(placement *base) {
    (void)base;
}

static void free_placement(placement *base) {
    aabb_free(AABB_CONTAINER_OF(base, local_placement, base), sizeof(local_placement));
}

placement *local_placement_new(registry *sets) {
    local_placement *self = aabb_alloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    self->sets = sets;
    self->base = (placement){
        .hold_for_read = hold_for_read,
        .gather = gather,
        .hold_other = hold_other,
        .list_sets = list_sets,
        .finish = finish,
        .hold_for_write = hold_for_write,
        .can_queue_now = can_queue_now,
        .waits_for_store = never,
        .admit_write = admit_write,
        .postpone = do_nothing,
        .complete_write = complete_write,
        .has_write_lock = never,
        .release_write_lock = do_nothing,
        .refresh = refresh,
        .forget = do_nothing,
        .request_refresh = do_nothing,
        .evict = evict,
        .start = start,
        .stop = stop,
        .free = free_placement,
    };
    return &self->base;
}
