#include "server/engine/cluster/fetch.h"

#include "core/memory/memory.h"
#include "server/base/budget.h"
#include "server/base/clock.h"
#include "server/engine/write/writer.h"

#include <stdlib.h>

typedef enum fetch_need {
    NEED_CURRENT, /* a copy that is current; while the store is away, any copy */
    NEED_LOOK,    /* the same, after a look */
    NEED_LATEST,  /* a look that has succeeded */
} fetch_need;

/* It frees itself once it is finished. */
typedef struct fetch {
    task work;
    fetch_need need;
    shared_claim claim;
    int64_t began_ns;
    set_hold found;

    task *client;       /* NULL for none */
    fetched_set *other; /* NULL for the client's own set */
    workers *pool;      /* where the client goes on */
} fetch;

static const fetch *fetch_of(const task *work) {
    assert(work->internal == INTERNAL_FETCH);
    return AABB_CONTAINER_OF(work, fetch, work);
}

shared_claim fetch_claim(const task *work) {
    return fetch_of(work)->claim;
}

bool fetch_is_wanted(const task *work) {
    const task *client = fetch_of(work)->client;
    return !client || !client->cancelled;
}

bool fetch_is_satisfied(const cluster_path *path, const task *work) {
    const fetch *self = fetch_of(work);
    const hosted_set *set = work->hold.set;
    if (!hosted_set_exists(set) || set->handover.is_leaving) {
        return false;
    }
    if (self->need == NEED_LATEST) {
        return set->copy.looked_ns > self->began_ns;
    }
    return set->copy.tried_ns > self->began_ns ||
           (self->need == NEED_CURRENT && freshness_is_current(&path->freshness, set));
}

void fetch_conclude(const cluster_path *path, task *work) {
    fetch *self = AABB_CONTAINER_OF(work, fetch, work);
    hosted_set *set = work->hold.set;
    bool can_serve = task_failed(work) ? self->need != NEED_LATEST &&
                                             freshness_may_serve_as_it_is(&path->freshness, set)
                                       : hosted_set_exists(set);
    if (can_serve) {
        work->problem.kind = PROBLEM_NONE;
        self->found = hosted_set_hold(set, STRIPE_OF_WORKERS);
    } else if (!task_failed(work) && self->client) {
        registry_no_such_set(hosted_set_name(set), &work->problem);
    }
}

/* The call reports it, if it comes to open that set. */
static void keep_failure(task *client, fetched_set *other, const problem *failure) {
    problem *copy = arena_alloc(&client->input.memory, sizeof *copy);
    if (copy) {
        *copy = *failure;
        other->failure = copy;
    } else {
        problem_no_memory(&client->problem);
    }
}

static void deliver(fetch *self) {
    task *client = self->client;
    const problem *failure = &self->work.problem;
    if (!task_failed(&self->work)) {
        *(self->other ? &self->other->hold : &client->sets.own) = self->found;
    } else if (!self->other) {
        client->problem = *failure;
    } else if (failure->kind != PROBLEM_NO_SUCH_SET) {
        keep_failure(client, self->other, failure);
    }
    if (task_failed(client)) {
        task_finish(client);
    } else {
        task_defer(client, self->pool);
    }
}

static void on_done(task *work) {
    fetch *self = AABB_CONTAINER_OF(work, fetch, work);
    if (self->client) {
        deliver(self);
    } else {
        set_hold_release(&self->found);
    }
    task_free(work);
    aabb_free(self, sizeof *self);
}

static void start(const cluster_path *path, aabb_text name, const fetch *wanted) {
    budget_purpose before = budget_spend_on(BUDGET_RECLAIM);
    fetch *self = aabb_alloc(sizeof *self);
    budget_spend_on(before);
    if (self) {
        *self = *wanted;
        self->began_ns = clock_steady_ns();
        self->work.done = on_done;
        task_make_internal(&self->work, INTERNAL_FETCH, name);
        writer_submit_later(path->writes, &self->work);
    } else if (wanted->client) {
        problem_no_memory(&wanted->client->problem);
        task_finish(wanted->client);
    }
}

void fetch_pass_on(const cluster_path *path, aabb_text name) {
    start(path, name, &(fetch){.need = NEED_LOOK, .claim = CLAIM_PASS_ON});
}

static workers *pool_after(const cluster_path *path, const thread_state *thread) {
    switch (thread->lane) {
    case LANE_CONTROL:
        return path->lanes.control;
    case LANE_BACKGROUND:
        return path->lanes.background;
    default:
        return path->lanes.interactive;
    }
}

