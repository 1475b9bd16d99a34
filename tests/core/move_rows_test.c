/* Rows of moves against lone moves, and both against a plain array of items. */
#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "core/set/version_internal.h"
#include "tests/core/set_model.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/query.h>

#include <math.h>

enum {
    MAX_ROWS = 100,
    LAST_DEADLINE_MS = 1000,
};

/* A value: copy it to remember a state. Text is borrowed from the fixture's first version. */
typedef struct items {
    aabb_item item[MODEL_IDS]; /* with an empty id where the set has none */
} items;

typedef struct fixture {
    rng random;
    const id_list *ids;
    aabb_set *set, *twin; /* one for rows, and one for lone moves */
    const aabb_version *first;
    items expected;
} fixture;

/* Some ids are missing, all through the order, but never all. */
static fixture *fixture_new(id_style style, unsigned edits) {
    static fixture at;
    static set_model model;
    at = (fixture){.random = {style + edits}, .twin = aabb_set_new(0)};
    at.ids = id_list_of(style, &at.random);
    at.set = model_set_new(&model, at.ids, 0);
    do {
        model_commit(&model, at.set, &at.random, edits);
    } while (aabb_version_count(aabb_set_tip(at.set)) == 0);
    at.first = aabb_set_pin(at.set);
    aabb_draft *draft = aabb_draft_begin(at.twin);
    for (size_t i = 0; i < MODEL_IDS; i++) {
        const aabb_entry *entry = aabb_version_find(at.first, at.ids->id[i]);
        if (entry) {
            at.expected.item[i] = aabb_entry_item(entry);
            ck_assert_int_eq(aabb_draft_put(draft, &at.expected.item[i]), AABB_OK);
        }
    }
    aabb_draft_commit(draft);
    return &at;
}

