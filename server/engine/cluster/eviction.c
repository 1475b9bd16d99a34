#include "server/engine/cluster/eviction.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/engine/write/writer.h"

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

bool eviction_run(const write_path *writes, int64_t min_idle_ns) {
    eviction_search coldest = {.used_by_ns = clock_steady_ns() - min_idle_ns};
    registry_each(writes->sets, consider, &coldest);
    if (!coldest.candidate.set) {
        return false;
    }
    log_line(LOG_DEBUG, "dropping set %.*s from memory",
             TEXT_ARGS(hosted_set_name(coldest.candidate.set)));
    writer_unload(writes, &coldest.candidate);
    return true;
}
