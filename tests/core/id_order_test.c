/* The order of a region's matches, among ids that start alike. */
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <aabb/draft.h>
#include <aabb/query.h>

enum {
    MAX_SHARED_BYTES = 20,
    MAX_TAIL_BYTES = 12,
    MAX_IDS = 80,
};

/* Tails are of so few bytes that they often start alike too, or differ only by trailing zeros. */
static void put_ids(aabb_draft *draft, rng *random, size_t shared_bytes) {
    char id[MAX_SHARED_BYTES + MAX_TAIL_BYTES];
    memset(id, 'p', sizeof id);
    uint32_t rarity = 2 + rng_below(random, 8);
    for (uint32_t count = rng_below(random, MAX_IDS); count > 0; count--) {
        size_t length = shared_bytes + 1 + rng_below(random, MAX_TAIL_BYTES);
        for (size_t i = shared_bytes; i < length; i++) {
            id[i] = "\0\1\xff"[rng_below(random, rarity) == 0 ? 1 + rng_below(random, 2) : 0];
        }
        if (aabb_draft_put(draft, &(aabb_item){.id = {id, length}}) != AABB_OK) {
            ck_abort_msg("cannot put a box");
        }
    }
}

typedef struct expectation {
    const aabb_hits *hits;
    size_t copies, next;
} expectation;

static bool comes_next(void *context, const aabb_entry *entry) {
    expectation *expected = context;
    for (uint32_t source = 0; source < expected->copies; source++) {
        const aabb_hit *hit = &expected->hits->hit[expected->next++];
        if (hit->entry != entry || hit->source != source) {
            return false;
        }
    }
    return true;
}

START_TEST(matches_come_in_the_order_of_a_scan) {
    rng random = {(uint64_t)_i};
    aabb_set *set = aabb_set_new(0);
    aabb_hits hits = {0};
    for (int trial = 0; trial < 30; trial++) {
        aabb_draft *draft = aabb_draft_begin(set);
        put_ids(draft, &random, (size_t)_i);
        const aabb_version *twice[] = {aabb_draft_version(draft), aabb_draft_version(draft)};
        aabb_scope scope = {.versions = twice, .version_count = 1 + trial % 2};
        ck_assert(aabb_query_region(&scope, &(aabb_region){0}, (aabb_text){0}, SIZE_MAX, &hits) ==
                      AABB_OK &&
                  hits.count == scope.version_count * aabb_version_count(twice[0]));
        ck_assert(aabb_version_scan(twice[0], (aabb_text){0}, comes_next,
                                    &(expectation){&hits, scope.version_count, 0}));
        aabb_draft_drop(draft);
    }
    aabb_hits_free(&hits);
    aabb_set_free(set);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("order of ids", &tests);
    tcase_add_loop_test(tests, matches_come_in_the_order_of_a_scan, 0, MAX_SHARED_BYTES + 1);
    return suite;
}
