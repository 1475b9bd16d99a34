/* Queries with known answers, and each way in which a query can fail. */
#include "core/memory/memory.h"
#include "tests/core/narrow.h"
#include "tests/core/scene.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/query.h>

static const aabb_box UNIT = {{{0, 0, 0}}, {{1, 1, 1}}};
static const aabb_region EVERYWHERE = {.shape = AABB_SHAPE_PLANES};
static const aabb_text FROM_THE_START = {0};

/* Each test queries an open draft. */
static aabb_set *set;
static aabb_draft *draft;
static const aabb_version *version;
static aabb_scope scope;
static aabb_hits hits;

static void open_draft(void) {
    set = aabb_set_new(1);
    draft = aabb_draft_begin(set);
    version = aabb_draft_version(draft);
    scope = (aabb_scope){.versions = &version, .version_count = 1};
}

static void drop_draft(void) {
    aabb_hits_free(&hits);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}

static void put(const char *id, aabb_box box) {
    aabb_item item = {.id = aabb_text_of(id), .box = box, .layers = 1};
    ck_assert_int_eq(aabb_draft_put(draft, &item), AABB_OK);
}

/* The unit box, stretched along x. */
static aabb_box span(double min_x, double max_x) {
    return aabb_box_of(aabb_vec_of(min_x, 0, 0), aabb_vec_of(max_x, 1, 1));
}

static void put_copies(uint32_t count) {
    for (uint32_t number = 0; number < count; number++) {
        numbered_put(draft, number, UNIT);
    }
}

static void expect_hit(size_t index, const char *id, double key) {
    ck_assert_uint_gt(hits.count, index);
    ck_assert(aabb_text_equals(aabb_entry_id(hits.hit[index].entry), aabb_text_of(id)));
    ck_assert_double_eq(hits.hit[index].key, key);
}

static size_t cast(aabb_segment segment) {
    ck_assert_int_eq(aabb_query_segment(&scope, &segment, 10, &hits), AABB_OK);
    return hits.count;
}

static size_t count_containing(aabb_vec point) {
    aabb_region region = {.relation = AABB_CONTAINING, .box = {point, point}};
    ck_assert_int_eq(aabb_query_region(&scope, &region, FROM_THE_START, 10, &hits), AABB_OK);
    return hits.count;
}

START_TEST(a_segment_in_the_plane_of_a_face_hits) {
    static const double heights[] = {0, 1, -0.0};
    put("unit", UNIT);
    cast((aabb_segment){.from = {{-1, heights[_i], 0.5}}, .to = {{3, heights[_i], 0.5}}});
    expect_hit(0, "unit", 0.25);
}
END_TEST

START_TEST(a_segment_from_the_plane_of_a_distant_face_misses) {
    put("far", span(10, 11));
    ck_assert_uint_eq(cast((aabb_segment){.from = {{0, 1, 0.5}}, .to = {{0, 5, 0.5}}}), 0);
}
END_TEST

START_TEST(a_box_is_found_as_soon_as_it_is_put) {
    aabb_segment segment = {.from = {{0, 0.5, 0.5}}, .to = {{10, 0.5, 0.5}}};
    ck_assert_uint_eq(cast(segment), 0);
    put("wall", span(4, 6));
    cast(segment);
    expect_hit(0, "wall", 0.4);
}
END_TEST

START_TEST(a_segment_skips_only_what_it_is_told_to) {
    put("around", span(-1, 1));
    put("behind", span(-1, 0));
    put("sheet", span(2, 2));
    put("target", span(4, 5));
    aabb_segment sight = {.from = {{0, 0.5, 0.5}}, .to = {{4, 0.5, 0.5}}};
    ck_assert_uint_eq(cast(sight), 4);
    sight.skip_touching = true;
    ck_assert_uint_eq(cast(sight), 2);
    expect_hit(0, "around", 0);
    sight.skip_inside = true;
    ck_assert_uint_eq(cast(sight), 1);
    expect_hit(0, "sheet", 0.5);
}
END_TEST

START_TEST(doubles_decide_where_floats_cannot) {
    aabb_box thin = span(16777216.25, 16777216.75);
    put("thin", thin);
    ck_assert_uint_eq(count_containing(aabb_vec_of(16777216.5, 0.5, 0.5)), 1);
    aabb_vec outside = {{16777216, 0.5, 0.5}};
    ck_assert_uint_eq(count_containing(outside), 0);
    ck_assert_int_eq(aabb_query_nearest(&scope, outside, INFINITY, 1, &hits), AABB_OK);
    expect_hit(0, "thin", 0.25);
    ck_assert(aabb_box_equals(aabb_version_bounds(version), thin));
    ck_assert_int_eq(aabb_draft_delete(draft, aabb_text_of("thin")), AABB_OK);
    ck_assert_uint_eq(count_containing(aabb_vec_of(16777216.5, 0.5, 0.5)), 0);
    ck_assert(aabb_box_is_empty(aabb_version_bounds(version)));
}
END_TEST

