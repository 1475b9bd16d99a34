/* Sight against nine segments that are put to every box. */
#include "core/memory/memory.h"
#include "tests/core/small_set.h"
#include "tests/core/trial.h"
#include "tests/support/suite.h"

#include <aabb/visibility.h>

enum {
    BOXES = 150,
    VIEWS = 12,
};

typedef struct view {
    aabb_sight sight;
    const aabb_entry *target;
    aabb_vec point;
    size_t seen_count, hidden_count;
} view;

static bool lets_through(void *context, const aabb_entry *entry) {
    const view *self = context;
    const aabb_scope *scope = self->sight.blockers;
    const aabb_item item = aabb_entry_item(entry);
    aabb_crossing crossing;
    return entry == self->target || entry == self->sight.self ||
           (scope->masked && !(item.layers & scope->mask)) ||
           !aabb_box_segment(item.box, self->sight.eye, self->point, &crossing) ||
           crossing.t_exit == 0 || crossing.t == 1;
}

static bool is_plainly_visible(view *self, aabb_box box) {
    const aabb_vec center = aabb_box_center(box);
    for (int i = 0; i < 9; i++) {
        const aabb_vec from = i < 8 ? aabb_box_corner(box, (aabb_corner)i) : center;
        self->point =
            aabb_vec_of(from.x + (center.x - from.x) * 0.125, from.y + (center.y - from.y) * 0.125,
                        from.z + (center.z - from.z) * 0.125);
        if (aabb_version_scan(self->sight.blockers->versions[0], (aabb_text){0}, lets_through,
                              self)) {
            return true;
        }
    }
    return false;
}

static bool agrees_on(void *context, const aabb_entry *entry) {
    view *self = context;
    const aabb_box box = aabb_entry_box(entry);
    bool is_visible;
    self->target = entry;
    if (aabb_query_visible(&self->sight, box, entry, &is_visible) != AABB_OK) {
        return false;
    }
    ++*(is_visible ? &self->seen_count : &self->hidden_count);
    return is_visible == is_plainly_visible(self, box);
}

START_TEST(one_sight_judges_every_box_as_nine_segments_do) {
    scene crowded = SCENES[_i];
    crowded.max_size = crowded.side / 4;
    trial dice = {&crowded, {3 + (uint64_t)_i}, .id_count = BOXES};
    aabb_set *set = scene_set(dice.place, &dice.random, BOXES);
    const aabb_version *version = aabb_set_pin(set);
    view looking = {0};
    for (uint32_t i = 0; i < VIEWS; i++) {
        numbered_id storage;
        const aabb_entry *viewer = aabb_version_find(version, numbered_id_of(&storage, i));
        dice.scope = (aabb_scope){&version, 1, .masked = i % 3 > 0, .mask = 1 + i % 4};
        looking.sight = (aabb_sight){.blockers = &dice.scope, .eye = trial_point(&dice)};
        if (i % 2 == 0) {
            looking.sight.eye = aabb_box_center(aabb_entry_box(viewer));
            looking.sight.self = viewer;
        }
        ck_assert(aabb_version_scan(version, (aabb_text){0}, agrees_on, &looking));
    }
    ck_assert_uint_gt(looking.seen_count, BOXES / 4);
    ck_assert_uint_gt(looking.hidden_count, BOXES / 4);
    aabb_version_unpin(version);
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}
END_TEST

static bool give_up(void *context) {
    (void)context;
    return false;
}

START_TEST(a_sight_fails_as_a_query_does) {
    small_set wall = small_set_of(&(aabb_box)SPAN(4, 5, -9, 9, -9, 9), 1, false);
    const aabb_box target = span(8, 9, 0, 2, 0, 1);
    const aabb_scope scope = {&wall.version, 1, .work = &(aabb_work){.keep_going = give_up}};
    aabb_sight sight = {.blockers = &scope, .eye = {{NAN, 0, 0}}};
    bool is_visible;
    ck_assert_int_eq(aabb_query_visible(&sight, target, NULL, &is_visible), AABB_INVALID);
    sight.eye.x = 0;
    ck_assert_int_eq(aabb_query_visible(&sight, aabb_box_empty(), NULL, &is_visible), AABB_INVALID);
    aabb_status status = AABB_OK;
    for (int i = 0; i < 1000 && status == AABB_OK; i++) {
        status = aabb_query_visible(&sight, target, NULL, &is_visible);
    }
    ck_assert_int_eq(status, AABB_INTERRUPTED);
    small_set_free(&wall);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("visibility", &tests);
    tcase_add_loop_test(tests, one_sight_judges_every_box_as_nine_segments_do, 0, SCENE_COUNT);
    tcase_add_test(tests, a_sight_fails_as_a_query_does);
    return suite;
}
