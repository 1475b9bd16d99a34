#include "server/engine/task/thread_state.h"

enum {
    KEPT_OPENED_BYTES = 4096
};

bool thread_state_init(thread_state *thread, lane kind, size_t stripe) {
    assert((kind == LANE_LOOP) == (stripe != STRIPE_OF_WORKERS));
    *thread = (thread_state){.lane = kind, .stripe = stripe, .reader = aabb_reader_new()};
    return thread->reader != NULL;
}

void thread_state_destroy(thread_state *thread) {
    assert(thread->opened.length == 0);
    aabb_reader_free(thread->reader);
    call_scratch_free(&thread->scratch);
    buffer_free(&thread->opened);
}

void thread_state_release(thread_state *thread) {
    aabb_reader_release(thread->reader);
    size_t count;
    opened_set *opened = thread_state_opened(thread, &count);
    for (size_t i = 0; i < count; i++) {
        set_hold_release(&opened[i].hold);
    }
    buffer_reset(&thread->opened, KEPT_OPENED_BYTES);
    call_scratch_trim(&thread->scratch);
}
