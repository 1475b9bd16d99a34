#include "proto/run/world.h"

#include <inttypes.h>

enum {
    KEPT_HITS = 4096,
    KEPT_HITS_PER_ROW = 64,
};

static void trim_list(aabb_hits *hits, size_t kept) {
    if (hits->capacity > kept) {
        aabb_hits_free(hits);
    }
}

void call_scratch_trim(call_scratch *scratch) {
    trim_list(&scratch->hits[0], KEPT_HITS);
    for (size_t i = 1; scratch->has_run_rows && i < AABB_ROWS_PER_CALL; i++) {
        trim_list(&scratch->hits[i], KEPT_HITS_PER_ROW);
    }
    scratch->has_run_rows = false;
}

void call_scratch_free(call_scratch *scratch) {
    for (size_t i = 0; i < AABB_ROWS_PER_CALL; i++) {
        aabb_hits_free(&scratch->hits[i]);
    }
    arena_free(&scratch->memory);
}

bool revision_check_made(const aabb_version *latest, uint64_t revision, problem *error) {
    return revision <= aabb_version_revision(latest) ||
           problem_set(error, PROBLEM_BAD_VALUE,
                       "revision %" PRIu64 " is in the future: the set is at %" PRIu64, revision,
                       aabb_version_revision(latest));
}
