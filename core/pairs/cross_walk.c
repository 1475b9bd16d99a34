/* The pairs of two versions. Each box of the smaller is a row of a region walk in the larger. Rows
 * are taken in order of id, so where they are the a's, only each one's partners need sorting. */
#include "core/pairs/pair_list.h"
#include "core/pairs/pairing.h"
#include "core/pairs/walk.h"
#include "core/query/page.h"
#include "core/query/region_rows.h"

/* Where pairs go when they are wanted in order. */
typedef struct pair_pages {
    aabb_pairs *pairs;
    size_t limit;
    page of_row[AABB_ROWS_PER_CALL];
    aabb_hits partners[AABB_ROWS_PER_CALL];
} pair_pages;

typedef struct cross_walker {
    aabb_pair_walk *plan;
    pair_pages *pages; /* optional */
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
    if (!pairing_is_near(plan->pairing, &pair.a->box, &pair.b->box)) {
        plan->ended_early = ++self->misses > plan->max_misses;
        return !plan->ended_early;
    }
    plan->ended_early = !plan->visit(plan->context, &pair);
    return !plan->ended_early && (!self->pages || page_add(&self->pages->of_row[row], hit));
}

/* A row's probe is a ball whose center is a box. Its region is all of space, so that every
 * candidate comes to be judged here. */
static aabb_status search_rows(cross_walker *self) {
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
    return aabb_work_spend(self->scope.work, self->count)
               ? region_rows_walk(&REGION_TESTS[PROBE_BALL], &waves, &call, self->rows, count, 1)
               : AABB_INTERRUPTED;
}

static aabb_status append_page(pair_pages *pages, size_t row, const aabb_entry *a,
                               aabb_work *work) {
    aabb_pairs *pairs = pages->pairs;
    const aabb_hits *partners = &pages->partners[row];
    const size_t room = pages->limit - pairs->count;
    const aabb_status status = page_finish(&pages->of_row[row], AABB_OK, work);
    for (size_t i = 0; status == AABB_OK && i < partners->count && i < room; i++) {
        if (!aabb_pairs_append(pairs, (aabb_pair){a, partners->hit[i].entry})) {
            return AABB_NO_MEMORY;
        }
    }
    pairs->truncated = partners->truncated || partners->count > room;
    return status;
}

static aabb_status list_rows(cross_walker *self) {
    pair_pages *pages = self->pages;
    for (size_t row = 0; row < self->count; row++) {
        page_start(&pages->of_row[row], &pages->partners[row], pages->limit - pages->pairs->count);
    }
    aabb_status status = search_rows(self);
    const size_t whole_rows = self->plan->ended_early ? 0 : self->count;
    for (size_t row = 0; row < whole_rows && status == AABB_OK && !pages->pairs->truncated; row++) {
        status = append_page(pages, row, self->entries[row], self->scope.work);
    }
    return status;
}

/* Walks the rows that have gathered, and returns whether to go on. */
static bool walk_rows(cross_walker *self) {
    self->status = self->pages ? list_rows(self) : search_rows(self);
    self->count = 0;
    return self->status == AABB_OK && !self->plan->ended_early &&
           !(self->pages && self->pages->pairs->truncated);
}

static bool add_row(void *context, const aabb_entry *entry) {
    cross_walker *self = context;
    entry_prefetch(entry);
    self->entries[self->count++] = entry;
    return self->count < AABB_ROWS_PER_CALL || walk_rows(self);
}

static aabb_status walk(const aabb_version *version, aabb_pair_walk *plan, pair_pages *pages) {
    const aabb_pairing *pairing = plan->pairing;
    const aabb_version *sides[] = {version, pairing->other};
    const layer_filter filters[] = {pairing_a_filter(pairing), pairing_b_filter(pairing)};
    const int smaller = !pages && aabb_version_count(sides[1]) < aabb_version_count(sides[0]);
    const int larger = 1 - smaller;
    cross_walker self = {
        .plan = plan,
        .pages = pages,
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

aabb_status aabb_walk_across(const aabb_version *version, aabb_pair_walk *plan) {
    return walk(version, plan, NULL);
}

aabb_status aabb_list_across(const aabb_version *version, aabb_pair_walk *plan, size_t limit,
                             aabb_pairs *pairs) {
    pair_pages pages = {.pairs = pairs, .limit = limit};
    const aabb_status status = walk(version, plan, &pages);
    for (size_t row = 0; row < AABB_ROWS_PER_CALL; row++) {
        aabb_hits_free(&pages.partners[row]);
    }
    return status;
}
