/* Queries between two versions, against the same queries on a set that holds the boxes outright. */
#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "tests/core/narrow.h"
#include "tests/core/trial.h"
#include "tests/support/failing_memory.h"

#include <aabb/changes.h>
#include <aabb/interpolation.h>
#include <aabb/rows.h>

enum {
    BOXES = 400,
    ROWS = 24,
    ROUNDS = 6,
};

static trial dice;
static aabb_set *set, *other;
static const aabb_version *earlier, *later, *others;
static const aabb_motion *motion;

static void edit(aabb_draft *draft, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        ck_assert_int_eq(scene_edit(dice.place, &dice.random, draft, BOXES), AABB_OK);
    }
}

static const aabb_version *commit_edits(uint32_t count) {
    aabb_draft *draft = aabb_draft_begin(set);
    edit(draft, count);
    aabb_draft_commit(draft);
    return aabb_set_pin(set);
}

static void set_up(int scene_number) {
    dice = (trial){&SCENES[scene_number], {7 + (uint64_t)scene_number}, .id_count = BOXES};
    set = scene_set(dice.place, &dice.random, BOXES);
    other = scene_set(dice.place, &dice.random, BOXES / 8);
    others = aabb_set_pin(other);
    earlier = aabb_set_pin(set);
    later = commit_edits(BOXES);
    motion = NULL;
}

