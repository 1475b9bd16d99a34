/* The tree's shape: sound after any edit or rollback, shallow, compact and good to query. */
#include "core/index/build.h"
#include "core/memory/memory.h"
#include "core/set/set_internal.h"
#include "tests/core/brute_force.h"
#include "tests/core/scene.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

static const scene SPARSE = {.side = 300, .max_size = 6};

static void expect_sound(const aabb_version *version, const aabb_bvh_writer *writer) {
    const char *fault = aabb_bvh_validate(&version->bvh, writer, aabb_version_count(version));
    if (fault) {
        ck_abort_msg("%s", fault);
    }
}

static void expect_sound_tip(const aabb_set *set) {
    expect_sound(aabb_set_tip(set), &set->bvh_writer);
}

static void edit_randomly(const scene *place, rng *random, aabb_draft *draft, uint32_t id_count,
                          uint32_t edits) {
    for (uint32_t edit = 0; edit < edits; edit++) {
        if (scene_edit(place, random, draft, id_count) != AABB_OK) {
            ck_abort_msg("edit %u failed", edit);
        }
    }
}

START_TEST(edits_and_rollbacks_leave_it_sound) {
    enum {
        ID_COUNT = 400
    };
    rng random = {(uint64_t)_i};
    size_t used = aabb_memory_used();
    aabb_set *set = aabb_set_new(1);
    for (int round = 0; round < 200; round++) {
        const aabb_version *before = aabb_set_pin(set);
        aabb_draft *draft = aabb_draft_begin(set);
        aabb_draft_postpone_rebuilds(draft, round % 50 < 25 ? SIZE_MAX : 30);
        for (int step = 0; step < 6; step++) {
            edit_randomly(&SCENES[_i], &random, draft, ID_COUNT, rng_below(&random, 40));
            uint32_t choice = rng_below(&random, 12);
            if (choice < 3) {
                aabb_draft_mark(draft);
            } else if (choice < 5) {
                aabb_draft_revert(draft);
            } else if (choice == 5) {
                ck_assert_int_eq(aabb_draft_rebuild(draft), AABB_OK);
            }
            expect_sound(aabb_draft_version(draft), &set->bvh_writer);
        }
        (rng_below(&random, 3) == 0 ? aabb_draft_drop : aabb_draft_commit)(draft);
        expect_sound_tip(set);
        expect_sound(before, NULL);
        aabb_version_unpin(before);
    }
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), used);
}
END_TEST

START_TEST(the_validator_sees_damage) {
    aabb_set *set = scene_set(&SPARSE, &(rng){1}, 100);
    const aabb_bvh *tree = &aabb_set_tip(set)->bvh;
    ck_assert_ptr_nonnull(aabb_bvh_validate(tree, NULL, 99));
    aabb_bvh_node whole = *tree->root;
    tree->root->max[1].slot[0] -= 1;
    ck_assert_ptr_nonnull(aabb_bvh_validate(tree, NULL, 100));
    *tree->root = whole;
    tree->root->layers.slot[0] ^= 16;
    ck_assert_ptr_nonnull(aabb_bvh_validate(tree, NULL, 100));
    *tree->root = whole;
    tree->root->number++;
    ck_assert_ptr_nonnull(aabb_bvh_validate(tree, &set->bvh_writer, 100));
    *tree->root = whole;
    expect_sound_tip(set);
    aabb_set_free(set);
}
END_TEST

/* Orders of input that make a naive tree a list. */

static aabb_box cube(double min, double max) {
    return aabb_box_of(aabb_vec_of(min, min, min), aabb_vec_of(max, max, max));
}

static aabb_box in_a_row(uint32_t i) {
    return aabb_box_translate(cube(0, 1), aabb_vec_of(i, 0, 0));
}

static aabb_box points_in_a_row(uint32_t i) {
    return aabb_box_translate(cube(0, 0), aabb_vec_of(0, -(double)i, 0));
}

static aabb_box identical(uint32_t i) {
    (void)i;
    return cube(0, 1);
}

static aabb_box nested(uint32_t i) {
    return cube(-pow(1.1, i), pow(1.1, i));
}

static aabb_box ever_further(uint32_t i) {
    return cube(ldexp(1, (int)i - 100), ldexp(1.5, (int)i - 100));
}

static const struct {
    aabb_box (*box)(uint32_t i);
    uint32_t count;
} AWKWARD[] = {
    {in_a_row, 1000},  {in_a_row, 20000}, {points_in_a_row, 5000},
    {identical, 1000}, {nested, 300},     {ever_further, 149},
};

enum {
    AWKWARD_COUNT = sizeof AWKWARD / sizeof *AWKWARD
};