START_TEST(a_zero_in_the_bounds_has_no_sign) {
    put("negative", span(-0.0, 1));
    put("positive", span(0, 1));
    ck_assert(!signbit(aabb_version_bounds(version).min.x));
}
END_TEST

START_TEST(pages_cover_every_match_once) {
    put_copies(250);
    aabb_text after = FROM_THE_START;
    size_t seen = 0;
    do {
        ck_assert_int_eq(aabb_query_region(&scope, &EVERYWHERE, after, 50, &hits), AABB_OK);
        ck_assert_uint_eq(hits.count, 50);
        for (size_t i = 0; i < hits.count; i++, seen++) {
            ck_assert_int_gt(aabb_text_compare(aabb_entry_id(hits.hit[i].entry), after), 0);
            after = aabb_entry_id(hits.hit[i].entry);
        }
    } while (hits.truncated);
    ck_assert_uint_eq(seen, 250);
    ck_assert_uint_lt(hits.capacity, 100);
}
END_TEST

static bool stop_at_the_third(void *context, const aabb_hit *hit) {
    (void)hit;
    int *visits = context;
    return ++*visits < 3;
}

START_TEST(a_visitor_ends_the_walk_of_all_versions) {
    put_copies(100);
    scope = (aabb_scope){.versions = (const aabb_version *[]){version, version}};
    scope.version_count = 2;
    int visits = 0;
    ck_assert_int_eq(aabb_visit_region(&scope, &EVERYWHERE, stop_at_the_third, &visits), AABB_OK);
    ck_assert_int_eq(visits, 3);
    visits = 0;
    aabb_segment diagonal = {.from = UNIT.min, .to = UNIT.max};
    ck_assert_int_eq(aabb_visit_segment(&scope, &diagonal, stop_at_the_third, &visits), AABB_OK);
    ck_assert_int_eq(visits, 3);
}
END_TEST

static void expect_refused(aabb_region region) {
    ck_assert_int_eq(aabb_query_region(&scope, &region, FROM_THE_START, 1, &hits), AABB_INVALID);
}

START_TEST(wild_coordinates_are_refused) {
    static const double values[] = {NAN, INFINITY, 1e200, -1.0000001e15};
    aabb_vec wild = {{0, 0, values[_i]}};
    put("unit", UNIT);
    expect_refused((aabb_region){.box = {wild, UNIT.max}});
    expect_refused((aabb_region){.box = {UNIT.min, wild}});
    expect_refused((aabb_region){.shape = AABB_SHAPE_SPHERE, .sphere = {wild, 1}});
    aabb_plane plane = {wild, 0};
    expect_refused((aabb_region){.shape = AABB_SHAPE_PLANES, .planes = &plane, .plane_count = 1});
    ck_assert_int_eq(aabb_query_segment(&scope, &(aabb_segment){.to = wild}, 1, &hits),
                     AABB_INVALID);
    ck_assert_int_eq(
        aabb_visit_segment(&scope, &(aabb_segment){.from = wild}, stop_at_the_third, NULL),
        AABB_INVALID);
    ck_assert_int_eq(aabb_query_nearest(&scope, wild, 1, 1, &hits), AABB_INVALID);
    ck_assert_int_eq(aabb_query_furthest(&scope, wild, 1, &hits), AABB_INVALID);
}
END_TEST

START_TEST(senseless_shapes_are_refused) {
    expect_refused((aabb_region){.box = span(1, 0)});
    expect_refused((aabb_region){.shape = AABB_SHAPE_SPHERE, .sphere.radius = -1});
    expect_refused((aabb_region){.shape = AABB_SHAPE_SPHERE, .relation = AABB_CONTAINING});
    expect_refused((aabb_region){.shape = AABB_SHAPE_PLANES, .relation = AABB_OVERLAPPING});
    aabb_plane plane = {UNIT.max, NAN};
    expect_refused((aabb_region){.shape = AABB_SHAPE_PLANES, .planes = &plane, .plane_count = 1});
    ck_assert_int_eq(aabb_query_nearest(&scope, UNIT.min, -1, 1, &hits), AABB_INVALID);
    ck_assert_int_eq(aabb_query_nearest(&scope, UNIT.min, NAN, 1, &hits), AABB_INVALID);
}
END_TEST