static void tear_down(void) {
    aabb_motion_unpin(motion);
    aabb_version_unpin(earlier);
    aabb_version_unpin(later);
    aabb_version_unpin(others);
    aabb_set_free(set);
    aabb_set_free(other);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

/* The plain version */

typedef struct drawing {
    const aabb_interpolation *how;
    aabb_draft *draft;
} drawing;

static double distance_of_centers(aabb_box a, aabb_box b) {
    aabb_vec p = aabb_box_center(a);
    aabb_vec q = aabb_box_center(b);
    return sqrt((q.x - p.x) * (q.x - p.x) + (q.y - p.y) * (q.y - p.y) + (q.z - p.z) * (q.z - p.z));
}

static bool draw_box(void *context, const aabb_entry *entry) {
    const drawing *self = context;
    aabb_item item = aabb_entry_item(entry);
    const aabb_entry *next = aabb_version_find(later, item.id);
    const aabb_box a = item.box;
    const aabb_box b = next ? aabb_entry_box(next) : a;
    const bool stays = self->how->limits_jumps && distance_of_centers(a, b) > self->how->max_jump;
    const double f = stays ? 0 : self->how->fraction;
    for (int i = 0; i < 3; i++) {
        item.box.min.axis[i] = a.min.axis[i] + f * (b.min.axis[i] - a.min.axis[i]);
        item.box.max.axis[i] =
            fmax(item.box.min.axis[i], a.max.axis[i] + f * (b.max.axis[i] - a.max.axis[i]));
    }
    return aabb_box_equals(aabb_interpolated_box(self->how, entry), item.box) &&
           aabb_draft_put(self->draft, &item) == AABB_OK;
}

static aabb_set *drawn_set(const aabb_interpolation *how) {
    aabb_set *drawn = aabb_set_new(1);
    drawing self = {how, aabb_draft_begin(drawn)};
    ck_assert(aabb_version_scan(earlier, (aabb_text){0}, draw_box, &self));
    aabb_draft_commit(self.draft);
    return drawn;
}

/* Questions */

typedef enum kind {
    REGION,
    SEGMENT,
    SWEEP,
    NEAREST,
    FURTHEST,
    KIND_COUNT
} kind;

typedef struct questions {
    aabb_scope scope[ROWS];
    aabb_region region[ROWS];
    aabb_segment segment[ROWS];
    aabb_mover mover[ROWS];
    aabb_sphere reach[ROWS];
    aabb_vec point[ROWS];
} questions;

static void choose_questions(questions *asked, const aabb_version *const versions[3]) {
    static aabb_region (*const shapes[])(trial *) = {trial_point_region, trial_box_region,
                                                     trial_sphere_region, trial_planes_region};
    static trial trials[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        trial *run = &trials[row];
        *run = dice;
        run->random.state = rng_next(&dice.random);
        trial_choose_scope(run, versions);
        asked->scope[row] = run->scope;
        asked->region[row] = shapes[row * 4 / ROWS](run);
        asked->segment[row] = trial_segment(run);
        asked->mover[row] = trial_mover(run);
        asked->reach[row] = trial_reach(run);
        asked->point[row] = trial_point(run);
    }
}

/* Fewer than four rows are answered by the lone query. */
static aabb_status ask(const questions *asked, kind which, size_t first, size_t count, size_t limit,
                       aabb_hits *hits) {
    const aabb_rows rows = {count, .scopes = &asked->scope[first]};
    switch (which) {
    case REGION:
        return aabb_query_region_rows(&rows, &asked->region[first], limit, hits);
    case SEGMENT:
        return aabb_query_segment_rows(&rows, &asked->segment[first], limit, hits);
    case SWEEP:
        return aabb_query_sweep_rows(&rows, &asked->mover[first], limit, hits);
    case NEAREST:
        return aabb_query_nearest_rows(&rows, &asked->reach[first], limit, hits);
    default:
        return aabb_query_furthest_rows(&rows, &asked->point[first], limit, hits);
    }
}

static bool are_same(const aabb_hits *a, const aabb_hits *b) {
    bool same = a->count == b->count && a->truncated == b->truncated;
    for (size_t i = 0; same && i < a->count; i++) {
        same = a->hit[i].key == b->hit[i].key && a->hit[i].source == b->hit[i].source &&
               aabb_text_equals(aabb_entry_id(a->hit[i].entry), aabb_entry_id(b->hit[i].entry));
    }
    return same;
}

static size_t compare(const questions *plain, const questions *between, kind which) {
    const size_t limit = trial_limit(&dice);
    aabb_hits together[ROWS] = {0};
    aabb_hits expected = {0};
    aabb_hits alone = {0};
    size_t hit_count = 0;
    ck_assert_int_eq(ask(between, which, 0, ROWS, limit, together), AABB_OK);
    for (size_t row = 0; row < ROWS; row++) {
        if (ask(plain, which, row, 1, limit, &expected) != AABB_OK ||
            ask(between, which, row, 1, limit, &alone) != AABB_OK || !are_same(&expected, &alone) ||
            !are_same(&expected, &together[row])) {
            ck_abort_msg("row %zu of kind %d differs", row, (int)which);
        }
        hit_count += expected.count;
        aabb_hits_free(&together[row]);
    }
    aabb_hits_free(&expected);
    aabb_hits_free(&alone);
    return hit_count;
}

/* The questions are chosen to tie with the drawn boxes. The set is first or last in the scope. */
static size_t compare_all(const aabb_interpolation *how, size_t place) {
    aabb_set *drawn = drawn_set(how);
    const aabb_version *drawn_version = aabb_set_pin(drawn);
    const aabb_version *plain_versions[] = {others, others, others};
    const aabb_version *versions[] = {others, others, others};
    plain_versions[place] = drawn_version;
    versions[place] = earlier;
    questions plain;
    choose_questions(&plain, plain_versions);
    questions between = plain;
    for (size_t row = 0; row < ROWS; row++) {
        const aabb_entry *self = plain.mover[row].self;
        between.scope[row].versions = versions;
        between.scope[row].interpolation = how;
        between.mover[row].self = self ? aabb_version_find(versions[0], aabb_entry_id(self)) : NULL;
    }
    size_t hit_count = 0;
    for (int which = 0; which < KIND_COUNT; which++) {
        hit_count += compare(&plain, &between, (kind)which);
    }
    aabb_version_unpin(drawn_version);
    aabb_set_free(drawn);
    return hit_count;
}

START_TEST(every_query_answers_as_the_drawn_set_would) {
    static const double fractions[ROUNDS] = {0.5, 0.25, 0, 0.1, 0.75, 0.999};
    set_up(_i);
    ck_assert_int_eq(aabb_motion_pin(earlier, later, NULL, &motion), AABB_OK);
    size_t hit_count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const aabb_interpolation how = {motion, fractions[round], round % 3 == 1,
                                        dice.place->max_size};
        hit_count += compare_all(&how, round == 4 ? 2 : 0);
    }
    ck_assert_uint_gt(hit_count, (size_t)ROUNDS * ROWS);
    tear_down();
}
END_TEST