static void expect_right_answers(const aabb_version *version) {
    aabb_scope scope = {.versions = &version, .version_count = 1};
    aabb_box hull = aabb_version_bounds(version);
    aabb_region all = {.box = hull};
    ck_assert_uint_eq(brute_force_region(&scope, &all, (aabb_text){0}, SIZE_MAX),
                      aabb_version_count(version));
    brute_force_segment(&scope, &(aabb_segment){.from = hull.max, .to = hull.min}, 5);
    brute_force_nearest(&scope, hull.max, INFINITY, SIZE_MAX);
    brute_force_furthest(&scope, hull.min, 5);
    brute_force_bounds(version);
}

START_TEST(awkward_input_stays_shallow) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    uint32_t count = AWKWARD[_i].count;
    for (uint32_t i = 0; i < count; i++) {
        numbered_put(draft, i, AWKWARD[_i].box(i));
        if (i % (count / 50) == 0) {
            ck_assert_double_le(aabb_bvh_height(&aabb_draft_version(draft)->bvh), 2 * log2(i + 2));
        }
    }
    aabb_draft_commit(draft);
    aabb_set *loaded = freshly_loaded(aabb_set_tip(set));
    ck_assert_uint_le(aabb_bvh_height(&aabb_set_tip(loaded)->bvh), aabb_bvh_build_height(count));
    expect_sound_tip(set);
    expect_sound_tip(loaded);
    expect_right_answers(aabb_set_tip(set));
    expect_right_answers(aabb_set_tip(loaded));
    aabb_set_free(set);
    aabb_set_free(loaded);
}
END_TEST

START_TEST(the_height_limit_holds_while_every_rebuild_is_put_off) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    aabb_draft_postpone_rebuilds(draft, 0);
    const aabb_version *version = aabb_draft_version(draft);
    unsigned tallest = 0;
    for (uint32_t i = 0; i < 2500; i++) {
        numbered_put(draft, i, in_a_row(i));
        unsigned height = aabb_bvh_height(&version->bvh);
        if (height > tallest) {
            tallest = height;
            expect_right_answers(version);
        }
    }
    ck_assert_uint_eq(tallest, BVH_MAX_HEIGHT);
    expect_sound(version, &set->bvh_writer);
    ck_assert(aabb_bvh_wants_rebuild(&version->bvh));
    ck_assert_int_eq(aabb_draft_rebuild(draft), AABB_OK);
    ck_assert(!aabb_bvh_wants_rebuild(&version->bvh));
    ck_assert_uint_le(aabb_bvh_height(&version->bvh), aabb_bvh_build_height(2500));
    aabb_draft_commit(draft);
    expect_sound_tip(set);
    aabb_set_free(set);
}
END_TEST

enum {
    ROWS = 64
};

/* Moves the numbered boxes from `first` on, ROWS of them, in one call or in one each. */
static void move_numbered(aabb_draft *draft, uint32_t first, const aabb_vec *centers,
                          bool together) {
    numbered_id storage[ROWS];
    aabb_move moves[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        moves[i] = (aabb_move){.id = numbered_id_of(&storage[i], first + i),
                               .kind = AABB_MOVE_TO_CENTER,
                               .vec = centers[i]};
    }
    for (size_t done = 0, made; done < ROWS; done += made) {
        if (aabb_draft_move_rows(draft, &moves[done], together ? ROWS : 1, &made) != AABB_OK) {
            ck_abort_msg("cannot move box %zu", first + done + made);
        }
    }
}

START_TEST(the_height_limit_holds_for_moves_that_arrive_together) {
    enum {
        ID_COUNT = 40 * ROWS
    };
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    aabb_draft_postpone_rebuilds(draft, 0);
    const aabb_version *version = aabb_draft_version(draft);
    unsigned tallest = 0;
    for (uint32_t first = 0; first < ID_COUNT; first += ROWS) {
        aabb_vec centers[ROWS];
        for (uint32_t i = 0; i < ROWS; i++) {
            numbered_put(draft, first + i, in_a_row(2 * first + i));
            centers[i] = aabb_box_center(in_a_row(2 * first + ROWS + i));
        }
        move_numbered(draft, first, centers, true);
        expect_sound(version, &set->bvh_writer);
        unsigned height = aabb_bvh_height(&version->bvh);
        tallest = height > tallest ? height : tallest;
    }
    ck_assert_uint_ge(tallest, BVH_MAX_HEIGHT - 1);
    expect_right_answers(version);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}
END_TEST

