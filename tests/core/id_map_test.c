#include "core/memory/memory.h"
#include "core/set/id_group.h"
#include "core/set/id_map.h"
#include "core/set/id_node.h"
#include "tests/core/set_model.h"
#include "tests/support/suite.h"

#include <stdio.h>

/* A map, and the entry that each id of a list should have in it. */
typedef struct fixture {
    rng random;
    const id_list *ids;
    aabb_heap heap;
    aabb_edit edit;
    aabb_id_map map;
    aabb_entry *entry[MODEL_IDS];
} fixture;

static fixture *fixture_of(id_style style) {
    static fixture made;
    made = (fixture){.random = {style}, .edit = {.heap = &made.heap, .stamp = 1}};
    made.ids = id_list_of(style, &made.random);
    return &made;
}

/* Frees what earlier snapshots needed, and makes the map as it stands a snapshot. */
static void next_edit(fixture *at) {
    while (at->edit.retired.count > 0) {
        aabb_block *block = aabb_block_stack_pop(&at->edit.retired);
        aabb_block_free(&at->heap, block);
    }
    at->edit.stamp++;
}

static void finish(fixture *at) {
    aabb_id_map_clear(&at->map, &at->edit, true);
    next_edit(at);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static aabb_entry *entry_new(fixture *at, size_t index) {
    return aabb_entry_new(&at->edit, &(aabb_item){.id = at->ids->id[index]});
}

static void write_id(fixture *at, size_t index, bool present) {
    aabb_id_path path;
    aabb_entry *old = aabb_id_map_seek(&at->map, at->ids->id[index], &path);
    bool right = old == at->entry[index];
    aabb_entry *entry = at->entry[index] = present ? entry_new(at, index) : NULL;
    if (old) {
        right &= present ? aabb_id_map_replace(&at->map, &at->edit, &path, entry)
                         : aabb_id_map_remove(&at->map, &at->edit, &path);
        aabb_edit_retire(&at->edit, &old->block);
    } else if (present) {
        right &= aabb_id_map_insert(&at->map, &at->edit, &path, entry);
    }
    if (!right) {
        ck_abort_msg("writing id number %zu went wrong", index);
    }
}

typedef struct scan_check {
    aabb_entry *const *entry;
    size_t index, visits_left;
} scan_check;

static const aabb_entry *next_expected(scan_check *check) {
    while (check->index < MODEL_IDS && !check->entry[check->index]) {
        check->index++;
    }
    return check->index < MODEL_IDS ? check->entry[check->index++] : NULL;
}

static bool expect_next(void *context, const aabb_entry *entry) {
    scan_check *check = context;
    if (entry != next_expected(check)) {
        ck_abort_msg("a scan went wrong near id number %zu", check->index);
    }
    return --check->visits_left > 0;
}

static void expect_scan(const fixture *at, aabb_text first, size_t first_index, size_t visits) {
    scan_check check = {at->entry, first_index, visits};
    bool finished = aabb_id_map_scan(&at->map, first, expect_next, &check);
    if (finished != (check.visits_left > 0) || (finished && next_expected(&check))) {
        ck_abort_msg("a scan from id number %zu ended wrongly", first_index);
    }
}

static void expect_map(const fixture *at) {
    ck_assert(aabb_id_map_is_sound(&at->map));
    expect_scan(at, (aabb_text){0}, 0, SIZE_MAX);
}

START_TEST(random_edits_match_a_model_and_spare_snapshots) {
    static fixture snapshot;
    fixture *at = fixture_of(_i);
    for (unsigned round = 0; round < 80; round++) {
        snapshot = *at;
        next_edit(at);
        uint32_t percent_present = round / 20 % 2 ? 3 : 90;
        for (int i = 0; i < 200; i++) {
            write_id(at, rng_below(&at->random, MODEL_IDS),
                     rng_below(&at->random, 100) < percent_present);
        }
        expect_map(at);
        expect_map(&snapshot);
    }
    finish(at);
}
END_TEST

START_TEST(it_fills_and_empties_from_either_end) {
    fixture *at = fixture_of(_i);
    for (unsigned pass = 0; pass < 8; pass++) {
        bool descending = (0x9c >> pass) & 1; /* every order of filling with each of emptying */
        for (size_t i = 0; i < MODEL_IDS; i++) {
            write_id(at, descending ? MODEL_IDS - 1 - i : i, pass % 2 == 0);
            if (i % 101 == 0) {
                expect_map(at);
                next_edit(at);
            }
        }
        ck_assert_uint_eq(at->map.count, pass % 2 == 0 ? MODEL_IDS : 0);
    }
    ck_assert_ptr_null(at->map.root);
    finish(at);
}
END_TEST

START_TEST(a_scan_starts_at_any_text) {
    fixture *at = fixture_of(_i);
    for (size_t i = 0; i < MODEL_IDS; i++) {
        write_id(at, i, i / 100 % 3 == 1 || (i % 7 == 0 && i > 50));
    }
    for (size_t i = 0; i < MODEL_IDS; i++) {
        aabb_text first = at->ids->id[i];
        expect_scan(at, first, i, 3);
        first.length = rng_below(&at->random, first.length);
        size_t index = i;
        while (index > 0 && aabb_text_compare(at->ids->id[index - 1], first) >= 0) {
            index--;
        }
        expect_scan(at, first, index, 3);
    }
    char beyond[AABB_ID_MAX_BYTES + 1];
    memset(beyond, 0xff, sizeof beyond);
    expect_scan(at, (aabb_text){beyond, sizeof beyond}, MODEL_IDS, 1);
    finish(at);
}
END_TEST

START_TEST(a_build_of_any_size_is_sound) {
    fixture *at = fixture_of(_i);
    static aabb_entry *listed[MODEL_IDS];
    for (size_t count = 0; count < MODEL_IDS; count++) {
        if (count < 400 || count % 50 == 0) {
            ck_assert(aabb_id_map_build(&at->map, &at->edit, at->entry, count));
            expect_map(at);
            aabb_id_map_list(&at->map, listed);
            ck_assert(memcmp(listed, at->entry, count * sizeof *listed) == 0);
        }
        aabb_id_map_clear(&at->map, &at->edit, false);
        at->entry[count] = entry_new(at, count);
    }
    ck_assert(aabb_id_map_build(&at->map, &at->edit, at->entry, MODEL_IDS));
    finish(at);
}
END_TEST

static fixture *full_fixture(void) {
    fixture *at = fixture_of(IDS_DECIMAL);
    for (size_t i = 0; i < MODEL_IDS; i++) {
        write_id(at, i, true);
    }
    return at;
}

START_TEST(ascending_ids_fill_their_leaves) {
    fixture *at = full_fixture();
    const aabb_id_node *node = at->map.root;
    while (node->level > 0) {
        node = node->child[1];
        ck_assert_uint_eq(node->count, AABB_ID_NODE_SLOTS - 1);
    }
    finish(at);
}
END_TEST

static bool count_change(void *changes, const aabb_entry *before, const aabb_entry *after) {
    ++*(int *)changes;
    return before != after;
}

START_TEST(a_diff_does_not_enter_a_shared_subtree) {
    fixture *at = full_fixture();
    aabb_id_map before = at->map;
    next_edit(at);
    write_id(at, 0, false);
    write_id(at, MODEL_IDS - 1, true);
    void *shared = before.root->child[1];
    ck_assert_ptr_eq(at->map.root->child[1], shared);
    before.root->child[1] = at->map.root->child[1] = NULL;
    int changes = 0;
    ck_assert(aabb_id_map_diff(&before, &at->map, count_change, &changes));
    ck_assert_int_eq(changes, 2);
    at->map.root->child[1] = shared;
    finish(at);
}
END_TEST

/* A wrong guess costs only time, so nothing else would notice one. */
START_TEST(guesses_are_right_for_short_ids) {
    fixture *at = full_fixture();
    for (size_t i = 0; i + AABB_GROUP_MAX <= MODEL_IDS; i += AABB_GROUP_MAX) {
        aabb_id_group group;
        aabb_id_group_guess(&group, &at->map, at->ids->id + i, AABB_GROUP_MAX);
        ck_assert_mem_eq(group.entry, at->entry + i, sizeof group.entry);
    }
    finish(at);
}
END_TEST

START_TEST(guesses_are_right_for_long_ids_that_tie) {
    enum {
        COUNT = 20 * AABB_GROUP_MAX
    };
    static char bytes[COUNT][32];
    aabb_text ids[COUNT];
    aabb_entry *entries[COUNT];
    aabb_heap heap = {0};
    aabb_edit edit = {.heap = &heap, .stamp = 1};
    for (int i = 0; i < COUNT; i++) {
        snprintf(bytes[i], sizeof bytes[i], "%02d/wall/north/merlon/%02d", i / 50, i % 50);
        ids[i] = aabb_text_of(bytes[i]);
        entries[i] = aabb_entry_new(&edit, &(aabb_item){.id = ids[i]});
    }
    aabb_id_map map = {0};
    ck_assert(aabb_id_map_build(&map, &edit, entries, COUNT));
    for (size_t i = 0; i < COUNT; i += AABB_GROUP_MAX) {
        aabb_id_group group;
        aabb_id_group_guess(&group, &map, ids + i, AABB_GROUP_MAX);
        ck_assert_mem_eq(group.entry, entries + i, sizeof group.entry);
    }
    aabb_id_map_clear(&map, &edit, true);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("id map", &tests);
    tcase_add_loop_test(tests, random_edits_match_a_model_and_spare_snapshots, 0, ID_STYLES);
    tcase_add_loop_test(tests, it_fills_and_empties_from_either_end, 0, ID_STYLES);
    tcase_add_loop_test(tests, a_scan_starts_at_any_text, 0, ID_STYLES);
    tcase_add_loop_test(tests, a_build_of_any_size_is_sound, 0, ID_STYLES);
    tcase_add_test(tests, ascending_ids_fill_their_leaves);
    tcase_add_test(tests, a_diff_does_not_enter_a_shared_subtree);
    tcase_add_test(tests, guesses_are_right_for_short_ids);
    tcase_add_test(tests, guesses_are_right_for_long_ids_that_tie);
    return suite;
}