/* Corner cases */

static aabb_box box_between(aabb_box from, aabb_box to, aabb_interpolation how) {
    set = aabb_set_new(1);
    const aabb_version **versions[] = {&earlier, &later};
    for (int i = 0; i < 2; i++) {
        aabb_draft *draft = aabb_draft_begin(set);
        numbered_put(draft, 0, i == 0 ? from : to);
        aabb_draft_commit(draft);
        *versions[i] = aabb_set_pin(set);
    }
    ck_assert_int_eq(aabb_motion_pin(earlier, later, NULL, &motion), AABB_OK);
    how.motion = motion;
    const aabb_entry *entry = aabb_version_find(earlier, numbered_id_of(&(numbered_id){0}, 0));
    const aabb_box box = aabb_interpolated_box(&how, entry);
    aabb_hits hits = {0};
    const aabb_scope scope = {&earlier, 1, .interpolation = &how};
    const aabb_region around = {AABB_CONTAINING, .box = box};
    ck_assert_int_eq(aabb_query_region(&scope, &around, (aabb_text){0}, 9, &hits), AABB_OK);
    ck_assert_uint_eq(hits.count, 1);
    aabb_hits_free(&hits);
    other = NULL;
    others = NULL;
    tear_down();
    return box;
}

static aabb_box on_x(double min, double max) {
    return (aabb_box){aabb_vec_of(min, 0, 0), aabb_vec_of(max, 1, 1)};
}

START_TEST(a_jump_of_exactly_the_limit_is_drawn) {
    aabb_interpolation how = {.fraction = 0.25, .limits_jumps = true, .max_jump = 8};
    ck_assert(aabb_box_equals(box_between(on_x(0, 1), on_x(8, 9), how), on_x(2, 3)));
    how.max_jump = nextafter(8, 0);
    ck_assert(aabb_box_equals(box_between(on_x(0, 1), on_x(8, 9), how), on_x(0, 1)));
}
END_TEST

/* From 1e14 the difference is rounded to 1/64, so min comes out at 2/64, above max at 3/128. */
START_TEST(a_box_that_rounding_takes_past_its_later_place_is_found_and_whole) {
    const aabb_box box =
        box_between(on_x(-1e14, 0), on_x(0x1.8p-6, 0x1.8p-6), (aabb_interpolation){.fraction = 1});
    ck_assert(aabb_box_equals(box, on_x(0x1p-5, 0x1p-5)));
}
END_TEST

/* The motion's life */

START_TEST(a_motion_is_made_once_and_counts_as_history) {
    set_up(0);
    const size_t bytes = aabb_set_bytes(set);
    const size_t history_bytes = aabb_set_history_bytes(set);
    const size_t used_bytes = aabb_memory_used();
    ck_assert_int_eq(aabb_motion_pin(earlier, later, NULL, &motion), AABB_OK);
    aabb_motion_unpin(motion);
    const size_t motion_bytes = aabb_memory_used() - used_bytes;
    ck_assert_uint_gt(motion_bytes, 0);
    ck_assert_uint_eq(aabb_set_bytes(set), bytes + motion_bytes);
    ck_assert_uint_eq(aabb_set_history_bytes(set), history_bytes + motion_bytes);

    aabb_work work = {0};
    ck_assert_int_eq(aabb_motion_pin(earlier, later, &work, &motion), AABB_OK);
    ck_assert_uint_eq(work.steps, 0);
    aabb_motion_unpin(motion);
    aabb_version_unpin(earlier);
    motion = NULL;
    earlier = NULL;
    aabb_set_collect(set);
    ck_assert_uint_eq(aabb_set_history_bytes(set), 0);
    tear_down();
}
END_TEST