START_TEST(a_build_fits_the_least_height_that_it_can) {
    static const struct {
        uint32_t count;
        unsigned height;
    } cases[] = {{8, 1}, {9, 2}, {64, 2}, {65, 3}, {511, 3}, {512, 3}, {4096, 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        aabb_set *set = aabb_set_new(1);
        aabb_draft *draft = aabb_draft_begin(set);
        rng random = {i};
        for (uint32_t number = 0; number < cases[i].count; number++) {
            numbered_put(draft, number, scene_box(&SPARSE, &random, 1));
        }
        aabb_bvh *tree = draft->bvh.tree;
        ck_assert_int_eq(aabb_bvh_build_again(&draft->bvh, tree->root, cases[i].height), AABB_OK);
        ck_assert_uint_eq(aabb_bvh_height(tree), cases[i].height);
        aabb_draft_commit(draft);
        expect_sound_tip(set);
        aabb_set_free(set);
    }
}
END_TEST

/* Quality */

static double steps_to_query(const aabb_version *version) {
    aabb_work work = {0};
    aabb_scope scope = {.versions = &version, .version_count = 1, .work = &work};
    aabb_hits hits = {0};
    rng random = {7};
    for (int i = 0; i < 300; i++) {
        aabb_region region = {.box = scene_box(&SPARSE, &random, 3)};
        aabb_segment segment = {.from = region.box.min, .to = scene_point(&SPARSE, &random)};
        ck_assert_int_eq(aabb_query_region(&scope, &region, (aabb_text){0}, 1, &hits), AABB_OK);
        ck_assert_int_eq(aabb_query_segment(&scope, &segment, 1, &hits), AABB_OK);
        ck_assert_int_eq(aabb_query_nearest(&scope, segment.to, INFINITY, 1, &hits), AABB_OK);
    }
    aabb_hits_free(&hits);
    return (double)work.steps / 900;
}

static size_t count_nodes(const aabb_bvh_node *node) {
    size_t count = 1;
    for (unsigned slot = 0; slot < BVH_WIDTH; slot++) {
        count += child_is_node(node->child[slot]) ? count_nodes(child_node(node->child[slot])) : 0;
    }
    return count;
}

static double bytes_per_box(const aabb_version *version) {
    return (double)(count_nodes(version->bvh.root) * sizeof(aabb_bvh_node)) /
           (double)aabb_version_count(version);
}

START_TEST(a_build_is_compact_and_prunes_well) {
    aabb_set *set = scene_set(&SPARSE, &(rng){1}, 20000);
    ck_assert_double_lt(bytes_per_box(aabb_set_tip(set)), 65);
    ck_assert_double_lt(steps_to_query(aabb_set_tip(set)), 25);
    aabb_set_free(set);
}
END_TEST

START_TEST(one_distant_box_does_not_spoil_a_build) {
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    rng random = {6};
    for (uint32_t number = 0; number < 5000; number++) {
        aabb_vec corner = scene_point(&SPARSE, &random);
        numbered_put(draft, number, aabb_box_translate(cube(0, 1 + number % 5), corner));
    }
    aabb_set *without = freshly_loaded(aabb_draft_version(draft));
    numbered_put(draft, 5000, cube(1e9, 1e9 + 1));
    aabb_set *with = freshly_loaded(aabb_draft_version(draft));
    ck_assert_double_lt(steps_to_query(aabb_set_tip(with)),
                        1.25 * steps_to_query(aabb_set_tip(without)));
    aabb_draft_drop(draft);
    aabb_set_free(set);
    aabb_set_free(without);
    aabb_set_free(with);
}
END_TEST

static void drift(rng *random, aabb_draft *draft, uint32_t id_count) {
    for (uint32_t number = 0; number < id_count; number++) {
        numbered_id storage;
        aabb_text id = numbered_id_of(&storage, number);
        aabb_box box = aabb_entry_box(aabb_version_find(aabb_draft_version(draft), id));
        aabb_vec by = aabb_box_size(scene_box(&(scene){.side = 2, .max_size = 2}, random, 1));
        by.axis[number % 3] *= -1;
        numbered_put(draft, number, aabb_box_translate(box, by));
    }
}

START_TEST(churn_keeps_it_close_to_a_fresh_build) {
    enum {
        ID_COUNT = 4000
    };
    rng random = {2};
    aabb_set *set = scene_set(&SPARSE, &random, ID_COUNT);
    for (int round = 1; round <= 40; round++) {
        aabb_draft *draft = aabb_draft_begin(set);
        if (_i == 0) {
            drift(&random, draft, ID_COUNT);
        } else {
            edit_randomly(&SPARSE, &random, draft, ID_COUNT, ID_COUNT);
        }
        aabb_draft_commit(draft);
        if (round % 5 == 0) {
            const aabb_version *worn = aabb_set_tip(set);
            aabb_set *fresh = freshly_loaded(worn);
            ck_assert_double_lt(steps_to_query(worn), steps_to_query(aabb_set_tip(fresh)) / 0.75);
            ck_assert_double_lt(bytes_per_box(worn), 90);
            aabb_set_free(fresh);
        }
    }
    aabb_set_free(set);
}
END_TEST

/* The steps of queries, summed over a time in which all boxes keep jumping. One in 16 is a long
 * wall, as in a game's level, so some nodes have room for a box from anywhere. */
static double steps_among_teleports(bool together) {
    enum {
        ID_COUNT = 32 * ROWS
    };
    rng random = {8};
    aabb_set *set = aabb_set_new(1);
    aabb_draft *draft = aabb_draft_begin(set);
    for (uint32_t number = 0; number < ID_COUNT; number++) {
        aabb_vec size = aabb_vec_of(4, 4, 4);
        size.axis[number % 3] = number % 16 == 0 ? SPARSE.side : 4;
        numbered_put(draft, number, aabb_box_from_size(scene_point(&SPARSE, &random), size));
    }
    double steps = 0;
    for (uint32_t call = 1; call <= 300; call++) {
        aabb_vec centers[ROWS];
        for (uint32_t i = 0; i < ROWS; i++) {
            centers[i] = scene_point(&SPARSE, &random);
        }
        move_numbered(draft, call * ROWS % ID_COUNT, centers, together);
        steps += call % 11 == 0 ? steps_to_query(aabb_draft_version(draft)) : 0;
    }
    aabb_draft_drop(draft);
    aabb_set_free(set);
    return steps;
}

START_TEST(teleports_wear_it_no_more_together_than_alone) {
    ck_assert_double_lt(steps_among_teleports(true), 1.05 * steps_among_teleports(false));
}
END_TEST

START_TEST(it_shrinks_as_boxes_are_deleted) {
    enum {
        ID_COUNT = 3000
    };
    aabb_set *set = scene_set(&SPARSE, &(rng){3}, ID_COUNT);
    aabb_draft *draft = aabb_draft_begin(set);
    const aabb_version *version = aabb_draft_version(draft);
    for (uint32_t number = 0; number < ID_COUNT; number++) {
        if (number % 100 == 0) {
            expect_sound(version, &set->bvh_writer);
            ck_assert_double_lt(bytes_per_box(version), 170);
        }
        numbered_id storage;
        ck_assert_int_eq(aabb_draft_delete(draft, numbered_id_of(&storage, number)), AABB_OK);
    }
    ck_assert_uint_eq(aabb_bvh_height(&version->bvh), 0);
    aabb_draft_commit(draft);
    expect_sound_tip(set);
    aabb_set_free(set);
}
END_TEST

/* Enough edits to copy, split, dissolve and rebuild nodes on every level. */
static aabb_status edit_heavily(aabb_draft *draft, size_t max_rebuild_boxes) {
    rng random = {5};
    aabb_status status = AABB_OK;
    aabb_draft_postpone_rebuilds(draft, max_rebuild_boxes);
    for (int edit = 0; edit < 1500 && status == AABB_OK; edit++) {
        status = scene_edit(&SPARSE, &random, draft, 1500);
        if (status == AABB_OK && edit % 100 == 0) {
            aabb_draft_mark(draft);
        }
    }
    return status == AABB_OK ? aabb_draft_rebuild(draft) : status;
}

START_TEST(an_edit_without_memory_rolls_back) {
    size_t used = aabb_memory_used();
    aabb_set *set = scene_set(&SPARSE, &(rng){4}, 300);
    long spare = 0;
    for (bool refused = true; refused; spare++) {
        aabb_draft *draft = aabb_draft_begin(set);
        memory_fail_after(spare);
        aabb_status status = edit_heavily(draft, _i == 0 ? SIZE_MAX : 50);
        refused = memory_restore();
        ck_assert_int_eq(status, refused ? AABB_NO_MEMORY : AABB_OK);
        aabb_draft_drop(draft);
        expect_sound_tip(set);
    }
    ck_assert_int_gt(spare, 30);
    expect_right_answers(aabb_set_tip(set));
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), used);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("bvh", &tests);
    tcase_add_loop_test(tests, edits_and_rollbacks_leave_it_sound, 0, SCENE_COUNT);
    tcase_add_test(tests, the_validator_sees_damage);
    tcase_add_loop_test(tests, awkward_input_stays_shallow, 0, AWKWARD_COUNT);
    tcase_add_test(tests, the_height_limit_holds_while_every_rebuild_is_put_off);
    tcase_add_test(tests, the_height_limit_holds_for_moves_that_arrive_together);
    tcase_add_test(tests, a_build_fits_the_least_height_that_it_can);
    tcase_add_test(tests, a_build_is_compact_and_prunes_well);
    tcase_add_test(tests, one_distant_box_does_not_spoil_a_build);
    tcase_add_loop_test(tests, churn_keeps_it_close_to_a_fresh_build, 0, 2);
    tcase_add_test(tests, teleports_wear_it_no_more_together_than_alone);
    tcase_add_test(tests, it_shrinks_as_boxes_are_deleted);
    tcase_add_loop_test(tests, an_edit_without_memory_rolls_back, 0, 2);
    return suite;
}
