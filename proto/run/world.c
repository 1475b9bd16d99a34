#include "proto/run/world.h"

enum {
    KEPT_HITS = 4096,
    KEPT_HITS_PER_ROW = 64,
};

void call_scratch_trim(call_scratch *scratch) {
    for (size_t i = 0; i == 0 || i < scratch->used_lists; i++) {
        if (scratch->hits[i].capacity > (i == 0 ? KEPT_HITS : KEPT_HITS_PER_ROW)) {
            aabb_hits_free(&scratch->hits[i]);
        }
    }
    scratch->used_lists = 0;
}

void call_scratch_free(call_scratch *scratch) {
    for (size_t i = 0; i < AABB_ROWS_PER_CALL; i++) {
        aabb_hits_free(&scratch->hits[i]);
    }
    arena_free(&scratch->memory);
}
