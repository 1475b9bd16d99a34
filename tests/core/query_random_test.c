/* Every query, with every option, against brute force while the sets are edited. */
#include "core/query/segment_batch.h"
#include "tests/core/brute_force.h"
#include "tests/core/narrow.h"
#include "tests/core/scene.h"
#include "tests/support/suite.h"

#include <stdlib.h>

enum {
    ID_COUNT = 500,
    ROUNDS = 24,
    EDITS_PER_ROUND = 120,
    QUERIES_PER_ROUND = 16,
    MAX_EXCLUDED = 6,
    MAX_PLANES = 5,
    MAX_BATCH = 20,
};

typedef struct trial {
    const scene *place;
    rng random;
    aabb_scope scope;
    numbered_id excluded_ids[MAX_EXCLUDED];
    aabb_text excluded[MAX_EXCLUDED];
} trial;

static bool one_in(trial *run, uint32_t count) {
    return rng_below(&run->random, count) == 0;
}

static int compare_texts(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

static void choose_scope(trial *run, const aabb_version *const versions[3]) {
    size_t excluded = one_in(run, 3) ? MAX_EXCLUDED : 0;
    for (size_t i = 0; i < excluded; i++) {
        run->excluded[i] = numbered_id_of(&run->excluded_ids[i], rng_below(&run->random, ID_COUNT));
    }
    qsort(run->excluded, excluded, sizeof *run->excluded, compare_texts);
    run->scope =
        (aabb_scope){.versions = versions, .exclude = run->excluded, .exclude_count = excluded};
    run->scope.version_count = one_in(run, 4) ? 3 : 1;
    run->scope.masked = one_in(run, 3);
    run->scope.mask = one_in(run, 5) ? 1U << 31 : rng_below(&run->random, 8);
}

static size_t any_limit(trial *run) {
    static const size_t limits[] = {0, 1, 1, 1, 2, 10, 32, 33, 100, SIZE_MAX};
    return limits[rng_below(&run->random, sizeof limits / sizeof *limits)];
}

/* Often one that is in the set, so that faces coincide whatever the scene. */
static aabb_box any_box(trial *run, double scale) {
    numbered_id storage;
    aabb_text id = numbered_id_of(&storage, rng_below(&run->random, 2 * ID_COUNT));
    const aabb_entry *entry = aabb_version_find(run->scope.versions[0], id);
    return entry ? aabb_entry_box(entry) : scene_box(run->place, &run->random, scale);
}

/* Often a box's corner, or a hair from it. */
static aabb_vec any_point(trial *run) {
    aabb_box box = any_box(run, 1);
    aabb_vec point = aabb_box_corner(box, (aabb_corner)rng_below(&run->random, 8));
    if (one_in(run, 4)) {
        point.y = nextafter(point.y, one_in(run, 2) ? AABB_COORDINATE_MAX : -AABB_COORDINATE_MAX);
    }
    return point;
}

/* Exactly the distance to some box's nearest or furthest point. */
static double any_distance(trial *run, aabb_vec from) {
    aabb_box box = any_box(run, 1);
    return one_in(run, 2) ? aabb_box_distance(box, from) : aabb_box_furthest_distance(box, from);
}

static aabb_plane any_plane(trial *run) {
    aabb_plane plane;
    for (int axis = 0; axis < 3; axis++) {
        double slope = rng_between(&run->random, -2, 2);
        plane.normal.axis[axis] = one_in(run, 2) ? round(slope) : slope;
    }
    aabb_vec on = any_point(run);
    plane.offset = plane.normal.x * on.x + plane.normal.y * on.y + plane.normal.z * on.z;
    return plane;
}

static size_t try_region(trial *run, const aabb_region *region) {
    numbered_id storage;
    aabb_text after = {0};
    if (one_in(run, 4)) {
        after = numbered_id_of(&storage, rng_below(&run->random, ID_COUNT));
    }
    return brute_force_region(&run->scope, region, after, any_limit(run));
}

static size_t try_point(trial *run) {
    aabb_vec point = any_point(run);
    return try_region(run, &(aabb_region){.relation = AABB_CONTAINING, .box = {point, point}});
}

static size_t try_box(trial *run) {
    aabb_region region = {.relation = (aabb_relation)rng_below(&run->random, 4)};
    region.box = any_box(run, region.relation == AABB_CONTAINING ? 0.2 : 4);
    return try_region(run, &region);
}

static size_t try_sphere(trial *run) {
    aabb_region region = {.shape = AABB_SHAPE_SPHERE, .sphere.center = any_point(run)};
    region.relation = one_in(run, 2) ? AABB_WITHIN : AABB_INTERSECTING;
    region.sphere.radius = one_in(run, 8) ? 0 : any_distance(run, region.sphere.center);
    return try_region(run, &region);
}

static size_t try_planes(trial *run) {
    aabb_plane planes[MAX_PLANES];
    aabb_region region = {.shape = AABB_SHAPE_PLANES, .planes = planes};
    region.relation = one_in(run, 2) ? AABB_WITHIN : AABB_INTERSECTING;
    region.plane_count = rng_below(&run->random, MAX_PLANES + 1);
    for (size_t i = 0; i < region.plane_count; i++) {
        planes[i] = any_plane(run);
    }
    return try_region(run, &region);
}

static aabb_segment any_segment(trial *run) {
    aabb_segment segment = {.from = any_point(run)};
    segment.to = any_point(run);
    segment.skip_inside = one_in(run, 3);
    segment.skip_touching = one_in(run, 3);
    for (int axis = 0; axis < 3; axis++) {
        if (one_in(run, 4)) {
            segment.to.axis[axis] = segment.from.axis[axis];
        } else if (one_in(run, 8)) {
            segment.to.axis[axis] = nextafter(segment.from.axis[axis], 1);
        }
    }
    return segment;
}

static size_t try_segment(trial *run) {
    aabb_segment segment = any_segment(run);
    return brute_force_segment(&run->scope, &segment, any_limit(run));
}

/* Against single queries, which try_segment holds to brute force. */
static size_t try_segment_batch(trial *run) {
    aabb_segment_query queries[MAX_BATCH];
    size_t count = rng_below(&run->random, MAX_BATCH + 1);
    for (size_t i = 0; i < count; i++) {
        queries[i] =
            (aabb_segment_query){.version = run->scope.versions[rng_below(&run->random, 3)],
                                 .scope = run->scope,
                                 .segment = any_segment(run)};
        queries[i].scope.masked &= one_in(run, 2);
    }
    ck_assert_int_eq(aabb_query_segment_batch(queries, count, NULL), AABB_OK);
    size_t hit_count = 0;
    aabb_hits alone = {0};
    for (aabb_segment_query *query = queries; query < queries + count; query++) {
        query->scope.versions = &query->version;
        query->scope.version_count = 1;
        ck_assert(aabb_query_segment(&query->scope, &query->segment, 1, &alone) == AABB_OK);
        ck_assert(alone.count > 0
                      ? query->hit.entry == alone.hit->entry && query->hit.key == alone.hit->key
                      : !query->hit.entry);
        hit_count += alone.count;
    }
    aabb_hits_free(&alone);
    return hit_count;
}

static size_t try_nearest(trial *run) {
    aabb_vec point = one_in(run, 8) ? aabb_vec_of(1e15, -3, 0) : any_point(run);
    double max_distance = one_in(run, 2) ? INFINITY : any_distance(run, point);
    return brute_force_nearest(&run->scope, point, max_distance, any_limit(run));
}

static size_t try_furthest(trial *run) {
    aabb_vec point = any_point(run);
    return brute_force_furthest(&run->scope, point, any_limit(run));
}

static size_t (*const QUERIES[])(trial *) = {try_point,   try_box,     try_sphere,
                                             try_planes,  try_segment, try_segment_batch,
                                             try_nearest, try_furthest};

enum {
    QUERY_KINDS = sizeof QUERIES / sizeof *QUERIES
};

/* A scope of three is the draft, the version that it came from, and another set with the same ids,
 * so that hits tie on key and id alike. */
START_TEST(answers_are_those_of_brute_force) {
    trial run = {.place = &SCENES[_i], .random = {(uint64_t)_i}};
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
            choose_scope(&run, versions);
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
