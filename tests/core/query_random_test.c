/* Every query, with every option, against brute force while the sets are edited. */
#include "tests/core/brute_force.h"
#include "tests/core/narrow.h"
#include "tests/core/trial.h"
#include "tests/support/suite.h"

enum {
    ID_COUNT = 500,
    ROUNDS = 24,
    EDITS_PER_ROUND = 120,
    QUERIES_PER_ROUND = 16,
};

static size_t try_region(trial *run, aabb_region region) {
    numbered_id storage;
    aabb_text after = {0};
    if (trial_one_in(run, 4)) {
        after = numbered_id_of(&storage, rng_below(&run->random, ID_COUNT));
    }
    return brute_force_region(&run->scope, &region, after, trial_limit(run));
}

static size_t try_point(trial *run) {
    return try_region(run, trial_point_region(run));
}

static size_t try_box(trial *run) {
    return try_region(run, trial_box_region(run));
}

static size_t try_sphere(trial *run) {
    return try_region(run, trial_sphere_region(run));
}

static size_t try_planes(trial *run) {
    return try_region(run, trial_planes_region(run));
}

static size_t try_segment(trial *run) {
    aabb_segment segment = trial_segment(run);
    return brute_force_segment(&run->scope, &segment, trial_limit(run));
}

static size_t try_nearest(trial *run) {
    aabb_sphere reach = trial_reach(run);
    return brute_force_nearest(&run->scope, reach.center, reach.radius, trial_limit(run));
}

static size_t try_furthest(trial *run) {
    aabb_vec point = trial_point(run);
    return brute_force_furthest(&run->scope, point, trial_limit(run));
}

static size_t (*const QUERIES[])(trial *) = {try_point,   try_box,     try_sphere,  try_planes,
                                             try_segment, try_nearest, try_furthest};

enum {
    QUERY_KINDS = sizeof QUERIES / sizeof *QUERIES
};

/* A scope of three is the draft, the version that it came from, and another set with the same ids,
 * so that hits tie on key and id alike. */
START_TEST(answers_are_those_of_brute_force) {
    trial run = {.place = &SCENES[_i], .random = {(uint64_t)_i}, .id_count = ID_COUNT};
    aabb_set *set = scene_set(run.place, &run.random, _i % 2 == 0 ? ID_COUNT : 0);
    aabb_set *other = scene_set(run.place, &run.random, ID_COUNT / 10);
    size_t hits[QUERY_KINDS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        aabb_draft *draft = aabb_draft_begin(set);
        const aabb_version *versions[] = {aabb_draft_version(draft), aabb_set_pin(set),
                                          aabb_set_pin(other)};
        for (int edit = 0; edit < EDITS_PER_ROUND; edit++) {
            ck_assert_int_eq(scene_edit(run.place, &run.random, draft, ID_COUNT), AABB_OK);
        }
        for (int query = 0; query < QUERIES_PER_ROUND * QUERY_KINDS; query++) {
            trial_choose_scope(&run, versions);
            hits[query % QUERY_KINDS] += QUERIES[query % QUERY_KINDS](&run);
        }
        brute_force_bounds(versions[0]);
        brute_force_bounds(versions[1]);
        aabb_version_unpin(versions[1]);
        aabb_version_unpin(versions[2]);
        aabb_draft_commit(draft);
    }
    for (int kind = 0; kind < QUERY_KINDS; kind++) {
        ck_assert_uint_gt(hits[kind], 50);
    }
    aabb_set_free(set);
    aabb_set_free(other);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("random queries", &tests);
    tcase_add_loop_test(tests, answers_are_those_of_brute_force, 0, SCENE_COUNT);
    tests = suite_add_narrow_case(suite);
    tcase_add_loop_test(tests, answers_are_those_of_brute_force, 0, SCENE_COUNT);
    return suite;
}
