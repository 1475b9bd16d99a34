/* The pairs of two versions. Each box of the smaller is a row of a region walk in the larger. */
#include "core/pairs/pairing.h"
#include "core/pairs/walk.h"
#include "core/query/region_rows.h"

typedef struct cross_walker {
    aabb_pair_walk *plan;
    bool rows_are_a;
    layer_filter row_filter;
    aabb_scope scope;
    float reach_sq;
    aabb_status status;
    size_t misses;
    size_t count;
    const aabb_entry *entries[AABB_ROWS_PER_CALL];
    region_row rows[AABB_ROWS_PER_CALL];
} cross_walker;

static bool judge_candidate(void *context, size_t row, const aabb_hit *hit) {
    cross_walker *self = context;
    aabb_pair_walk *plan = self->plan;
    if (plan->ended_early) {
        return false;
    }
    const aabb_entry *own = self->entries[row];
    aabb_pair pair = self->rows_are_a ? (aabb_pair){own, hit->entry} : (aabb_pair){hit->entry, own};
    plan->ended_early = pairing_is_near(plan->pairing, &pair.a->box, &pair.b->box)
                            ? !plan->visit(plan->context, &pair)
                            : ++self->misses > plan->max_misses;
    return !plan->ended_early;
}

/* Walks the rows that have gathered, and returns whether to go on. A row's probe is a ball whose
 * center is a box. Its region is all of space, so that every candidate comes to be judged here. */
static bool walk_rows(cross_walker *self) {
    static const aabb_region everywhere = {.shape = AABB_SHAPE_PLANES};
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        const aabb_entry *entry = self->entries[i];
        if (filter_passes(self->row_filter, entry->layers)) {
            self->rows[count++] = (region_row){
                .probe.ball = {bounds_around(&entry->box), .outer_sq = self->reach_sq},
                .scope = &self->scope,
                .region = &everywhere,
                .number = i,
            };
        }
    }
    const row_call call = {.visit = judge_candidate, .context = self};
    region_waves waves;
    self->status =
        aabb_work_spend(self->scope.work, self->count)
            ? region_rows_walk(&REGION_TESTS[PROBE_BALL], &waves, &call, self->rows, count, 1)
            : AABB_INTERRUPTED;
    self->count = 0;
    return self->status == AABB_OK && !self->plan->ended_early;
}

static bool add_row(void *context, const aabb_entry *entry) {
    cross_walker *self = context;
    entry_prefetch(entry);
    self->entries[self->count++] = entry;
    return self->count < AABB_ROWS_PER_CALL || walk_rows(self);
}

aabb_status aabb_walk_across(const aabb_version *version, aabb_pair_walk *plan) {
    const aabb_pairing *pairing = plan->pairing;
    const aabb_version *sides[] = {version, pairing->other};
    const layer_filter filters[] = {pairing_a_filter(pairing), pairing_b_filter(pairing)};
    const int smaller = aabb_version_count(sides[1]) < aabb_version_count(sides[0]);
    const int larger = 1 - smaller;
    cross_walker self = {
        .plan = plan,
        .rows_are_a = smaller == 0,
        .row_filter = filters[smaller],
        .scope = {.versions = &sides[larger],
                  .version_count = 1,
                  .masked = filters[larger].masked,
                  .mask = filters[larger].mask,
                  .work = plan->work},
        .reach_sq = probe_square_above(pairing->max_distance),
    };
    plan->ended_early = false;
    if (aabb_version_scan(sides[smaller], (aabb_text){0}, add_row, &self)) {
        walk_rows(&self);
    }
    return self.status;
}