static void expect_motion_to(const aabb_version *version) {
    const aabb_version *pinned = later;
    const aabb_motion *fresh;
    ck_assert_int_eq(aabb_motion_pin(earlier, version, NULL, &fresh), AABB_OK);
    later = version;
    aabb_set_free(drawn_set(&(aabb_interpolation){fresh, .fraction = 0.5}));
    later = pinned;
    aabb_motion_unpin(fresh);
}

START_TEST(a_kept_motion_serves_no_draft_nor_a_revision_that_was_given_out_again) {
    set_up(0);
    ck_assert_int_eq(aabb_motion_pin(earlier, later, NULL, &motion), AABB_OK);
    for (int attempt = 0; attempt < 2; attempt++) {
        aabb_draft *draft = aabb_draft_begin(set);
        for (int step = 0; step < 2; step++) {
            edit(draft, BOXES / 4);
            expect_motion_to(aabb_draft_version(draft));
        }
        expect_motion_to(aabb_draft_seal(draft, aabb_version_revision(later) + 1));
        aabb_set_unseal(set);
    }
    aabb_set_free(drawn_set(&(aabb_interpolation){motion, .fraction = 0.5}));
    tear_down();
}
END_TEST

static bool give_up(void *context) {
    (void)context;
    return false;
}

START_TEST(a_motion_that_fails_leaves_nothing) {
    set_up(0);
    const size_t used_bytes = aabb_memory_used();
    ck_assert_int_eq(aabb_motion_pin(later, earlier, NULL, &motion), AABB_INVALID);
    ck_assert_int_eq(aabb_motion_pin(others, later, NULL, &motion), AABB_INVALID);
    ck_assert_int_eq(aabb_motion_pin(earlier, later, &(aabb_work){.keep_going = give_up}, &motion),
                     AABB_INTERRUPTED);
    for (long spare = 0;; spare++) {
        ck_assert_uint_eq(aabb_memory_used(), used_bytes);
        memory_fail_after(spare);
        const aabb_status status = aabb_motion_pin(earlier, later, NULL, &motion);
        const bool was_refused = memory_restore();
        ck_assert_int_eq(status, was_refused ? AABB_NO_MEMORY : AABB_OK);
        if (!was_refused) {
            break;
        }
    }
    const aabb_scope both = {(const aabb_version *[]){earlier, later}, 2,
                             .interpolation = &(aabb_interpolation){.motion = motion}};
    ck_assert_int_eq(aabb_query_changes(&both, NULL, NULL, &(aabb_changes){0}), AABB_INVALID);
    tear_down();
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("interpolation", &tests);
    tcase_add_loop_test(tests, every_query_answers_as_the_drawn_set_would, 0, SCENE_COUNT);
    tcase_add_test(tests, a_jump_of_exactly_the_limit_is_drawn);
    tcase_add_test(tests, a_box_that_rounding_takes_past_its_later_place_is_found_and_whole);
    tcase_add_test(tests, a_motion_is_made_once_and_counts_as_history);
    tcase_add_test(tests, a_kept_motion_serves_no_draft_nor_a_revision_that_was_given_out_again);
    tcase_add_test(tests, a_motion_that_fails_leaves_nothing);
    tcase_add_loop_test(suite_add_narrow_case(suite), every_query_answers_as_the_drawn_set_would, 0,
                        2);
    return suite;
}
