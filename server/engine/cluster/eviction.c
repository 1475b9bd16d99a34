#include "server/engine/cluster/eviction.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/publish.h"
#include "server/engine/write/writer.h"

#define IDLE_NS (10 * NS_PER_SECOND)

enum {
    /* A level that is seldom written stays, however long its next match takes to come. */
    MAX_IDLE_LOOKS = 64
};

typedef struct eviction_search {
    int64_t used_by_ns; /* a candidate was last used no later */
    set_hold candidate;
} eviction_search;

static void consider(void *context, hosted_set *set) {
    eviction_search *coldest = context;
    int64_t used_ns = hosted_set_last_used_ns(set);
    if (used_ns <= coldest->used_by_ns && hosted_set_options(set).durable &&
        hosted_set_is_unused(set)) {
        set_hold_release(&coldest->candidate);
        *coldest = (eviction_search){used_ns, hosted_set_hold(set, STRIPE_OF_WORKERS)};
    }
}

static void log_eviction(const hosted_set *set) {
    log_line(LOG_DEBUG, "dropping set %.*s from memory", TEXT_ARGS(hosted_set_name(set)));
}

bool eviction_run(const write_path *writes, int64_t min_idle_ns) {
    eviction_search coldest = {.used_by_ns = clock_steady_ns() - min_idle_ns};
    registry_each(writes->sets, consider, &coldest);
    if (!coldest.candidate.set) {
        return false;
    }
    log_eviction(coldest.candidate.set);
    writer_unload(writes, &coldest.candidate);
    return true;
}

bool eviction_end_if_idle(const write_path *writes, hosted_set *set) {
    bool is_idle = hosted_set_options(set).durable && set->watch_count == 0 &&
                   clock_rough_ns() - hosted_set_last_used_ns(set) >= IDLE_NS;
    set->eviction.idle_look_count = is_idle ? set->eviction.idle_look_count + 1 : 0;
    if (set->eviction.idle_look_count <= MAX_IDLE_LOOKS) {
        return false;
    }
    log_eviction(set);
    publish_await_commits(writes, set);
    hosted_set_end(set, SET_UNLOADING);
    return true;
}