static void fixture_free(fixture *at) {
    aabb_version_unpin(at->first);
    aabb_set_free(at->set);
    aabb_set_free(at->twin);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static bool is_present(const aabb_item *item) {
    return item->id.length > 0;
}

static bool entry_matches(const aabb_entry *entry, const aabb_item *want) {
    if (!entry || !is_present(want)) {
        return !entry && !is_present(want);
    }
    aabb_item got = aabb_entry_item(entry);
    return aabb_box_equals(got.box, want->box) && got.layers == want->layers &&
           aabb_text_equals(got.data, want->data) && got.expires_at_ms == want->expires_at_ms;
}

static void expect_items(const aabb_version *version, const id_list *ids, const items *want) {
    aabb_box hull = aabb_box_empty();
    for (size_t i = 0; i < MODEL_IDS; i++) {
        if (!entry_matches(aabb_version_find(version, ids->id[i]), &want->item[i])) {
            ck_abort_msg("id number %zu differs from the model", i);
        }
        hull = is_present(&want->item[i]) ? aabb_box_include(hull, want->item[i].box) : hull;
    }
    aabb_box bounds;
    ck_assert_int_eq(aabb_query_bounds(version, NULL, &bounds), AABB_OK);
    ck_assert(aabb_box_equals(bounds, hull));
    ck_assert_pstr_eq(aabb_bvh_validate(&version->bvh, NULL, aabb_version_count(version)), NULL);
}

typedef struct rows {
    aabb_move move[MAX_ROWS];
    size_t index[MAX_ROWS];  /* of each move's id */
    size_t anchor[MAX_ROWS]; /* and of its anchor, if it has one */
    size_t count;
} rows;

static aabb_vec random_vec(rng *random, double reach) {
    aabb_vec vec;
    for (int axis = 0; axis < 3; axis++) {
        vec.axis[axis] = rng_between(random, -reach, reach);
    }
    return vec;
}

/* Most go by a little, and the rest anywhere. */
static aabb_move random_move(rng *random, aabb_text id) {
    aabb_move move = {.id = id, .kind = AABB_MOVE_BY, .vec = random_vec(random, 2)};
    uint32_t pick = rng_below(random, 8);
    if (pick < 2) {
        move.kind = pick == 0 ? AABB_MOVE_TO_BOX : AABB_MOVE_TO_CENTER;
        move.vec = random_vec(random, 110);
        move.box = aabb_box_from_size(random_vec(random, 110), aabb_vec_of(1, 20, 0));
    }
    move.expires_at_ms = rng_below(random, 10) == 0 ? 1 + rng_below(random, LAST_DEADLINE_MS) : 0;
    return move;
}

/* The set must not be empty. */
static size_t random_present(fixture *at) {
    size_t index = rng_below(&at->random, MODEL_IDS);
    while (!is_present(&at->expected.item[index])) {
        index = (index + 1) % MODEL_IDS;
    }
    return index;
}

static void anchor_row(fixture *at, rows *made, size_t row, size_t anchor) {
    made->anchor[row] = anchor;
    made->move[row].kind = AABB_MOVE_TO_CENTER;
    made->move[row].anchor = at->ids->id[anchor];
}

/* A quarter repeat an id, half of those from the row before. A quarter have an anchor, which half
 * the time is the id of that row or of an earlier one. */
static void fill_rows(fixture *at, rows *made, size_t count) {
    made->count = count;
    for (size_t i = 0; i < count; i++) {
        uint32_t pick = i > 0 ? rng_below(&at->random, 8) : 2;
        size_t earlier = pick == 1 ? rng_below(&at->random, (uint32_t)i) : i - 1;
        made->index[i] = pick < 2 ? made->index[earlier] : random_present(at);
        made->move[i] = random_move(&at->random, at->ids->id[made->index[i]]);
        pick = rng_below(&at->random, 8);
        if (pick < 2) {
            earlier = rng_below(&at->random, (uint32_t)i + 1);
            anchor_row(at, made, i, pick == 0 ? made->index[earlier] : random_present(at));
        }
    }
}

/* Gives a row any id or anchor, which may be missing, or a box that is out of range. */
static void spoil_a_row(fixture *at, rows *made) {
    size_t row = rng_below(&at->random, (uint32_t)made->count);
    aabb_move *move = &made->move[row];
    uint32_t pick = rng_below(&at->random, 3);
    if (pick == 0) {
        anchor_row(at, made, row, rng_below(&at->random, MODEL_IDS));
    } else if (pick == 1) {
        made->index[row] = rng_below(&at->random, MODEL_IDS);
        move->id = at->ids->id[made->index[row]];
    } else {
        const double faults[] = {NAN, INFINITY, -2 * AABB_COORDINATE_MAX};
        move->vec.y = move->box.max.y = faults[rng_below(&at->random, 3)];
    }
}

static aabb_status move_item(items *all, const rows *sent, size_t row) {
    const aabb_move *move = &sent->move[row];
    aabb_item *item = &all->item[sent->index[row]];
    const aabb_item *anchor = move->anchor.length > 0 ? &all->item[sent->anchor[row]] : NULL;
    if (!is_present(item) || (anchor && !is_present(anchor))) {
        return AABB_NOT_FOUND;
    }
    aabb_box box = move->box;
    if (move->kind == AABB_MOVE_BY) {
        box = aabb_box_translate(item->box, move->vec);
    } else if (move->kind == AABB_MOVE_TO_CENTER) {
        aabb_vec center = move->vec;
        for (int axis = 0; anchor && axis < 3; axis++) {
            center.axis[axis] += aabb_box_center(anchor->box).axis[axis];
        }
        box = aabb_box_from_half_extent(center, aabb_box_half_extent(item->box));
    }
    if (!aabb_box_is_valid(box)) {
        return AABB_INVALID;
    }
    item->box = box;
    item->expires_at_ms = move->expires_at_ms ? move->expires_at_ms : item->expires_at_ms;
    return AABB_OK;
}

/* Makes the moves in the model, alone in `twin` and together in `draft`. Returns the outcome. */
static aabb_status make_rows(fixture *at, const rows *sent, aabb_draft *draft, aabb_draft *twin) {
    aabb_status status = AABB_OK;
    size_t made;
    size_t good = 0;
    for (; good < sent->count && status == AABB_OK; good += status == AABB_OK) {
        status = move_item(&at->expected, sent, good);
        if (aabb_draft_move_rows(twin, &sent->move[good], 1, &made) != status) {
            ck_abort_msg("a lone move did not end with status %d", status);
        }
    }
    ck_assert_int_eq(aabb_draft_move_rows(draft, sent->move, sent->count, &made), status);
    ck_assert_uint_eq(made, good);
    return status;
}

/* Returns the outcomes that it saw, as bits. */
static unsigned churn(fixture *at, aabb_draft *draft, aabb_draft *twin) {
    static items marked;
    static rows sent;
    marked = at->expected;
    unsigned outcomes = 0;
    for (int call = 0; call < 8; call++) {
        fill_rows(at, &sent, 1 + rng_below(&at->random, MAX_ROWS));
        if (rng_below(&at->random, 2)) {
            spoil_a_row(at, &sent);
        }
        outcomes |= 1U << make_rows(at, &sent, draft, twin);
        uint32_t pick = rng_below(&at->random, 8);
        if (pick == 0) {
            aabb_draft_mark(draft);
            aabb_draft_mark(twin);
            marked = at->expected;
        } else if (pick == 1) {
            aabb_draft_revert(draft);
            aabb_draft_revert(twin);
            at->expected = marked;
        }
    }
    return outcomes;
}

/* The edits make sets of one box, of a few, of a few dozen and of hundreds. */
START_TEST(rows_equal_lone_moves_and_the_model) {
    static items before;
    const unsigned edits[] = {1, 15, 150, 3000};
    fixture *at = fixture_new(_i % ID_STYLES, edits[_i / ID_STYLES]);
    unsigned outcomes = 0;
    for (int round = 0; round < 12; round++) {
        before = at->expected;
        const aabb_version *pinned = aabb_set_pin(at->set);
        aabb_draft *draft = aabb_draft_begin(at->set);
        aabb_draft *twin = aabb_draft_begin(at->twin);
        aabb_draft_postpone_rebuilds(draft, round % 3 == 0 ? 50 : SIZE_MAX);
        outcomes |= churn(at, draft, twin);
        ck_assert(aabb_set_is_sound(at->set) && aabb_set_is_sound(at->twin));
        expect_items(aabb_draft_version(draft), at->ids, &at->expected);
        expect_items(aabb_draft_version(twin), at->ids, &at->expected);
        aabb_draft_commit(draft);
        aabb_draft_commit(twin);
        expect_items(pinned, at->ids, &before);
        aabb_version_unpin(pinned);
    }
    ck_assert_uint_eq(outcomes, 1U << AABB_OK | 1U << AABB_NOT_FOUND | 1U << AABB_INVALID);
    fixture_free(at);
}
END_TEST

START_TEST(the_deadlines_of_rows_come_due) {
    fixture *at = fixture_new(IDS_DECIMAL, 3000);
    aabb_draft *draft = aabb_draft_begin(at->set);
    aabb_draft *twin = aabb_draft_begin(at->twin);
    churn(at, draft, twin);
    size_t due = 0;
    for (aabb_item *item = at->expected.item; item < at->expected.item + MODEL_IDS; item++) {
        if (item->expires_at_ms != 0 && item->expires_at_ms <= LAST_DEADLINE_MS) {
            *item = (aabb_item){0};
            due++;
        }
    }
    size_t expired;
    ck_assert_int_eq(aabb_draft_expire(draft, LAST_DEADLINE_MS, &expired), AABB_OK);
    ck_assert_uint_gt(due, 0);
    ck_assert_uint_eq(expired, due);
    expect_items(aabb_draft_version(draft), at->ids, &at->expected);
    aabb_draft_drop(draft);
    aabb_draft_drop(twin);
    fixture_free(at);
}
END_TEST

START_TEST(an_empty_set_has_nothing_to_move) {
    aabb_set *set = aabb_set_new(0);
    aabb_draft *draft = aabb_draft_begin(set);
    const aabb_move move = {.id = aabb_text_of("a"), .kind = AABB_MOVE_BY};
    size_t made = 1;
    ck_assert_int_eq(aabb_draft_move_rows(draft, &move, 0, &made), AABB_OK);
    ck_assert_uint_eq(made, 0);
    ck_assert_int_eq(aabb_draft_move_rows(draft, &move, 1, &made), AABB_NOT_FOUND);
    ck_assert_uint_eq(made, 0);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}
END_TEST

START_TEST(running_out_of_memory_in_rows_leaves_the_set_whole) {
    static rows sent;
    fixture *at = fixture_new(IDS_DECIMAL, 700);
    fill_rows(at, &sent, MAX_ROWS);
    aabb_status status = AABB_NO_MEMORY;
    long spare = 0;
    for (; status == AABB_NO_MEMORY; spare++) {
        aabb_draft *draft = aabb_draft_begin(at->set);
        size_t made;
        memory_fail_after(spare);
        status = aabb_draft_move_rows(draft, sent.move, sent.count, &made);
        ck_assert_int_eq(status, memory_restore() ? AABB_NO_MEMORY : AABB_OK);
        ck_assert_int_eq(made == sent.count, status == AABB_OK);
        aabb_draft_drop(draft);
        ck_assert(aabb_set_is_sound(at->set));
        expect_items(aabb_set_tip(at->set), at->ids, &at->expected);
    }
    ck_assert_int_gt(spare, 3);
    fixture_free(at);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("move rows", &tests);
    tcase_add_loop_test(tests, rows_equal_lone_moves_and_the_model, 0, 4 * ID_STYLES);
    tcase_add_test(tests, the_deadlines_of_rows_come_due);
    tcase_add_test(tests, an_empty_set_has_nothing_to_move);
    tcase_add_test(tests, running_out_of_memory_in_rows_leaves_the_set_whole);
    return suite;
}
