/* A scope's filter, in the queries that brute_force.c does not know. What it refuses must be as
 * absent as what the scope excludes. */
#include "tests/core/scene.h"
#include "tests/core/trial.h"
#include "tests/support/suite.h"

#include <aabb/changes.h>
#include <aabb/rows.h>

enum {
    ID_COUNT = 600,
    MOVERS = 3 * AABB_ROWS_PER_CALL,
};

static trial run;
static aabb_set *set;
static aabb_draft *draft;
static const aabb_version *versions[3]; /* a pinned one, and then its draft twice */
static aabb_text refused[ID_COUNT];
static aabb_scope unfiltered, filtered, excluding;

static bool ends_above(const void *digit, const aabb_entry *entry) {
    aabb_text id = aabb_entry_id(entry);
    return id.bytes[id.length - 1] > *(const char *)digit;
}

static bool list_if_refused(void *context, const aabb_entry *entry) {
    (void)context;
    if (!ends_above(filtered.filter_context, entry)) {
        refused[excluding.exclude_count++] = aabb_entry_id(entry);
    }
    return true;
}

static void set_up(int scene_number, unsigned edits) {
    run = (trial){.place = &SCENES[scene_number], .random = {edits}, .id_count = ID_COUNT};
    set = scene_set(run.place, &run.random, ID_COUNT);
    versions[0] = aabb_set_pin(set);
    draft = aabb_draft_begin(set);
    versions[1] = versions[2] = aabb_draft_version(draft);
    for (; edits > 0; edits--) {
        ck_assert_int_eq(scene_edit(run.place, &run.random, draft, ID_COUNT), AABB_OK);
    }
    trial_choose_scope(&run, versions);
    unfiltered = filtered = excluding = (aabb_scope){.versions = versions, .version_count = 2};
    filtered.filter = ends_above;
    filtered.filter_context = "4";
    excluding.exclude = refused;
    aabb_version_scan(versions[0], (aabb_text){0}, list_if_refused, NULL);
}

static void tear_down(void) {
    aabb_draft_drop(draft);
    aabb_version_unpin(versions[0]);
    aabb_set_free(set);
}

static bool have_same_entries(const aabb_hits *a, const aabb_hits *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = a->hit[i].entry == b->hit[i].entry;
    }
    return same;
}

static bool count_hit(void *count, const aabb_hit *hit) {
    (void)hit;
    ++*(size_t *)count;
    return true;
}

START_TEST(a_sweep_passes_through_what_is_refused) {
    set_up(_i, 0);
    aabb_hits got = {0};
    aabb_hits right = {0};
    size_t left_out = 0;
    for (int i = 0; i < MOVERS; i++) {
        aabb_mover mover = trial_mover(&run);
        size_t visited = 0;
        ck_assert(aabb_query_sweep(&filtered, &mover, SIZE_MAX, &got) == AABB_OK &&
                  aabb_visit_sweep(&filtered, &mover, count_hit, &visited) == AABB_OK &&
                  aabb_query_sweep(&excluding, &mover, SIZE_MAX, &right) == AABB_OK &&
                  have_same_entries(&got, &right) && visited == right.count &&
                  aabb_query_sweep(&unfiltered, &mover, SIZE_MAX, &right) == AABB_OK);
        left_out += right.count - got.count;
    }
    ck_assert_uint_gt(left_out, 0);
    aabb_hits_free(&got);
    aabb_hits_free(&right);
}
END_TEST

static bool end_alike(const aabb_slide *a, const aabb_slide *b) {
    return aabb_box_equals(a->box, b->box) && a->stop_count == b->stop_count &&
           (a->stop_count == 0 || a->stop[0].entry == b->stop[0].entry);
}

START_TEST(a_slide_passes_through_what_is_refused) {
    set_up(_i, 0);
    aabb_vec step = {{0, run.place->max_size / 2, 0}};
    aabb_mover movers[MOVERS];
    aabb_slide in_rows[MOVERS];
    for (int i = 0; i < MOVERS; i++) {
        movers[i] = trial_mover(&run);
    }
    aabb_rows rows = {MOVERS, .scope = &filtered};
    ck_assert_int_eq(
        aabb_query_slide_rows(&rows, movers, &(aabb_slide_options){.step = step}, in_rows),
        AABB_OK);
    size_t changed = 0;
    for (int i = 0; i < MOVERS; i++) {
        aabb_slide got;
        aabb_slide right;
        ck_assert(aabb_query_slide(&filtered, &movers[i], step, &got) == AABB_OK &&
                  aabb_query_slide(&excluding, &movers[i], step, &right) == AABB_OK &&
                  end_alike(&got, &right) && end_alike(&in_rows[i], &right) &&
                  aabb_query_slide(&unfiltered, &movers[i], step, &right) == AABB_OK);
        changed += !end_alike(&got, &right);
    }
    ck_assert_uint_gt(changed, 0);
}
END_TEST

static size_t count_changes(const aabb_changes *changes) {
    return changes->entered.count + changes->exited.count + changes->changed.count;
}

/* A few edits are tested one by one, and many, or a region that moves, make it compare answers. */
START_TEST(changes_leave_out_what_is_refused) {
    set_up(0, _i == 0 ? 40 : 1000);
    aabb_changes got = {0};
    aabb_changes right = {0};
    size_t left_out = 0;
    for (int i = 0; i < 60; i++) {
        aabb_region was = trial_sphere_region(&run);
        aabb_region is = i % 2 ? was : trial_box_region(&run);
        ck_assert(aabb_query_changes(&filtered, &was, &is, &got) == AABB_OK &&
                  aabb_query_changes(&excluding, &was, &is, &right) == AABB_OK);
        ck_assert(have_same_entries(&got.entered, &right.entered) &&
                  have_same_entries(&got.exited, &right.exited) &&
                  have_same_entries(&got.changed, &right.changed));
        ck_assert_int_eq(aabb_query_changes(&unfiltered, &was, &is, &right), AABB_OK);
        left_out += i % 2 * (count_changes(&right) - count_changes(&got));
    }
    ck_assert_uint_gt(left_out, 0);
    aabb_changes_free(&got);
    aabb_changes_free(&right);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("filter", &tests);
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, a_sweep_passes_through_what_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_slide_passes_through_what_is_refused, 0, 2);
    tcase_add_loop_test(tests, changes_leave_out_what_is_refused, 0, 2);
    return suite;
}