/* A set that is not in memory may still be in the store, so missing it is no problem yet. */
static bool hold_current(const cluster_path *path, size_t stripe, aabb_text name, set_hold *hold) {
    problem ignored;
    if (registry_find(path->writes->sets, stripe, name, hold, &ignored) &&
        !freshness_is_current(&path->freshness, hold->set)) {
        set_hold_release(hold);
    }
    return hold->set != NULL;
}

/* A set that has left since it was fetched was still the latest at some moment of the request. So a
 * read is answered however quickly daemons ask each other for its set. */
static bool fetched_set_will_do(const task *request) {
    const hosted_set *set = request->sets.own.set;
    return set && (hosted_set_exists(set) ||
                   (!request->input.watch && set->revision >= request->input.min_revision));
}

/* Another daemon may have sent that event before this one heard of its revision. */
static bool has_seen_more(const task *request) {
    return request->input.watch && request->last_event_id > request->hold.set->revision;
}

bool fetch_own_set(const cluster_path *path, const thread_state *thread, task *request) {
    if (fetched_set_will_do(request)) {
        request->hold = hosted_set_hold(request->sets.own.set, thread->stripe);
        return true;
    }
    aabb_text name = route_set(&request->route);
    bool is_current = hold_current(path, thread->stripe, name, &request->hold);
    if (is_current && !has_seen_more(request)) {
        return true;
    }
    set_hold_release(&request->hold);
    set_hold_release(&request->sets.own);
    start(path, name,
          &(fetch){.need = is_current ? NEED_LOOK : NEED_CURRENT,
                   .claim = CLAIM_ASK,
                   .client = request,
                   .pool = pool_after(path, thread)});
    return false;
}

/* Returns whether that set needs no fetch. */
static bool hold_at_once(const cluster_path *path, size_t stripe, const task *request,
                         const other_set *named, fetched_set *other) {
    *other = (fetched_set){0};
    if (!caller_sees(&request->caller, named->name)) {
        return true; /* the call refuses it */
    }
    if (hold_current(path, stripe, named->name, &other->hold) && named->is_copied &&
        hosted_set_options(other->hold.set).durable) {
        set_hold_release(&other->hold);
    }
    return other->hold.set != NULL;
}

bool fetch_other_sets_at_once(const cluster_path *path, size_t stripe, task *request) {
    task_sets *sets = &request->sets;
    size_t count;
    const other_set *named = call_other_sets(request->input.call, &count);
    if (count > 0 && !sets->others) {
        sets->others = arena_alloc(&request->input.memory, count * sizeof *sets->others);
    }
    while (sets->others && sets->other_count < count &&
           hold_at_once(path, stripe, request, &named[sets->other_count],
                        &sets->others[sets->other_count])) {
        sets->other_count++;
    }
    return sets->other_count == count;
}

/* The part of a name by which the proxy routes. */
static aabb_text group_of(aabb_text name) {
    const char *end = memmem(name.bytes, name.length, "--", 2);
    return (aabb_text){name.bytes, end ? (size_t)(end - name.bytes) : name.length};
}

/* A set of the path's own group follows it to this daemon, as its own requests would. Taking any
 * other from its holder would have it go back and forth for good. */
static shared_claim claim_on(const task *request, aabb_text name) {
    bool is_near = aabb_text_equals(group_of(name), group_of(route_set(&request->route)));
    return is_near ? CLAIM_ASK : CLAIM_TAKE;
}

bool fetch_other_sets(const cluster_path *path, const thread_state *thread, task *request) {
    if (fetch_other_sets_at_once(path, thread->stripe, request)) {
        return true;
    }
    task_sets *sets = &request->sets;
    if (!sets->others) {
        problem_no_memory(&request->problem);
        task_finish(request);
        return false;
    }
    size_t count;
    size_t place = sets->other_count++;
    const other_set *named = &call_other_sets(request->input.call, &count)[place];
    start(path, named->name,
          &(fetch){.need = named->is_copied ? NEED_LATEST : NEED_CURRENT,
                   .claim = claim_on(request, named->name),
                   .client = request,
                   .other = &sets->others[place],
                   .pool = pool_after(path, thread)});
    return false;
}

static int compare_to_named(const void *name, const void *named) {
    return aabb_text_compare(*(const aabb_text *)name, ((const other_set *)named)->name);
}

bool fetch_hold_other(size_t stripe, const task *request, aabb_text name, set_hold *hold,
                      problem *error) {
    size_t count;
    const other_set *all = call_other_sets(request->input.call, &count);
    const other_set *named = bsearch(&name, all, count, sizeof *all, compare_to_named);
    assert(named && request->sets.other_count == count);
    const fetched_set *other = &request->sets.others[named - all];
    if (other->failure) {
        *error = *other->failure;
        return false;
    }
    if (!other->hold.set) {
        return registry_no_such_set(name, error);
    }
    *hold = hosted_set_hold(other->hold.set, stripe);
    return true;
}
