#include "server/engine/task/thread_state.h"

#include "core/memory/memory.h"
#include "server/engine/cluster/set_cache.h"
#include "server/engine/state.h"

enum {
    KEPT_HITS = 4096,
    KEPT_OPENED_BYTES = 4096,
};

typedef struct opened_set {
    set_hold hold;
    const aabb_version *version;
} opened_set;

static engine_thread *thread_new(engine *self, lane kind, size_t stripe) {
    engine_thread *thread = aabb_alloc(sizeof *thread);
    if (!thread) {
        return NULL;
    }
    *thread = (engine_thread){
        .engine = self,
        .lane = kind,
        .stripe = stripe,
        .reader = aabb_reader_new(),
    };
    if (!thread->reader) {
        engine_thread_free(thread);
        return NULL;
    }
    return thread;
}

engine_thread *engine_thread_for_loop(engine *self, size_t index) {
    return thread_new(self, LANE_LOOP, STRIPE_OF_WORKERS + 1 + index);
}

engine_thread *engine_thread_for_worker(engine *self, lane kind) {
    return thread_new(self, kind, STRIPE_OF_WORKERS);
}

void engine_thread_free(engine_thread *thread) {
    if (thread) {
        aabb_reader_free(thread->reader);
        call_scratch_free(&thread->scratch);
        buffer_free(&thread->opened);
        aabb_free(thread, sizeof *thread);
    }
}

static opened_set *opened_sets(const engine_thread *thread, size_t *count) {
    *count = thread->opened.length / sizeof(opened_set);
    return (opened_set *)(void *)thread->opened.bytes;
}

const aabb_version *engine_thread_open(engine_thread *thread, aabb_text name, bool may_load,
                                       problem *error) {
    size_t count;
    const opened_set *known = opened_sets(thread, &count);
    for (size_t i = 0; i < count; i++) {
        if (aabb_text_equals(hosted_set_name(known[i].hold.set), name)) {
            return known[i].version;
        }
    }
    opened_set *added = (opened_set *)(void *)buffer_room(&thread->opened, sizeof *added);
    if (!added) {
        problem_no_memory(error);
        return NULL;
    }
    if (!registry_find(thread->engine->sets, thread->stripe, name, &added->hold, error) &&
        !(may_load && set_cache_fetch(thread, name, &added->hold, error))) {
        return NULL;
    }
    thread->opened.length += sizeof *added;
    added->version = aabb_reader_pin(thread->reader, added->hold.set->boxes);
    if (!added->version) {
        problem_no_memory(error);
    }
    return added->version;
}

void engine_thread_release(engine_thread *thread) {
    aabb_reader_release(thread->reader);
    size_t count;
    opened_set *known = opened_sets(thread, &count);
    for (size_t i = 0; i < count; i++) {
        set_hold_release(&known[i].hold);
    }
    buffer_reset(&thread->opened, KEPT_OPENED_BYTES);
    if (thread->scratch.hits.capacity > KEPT_HITS) {
        aabb_hits_free(&thread->scratch.hits);
    }
}