enum {
    QUERY_KINDS = 4
};

/* One that finds every copy of the unit box. */
static aabb_status run_query(int kind, size_t limit) {
    switch (kind) {
    case 0:
        return aabb_query_region(&scope, &EVERYWHERE, FROM_THE_START, limit, &hits);
    case 1:
        return aabb_query_segment(&scope, &(aabb_segment){.to = UNIT.max}, limit, &hits);
    case 2:
        return aabb_query_nearest(&scope, UNIT.min, INFINITY, limit, &hits);
    default:
        return aabb_query_furthest(&scope, UNIT.min, limit, &hits);
    }
}

START_TEST(a_list_that_cannot_grow_is_an_error) {
    put_copies(200);
    size_t used = aabb_memory_used();
    long spare = 0;
    for (;; spare++) {
        memory_fail_after(spare);
        aabb_status status = run_query(_i, 1000);
        if (!memory_restore()) {
            ck_assert_int_eq(status, AABB_OK);
            break;
        }
        ck_assert_int_eq(status, AABB_NO_MEMORY);
        aabb_hits_free(&hits);
        ck_assert_uint_eq(aabb_memory_used(), used);
    }
    ck_assert_int_gt(spare, 1);
    memory_fail_after(0);
    ck_assert_int_eq(run_query(_i, 1000), AABB_OK);
    ck_assert_msg(!memory_restore(), "a list that is reused needs no memory");
    ck_assert_uint_eq(hits.count, 200);
}
END_TEST

static bool count_down(void *context) {
    int *asks_left = context;
    return --*asks_left > 0;
}

START_TEST(a_query_stops_whenever_it_is_told_to) {
    put_copies(3000);
    for (int asks = 1;; asks++) {
        int asks_left = asks;
        aabb_work work = {.keep_going = count_down, .context = &asks_left};
        scope.work = &work;
        aabb_status status = run_query(_i, 1000);
        ck_assert_int_ge(asks_left, 0);
        ck_assert_int_eq(status, asks_left == 0 ? AABB_INTERRUPTED : AABB_OK);
        ck_assert_uint_le(work.steps, (uint64_t)asks * 1500);
        if (status == AABB_OK) {
            ck_assert_int_gt(asks, 4);
            break;
        }
    }
    scope.work = NULL;
}
END_TEST

START_TEST(a_mask_prunes_whole_subtrees) {
    put_copies(3000);
    aabb_item rare = {.id = aabb_text_of("rare"), .box = UNIT, .layers = 2};
    ck_assert_int_eq(aabb_draft_put(draft, &rare), AABB_OK);
    aabb_work work = {0};
    scope = (aabb_scope){&version, 1, .masked = true, .mask = 2, .work = &work};
    ck_assert_int_eq(run_query(_i, 10), AABB_OK);
    ck_assert_uint_eq(hits.count, 1);
    ck_assert_uint_lt(work.steps, 20);
    scope.work = NULL;
}
END_TEST

static void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_draft, drop_draft);
    tcase_add_loop_test(tests, a_segment_in_the_plane_of_a_face_hits, 0, 3);
    tcase_add_test(tests, a_segment_from_the_plane_of_a_distant_face_misses);
    tcase_add_test(tests, a_box_is_found_as_soon_as_it_is_put);
    tcase_add_test(tests, a_segment_skips_only_what_it_is_told_to);
    tcase_add_test(tests, doubles_decide_where_floats_cannot);
    tcase_add_test(tests, a_zero_in_the_bounds_has_no_sign);
    tcase_add_test(tests, pages_cover_every_match_once);
    tcase_add_test(tests, a_visitor_ends_the_walk_of_all_versions);
    tcase_add_loop_test(tests, wild_coordinates_are_refused, 0, 4);
    tcase_add_test(tests, senseless_shapes_are_refused);
    tcase_add_loop_test(tests, a_list_that_cannot_grow_is_an_error, 0, QUERY_KINDS);
    tcase_add_loop_test(tests, a_query_stops_whenever_it_is_told_to, 0, QUERY_KINDS);
    tcase_add_loop_test(tests, a_mask_prunes_whole_subtrees, 0, QUERY_KINDS);
}

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("queries", &tests);
    add_tests(tests);
    add_tests(suite_add_narrow_case(suite));
    return suite;
}
