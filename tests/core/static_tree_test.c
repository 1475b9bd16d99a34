/* The shape of a static tree, on boxes that a cut at the middle parts badly or not at all. */
#include "core/index/build.h"
#include "core/index/static_tree.h"
#include "core/memory/memory.h"
#include "tests/support/suite.h"

#include <math.h>

enum {
    MOST_BOXES = 2000
};

static double all_alike(uint32_t number) {
    (void)number;
    return 3;
}

static double two_places(uint32_t number) {
    return number % 2;
}

static double ever_closer(uint32_t number) {
    return ldexp(1e15, -(int)(number % 200));
}

static double in_a_row(uint32_t number) {
    return number;
}

static double (*const places[])(uint32_t) = {all_alike, two_places, ever_closer, in_a_row};

/* The tree reads no entry, so these stand for them. */
static uint64_t visits[MOST_BOXES];

/* Returns its height. */
static unsigned visit(const aabb_bvh_node *node, bvh_bounds stated) {
    ck_assert_uint_eq((uintptr_t)node % AABB_CACHE_LINE_BYTES, 0);
    ck_assert(bounds_equal(node_summary(node).bounds, stated));
    unsigned beneath = 0;
    for (unsigned used = node_used(node); used;) {
        const unsigned slot = bits_pop(&used);
        bvh_child child = node->child[slot];
        if (child_is_entry(child)) {
            ++*(uint64_t *)child_entry(child);
        } else {
            const unsigned height = visit(child_node(child), node_slot_summary(node, slot).bounds);
            beneath = height > beneath ? height : beneath;
        }
    }
    return beneath + 1;
}

START_TEST(it_holds_each_box_once_within_its_height) {
    static bvh_piece pieces[MOST_BOXES];
    for (uint32_t count = 1; count <= MOST_BOXES; count += 1 + count / 2) {
        for (uint32_t i = 0; i < count; i++) {
            const aabb_vec point = aabb_vec_of(places[_i](i), 0, 0);
            const bvh_summary summary = {bounds_around(&(aabb_box){point, point}), 1};
            pieces[i] = piece_of(child_of_entry((const aabb_entry *)&visits[i]), summary);
            visits[i] = 0;
        }
        const bvh_bounds whole = aabb_bvh_group(pieces, count).bounds;
        aabb_static_tree tree = {0};
        ck_assert_int_eq(aabb_static_tree_build(&tree, pieces, count, NULL), AABB_OK);
        ck_assert_uint_le(visit(tree.root, whole), aabb_bvh_build_height(count));
        for (uint32_t i = 0; i < count; i++) {
            ck_assert_uint_eq(visits[i], 1);
        }
        ck_assert_uint_eq(aabb_memory_used(), tree.bytes);
        aabb_static_tree_free(&tree);
        ck_assert_uint_eq(aabb_memory_used(), 0);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("static_tree", &tests);
    tcase_add_loop_test(tests, it_holds_each_box_once_within_its_height, 0,
                        sizeof places / sizeof *places);
    return suite;
}
