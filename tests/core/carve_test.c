#include "core/memory/memory.h"
#include "core/set/version_internal.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/failing_memory.h"
#include "tests/support/kept.h"
#include "tests/support/suite.h"

#include <aabb/carve.h>

#define ROWS(table) ((int)(sizeof(table) / sizeof *(table)))
#define HEX "0123456789abcdef"

enum {
    RANDOM_BOXES = 150,
    ENDING_BYTES = 17,
};

/* From [0,3] on x, a carve of MIDDLE leaves [0,1] and [2,3]. */
static const aabb_box BAR = SPAN(0, 3, 0, 1, 0, 1), MIDDLE = SPAN(1, 2, 0, 1, 0, 1);

static aabb_set *set;
static aabb_draft *draft;
static aabb_carved carved;

static void setup(void) {
    set = aabb_set_new(0);
    draft = aabb_draft_begin(set);
}

static void teardown(void) {
    aabb_draft_drop(draft);
    ck_assert(aabb_set_is_sound(set));
    aabb_set_free(set);
    aabb_carved_free(&carved);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static void commit(void) {
    aabb_draft_commit(draft);
    draft = aabb_draft_begin(set);
}

static void put(const char *id, aabb_box box) {
    ck_assert_int_eq(aabb_draft_put(draft, &(aabb_item){.id = aabb_text_of(id), .box = box}),
                     AABB_OK);
}

static void carve(aabb_box space) {
    ck_assert_int_eq(aabb_draft_carve(draft, NULL, space, &carved), AABB_OK);
}

static const aabb_entry *find(const char *id) {
    return aabb_version_find(aabb_draft_version(draft), aabb_text_of(id));
}

static bool has_box(const char *id, aabb_box box) {
    return find(id) && aabb_box_equals(aabb_entry_box(find(id)), box);
}

static size_t box_count(void) {
    return aabb_version_count(aabb_draft_version(draft));
}

static bool is_named_after(const aabb_entry *piece, const char *stem) {
    const char *id = kept_copy(aabb_entry_id(piece));
    const size_t length = strlen(stem);
    return strlen(id) == length + ENDING_BYTES && strncmp(id, stem, length) == 0 &&
           id[length] == '~' && strspn(id + length + 1, HEX) == ENDING_BYTES - 1;
}

/* The id of the first listed piece that has that box. */
static const char *piece_with(aabb_box box) {
    for (size_t i = 0; i < carved.piece_count; i++) {
        if (aabb_box_equals(aabb_entry_box(carved.piece[i]), box)) {
            return kept_copy(aabb_entry_id(carved.piece[i]));
        }
    }
    ck_abort_msg("no piece has that box");
}

START_TEST(a_notch_leaves_three_pieces) {
    put("rock", span(0, 4, 0, 4, 0, 1));
    carve(span(1, 2, 3, 5, -9, 9));
    ck_assert_uint_eq(carved.cut_count, 1);
    ck_assert_uint_eq(carved.piece_count, 3);
    ck_assert_str_eq(piece_with(span(0, 1, 0, 4, 0, 1)), "rock");
    ck_assert(is_named_after(find(piece_with(span(2, 4, 0, 4, 0, 1))), "rock"));
    ck_assert(is_named_after(find(piece_with(span(1, 2, 0, 3, 0, 1))), "rock"));
}
END_TEST

/* Each is carved by the cube from 0 to 2. */
static const struct {
    aabb_box box;
    size_t cut_count, piece_count;
} shapes[] = {
    {SPAN(-1, 3, -1, 3, -1, 3), 1, 6},    {SPAN(0, 2, 0, 2, 0, 2), 1, 0},
    {SPAN(2, 3, 0, 2, 0, 2), 0, 0},       {SPAN(1, 1, 1, 1, 1, 1), 1, 0},
    {SPAN(1, 1, 1, 1, 2, 2), 0, 0},       {SPAN(-1, 3, 1, 1, -1, 3), 1, 4},
    {SPAN(-1, 3, 0, 0, -1, 3), 0, 0},     {SPAN(-1, 3, 1, 1, 1, 1), 1, 2},
    {SPAN(-5e-324, 2, 0, 2, 0, 2), 1, 1}, {SPAN(-1e15, 5e-324, 0, 2, 0, 2), 1, 1},
};

START_TEST(contact_cuts_nothing_and_a_flat_box_inside_is_cut) {
    put("a", shapes[_i].box);
    carve(span(0, 2, 0, 2, 0, 2));
    ck_assert_uint_eq(carved.cut_count, shapes[_i].cut_count);
    ck_assert_uint_eq(carved.piece_count, shapes[_i].piece_count);
    ck_assert_uint_eq(box_count(), 1 - carved.cut_count + carved.piece_count);
}
END_TEST

/* Against a plain version. */

static aabb_box random_box(rng *random, uint32_t least_size) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = (double)rng_below(random, 6) - 4;
        box.max.axis[axis] = box.min.axis[axis] + least_size + rng_below(random, 6);
    }
    return box;
}

/* Each box has its id as its data, so a piece tells whose it is. */
static void put_random_boxes(rng *random) {
    for (uint32_t number = 0; number < RANDOM_BOXES; number++) {
        const aabb_text id = aabb_text_of(kept_printf("%u", number));
        const aabb_box box = random_box(random, 0);
        const aabb_item item = {id, box, 1 + number % 3, id, number % 4 == 0 ? 1000 + number : 0};
        ck_assert_int_eq(aabb_draft_put(draft, &item), AABB_OK);
    }
    commit();
}

static bool is_cut(aabb_box box, aabb_box space) {
    bool cut = true;
    for (int axis = 0; axis < 3; axis++) {
        cut &= fmin(box.max.axis[axis] - space.min.axis[axis],
                    space.max.axis[axis] - box.min.axis[axis]) > 0;
    }
    return cut;
}

static size_t plain_pieces(aabb_box b, aabb_box space, aabb_box *pieces) {
    const aabb_box in = aabb_box_intersection(b, space);
    const aabb_box sides[6] = {
        SPAN(b.min.x, in.min.x, b.min.y, b.max.y, b.min.z, b.max.z),
        SPAN(in.max.x, b.max.x, b.min.y, b.max.y, b.min.z, b.max.z),
        SPAN(in.min.x, in.max.x, b.min.y, in.min.y, b.min.z, b.max.z),
        SPAN(in.min.x, in.max.x, in.max.y, b.max.y, b.min.z, b.max.z),
        SPAN(in.min.x, in.max.x, in.min.y, in.max.y, b.min.z, in.min.z),
        SPAN(in.min.x, in.max.x, in.min.y, in.max.y, in.max.z, b.max.z),
    };
    size_t count = 0;
    for (int side = 0; side < 6; side++) {
        if (sides[side].min.axis[side / 2] < sides[side].max.axis[side / 2]) {
            pieces[count++] = sides[side];
        }
    }
    return count;
}

static bool has_piece(const aabb_item *whole, aabb_box box, bool is_first) {
    for (size_t i = 0; i < carved.piece_count; i++) {
        const aabb_item piece = aabb_entry_item(carved.piece[i]);
        if (aabb_box_equals(piece.box, box) && aabb_text_equals(piece.data, whole->data)) {
            return piece.layers == whole->layers && piece.expires_at_ms == whole->expires_at_ms &&
                   aabb_version_find(aabb_draft_version(draft), piece.id) == carved.piece[i] &&
                   (is_first ? aabb_text_equals(piece.id, whole->id)
                             : is_named_after(carved.piece[i], kept_copy(whole->id)));
        }
    }
    return false;
}

static bool ends_in_no_7(const void *context, const aabb_entry *entry) {
    (void)context;
    const aabb_text id = aabb_entry_id(entry);
    return id.bytes[id.length - 1] != '7';
}

typedef struct plain_carve {
    aabb_box space;
    bool chooses; /* layer 2, but neither "1" nor an id that ends in 7 */
    size_t cut_count, piece_count;
} plain_carve;

/* Returns whether the draft has what should become of the entry. */
static bool check_entry(void *context, const aabb_entry *entry) {
    plain_carve *plain = context;
    const aabb_item item = aabb_entry_item(entry);
    const aabb_entry *now = aabb_version_find(aabb_draft_version(draft), item.id);
    const bool is_chosen = (item.layers & 2) && ends_in_no_7(NULL, entry) &&
                           !aabb_text_equals(item.id, aabb_text_of("1"));
    if (!is_cut(item.box, plain->space) || (plain->chooses && !is_chosen)) {
        return now == entry;
    }
    aabb_box pieces[6];
    const size_t count = plain_pieces(item.box, plain->space, pieces);
    plain->cut_count++;
    plain->piece_count += count;
    bool is_right = count > 0 || !now;
    for (size_t i = 0; i < count; i++) {
        is_right &= has_piece(&item, pieces[i], i == 0);
    }
    return is_right;
}

static bool pieces_ascend(void) {
    bool ascend = true;
    for (size_t i = 1; i < carved.piece_count; i++) {
        ascend &= aabb_text_compare(aabb_entry_id(carved.piece[i - 1]),
                                    aabb_entry_id(carved.piece[i])) < 0;
    }
    return ascend;
}

START_TEST(random_boxes_are_cut_as_a_plain_version_cuts_them) {
    rng random = {(uint64_t)_i};
    put_random_boxes(&random);
    const aabb_version *before = aabb_set_pin(set);
    const aabb_text excluded = aabb_text_of("1");
    const aabb_scope choice = {.masked = true,
                               .mask = 2,
                               .exclude = &excluded,
                               .exclude_count = 1,
                               .filter = ends_in_no_7};
    for (int round = 0; round < 12; round++) {
        /* The first takes nearly all, which deletes by another way. */
        plain_carve plain = {.space = round ? random_box(&random, 1) : span(-4, 9, -9, 9, -9, 5),
                             .chooses = round % 2};
        ck_assert_int_eq(
            aabb_draft_carve(draft, plain.chooses ? &choice : NULL, plain.space, &carved), AABB_OK);
        ck_assert(aabb_version_scan(before, (aabb_text){0}, check_entry, &plain));
        ck_assert_uint_eq(carved.cut_count, plain.cut_count);
        ck_assert_uint_eq(carved.piece_count, plain.piece_count);
        ck_assert_uint_eq(box_count(), RANDOM_BOXES - plain.cut_count + plain.piece_count);
        ck_assert(pieces_ascend());
        aabb_draft_revert(draft);
    }
    aabb_version_unpin(before);
}
END_TEST

/* Ids. */

static bool is_in_draft(void *context, const aabb_entry *entry) {
    (void)context;
    return has_box(kept_copy(aabb_entry_id(entry)), aabb_entry_box(entry));
}

START_TEST(how_the_set_was_built_does_not_matter) {
    rng random = {(uint64_t)_i};
    put_random_boxes(&random);
    for (int round = 0; round < 4; round++) {
        aabb_set *twin = freshly_loaded(aabb_draft_version(draft));
        aabb_draft *twin_draft = aabb_draft_begin(twin);
        const aabb_box space = random_box(&random, 1);
        ck_assert_int_eq(aabb_draft_carve(twin_draft, NULL, space, &carved), AABB_OK);
        carve(space);
        const aabb_version *other = aabb_draft_version(twin_draft);
        ck_assert_uint_eq(aabb_version_count(other), box_count());
        ck_assert(aabb_version_scan(other, (aabb_text){0}, is_in_draft, NULL));
        aabb_draft_drop(twin_draft);
        aabb_set_free(twin);
        commit();
    }
}
END_TEST

/* Both the id and the stem of its pieces start with that many x. */
static const struct {
    size_t padding;
    const char *id, *stem;
} names[] = {
    {0, "a~" HEX, "a"},
    {0, "a~0123456789ABCDEF", "a"},
    {0, "~" HEX, ""},
    {0, "a~" HEX "~" HEX, "a~" HEX},
    {0, HEX, HEX},
    {0, "a~" HEX "0", "a~" HEX "0"},
    {0, "a~0123456789abcde", "a~0123456789abcde"},
    {0, "a~g123456789abcdef", "a~g123456789abcdef"},
    {0, "a-" HEX, "a-" HEX},
    {238, "y", "y"},
    {238, "yz", "y"},
    {238, "y~" HEX, "y"},
    {238, "yz" HEX, "y"},
    {237, "\xc3\xa9z", "\xc3\xa9"},
    {238, "\xc3\xa9", ""},
    {236, "\xf0\x9f\xaa\xa8", ""},
    {234, "\x80\x80\x80\x80\x80\x80\x80", "\x80\x80"},
};

START_TEST(a_new_id_is_the_stem_and_an_ending) {
    const char *padding = kept_repeat("x", names[_i].padding);
    const char *id = kept_printf("%s%s", padding, names[_i].id);
    put(id, BAR);
    carve(MIDDLE);
    ck_assert_str_eq(piece_with(span(0, 1, 0, 1, 0, 1)), id);
    ck_assert(is_named_after(find(piece_with(span(2, 3, 0, 1, 0, 1))),
                             kept_printf("%s%s", padding, names[_i].stem)));
}
END_TEST

/* The box that has the wanted id is far away, is deleted by the carve, or is cut by it. */
static const aabb_box holders[] = {SPAN(7, 8, 0, 1, 0, 1), SPAN(1, 2, 0, 1, 0, 1),
                                   SPAN(1, 9, 0, 1, 0, 1)};

START_TEST(an_id_that_the_set_had_is_not_taken) {
    /* The holder's id sorts before this one, so it has its turn first. */
    const char *whole = "a~ffffffffffffffff";
    const aabb_box upper = span(2, 3, 0, 1, 0, 1);
    put(whole, BAR);
    commit();
    carve(MIDDLE);
    const char *wanted = piece_with(upper);
    aabb_draft_revert(draft);
    put(wanted, holders[_i]);
    carve(MIDDLE);
    ck_assert_str_ne(piece_with(upper), wanted);
    ck_assert(is_named_after(find(piece_with(upper)), "a"));
    ck_assert_uint_eq(box_count(), _i == 1 ? 2 : 3);
}
END_TEST

START_TEST(equal_boxes_of_one_stem_get_pieces_of_their_own) {
    for (int i = 0; i < 100; i++) {
        put(kept_printf("%s%d", kept_repeat("x", 239), i), BAR);
    }
    carve(MIDDLE);
    ck_assert_uint_eq(box_count(), 200);
    ck_assert(carved.piece_count == 200 && pieces_ascend());
}
END_TEST

/* The ids have one stem, and the bits of the second's min.x are those in which their hashes differ.
 * So the upper pieces of both want the same id. */
START_TEST(two_pieces_of_one_carve_do_not_take_the_same_id) {
    const char *ids[] = {"a", "a~1111111111111111"};
    const double min_x[] = {0, -0x1.a06cd27b71de5p-191};
    const aabb_box space = span(-1, 2, 1, 2, -1, 2);
    const char *wanted[2];
    for (int i = 0; i < 2; i++) {
        put(ids[i], span(min_x[i], 1, 0, 3, 0, 1));
        carve(space);
        wanted[i] = piece_with(span(min_x[i], 1, 2, 3, 0, 1));
        aabb_draft_revert(draft);
    }
    ck_assert_str_eq(wanted[0], wanted[1]);
    for (int i = 0; i < 2; i++) {
        put(ids[i], span(min_x[i], 1, 0, 3, 0, 1));
    }
    carve(space);
    ck_assert(box_count() == 4 && carved.piece_count == 4 && pieces_ascend());
    ck_assert(has_box(wanted[0], span(0, 1, 2, 3, 0, 1)));
    ck_assert(is_named_after(find(piece_with(span(min_x[1], 1, 2, 3, 0, 1))), "a"));
}
END_TEST

START_TEST(carving_the_same_box_again_does_not_get_dearer) {
    aabb_work work = {0};
    for (size_t round = 1; round <= 300; round++) {
        put("a", BAR);
        work.steps = 0;
        ck_assert_int_eq(aabb_draft_carve(draft, &(aabb_scope){.work = &work}, MIDDLE, &carved),
                         AABB_OK);
        ck_assert_uint_eq(box_count(), 1 + round);
    }
    ck_assert_uint_lt(work.steps, 600);
}
END_TEST

/* Failures. */

static const aabb_box bad_spaces[] = {
    SPAN(1, 1, 0, 1, 0, 1), SPAN(0, 1, 0.5, 0.5, 0, 1), SPAN(0, 1, 0, 1, -0.0, 0),
    SPAN(2, 1, 0, 1, 0, 1), SPAN(0, NAN, 0, 1, 0, 1),   SPAN(0, INFINITY, 0, 1, 0, 1),
};

START_TEST(a_bad_space_or_a_scope_with_versions_is_invalid) {
    put("a", BAR);
    for (int i = 0; i < ROWS(bad_spaces); i++) {
        ck_assert_int_eq(aabb_draft_carve(draft, NULL, bad_spaces[i], &carved), AABB_INVALID);
    }
    const aabb_version *version = aabb_draft_version(draft);
    const aabb_scope scope = {.versions = &version, .version_count = 1};
    ck_assert_int_eq(aabb_draft_carve(draft, &scope, MIDDLE, &carved), AABB_INVALID);
    ck_assert(has_box("a", BAR));
}
END_TEST

static const aabb_box spaces[] = {SPAN(-1, 1, -1, 1, -1, 1), SPAN(-4, 9, -9, 9, -9, 5)};

START_TEST(every_allocation_may_fail) {
    put_random_boxes(&(rng){1});
    aabb_status status = AABB_NO_MEMORY;
    long spare = 0;
    for (; status != AABB_OK; spare++) {
        memory_fail_after(spare);
        status = aabb_draft_carve(draft, NULL, spaces[_i], &carved);
        ck_assert_int_eq(status, memory_restore() ? AABB_NO_MEMORY : AABB_OK);
        aabb_carved_free(&carved);
        aabb_draft_drop(draft);
        ck_assert(aabb_set_is_sound(set));
        draft = aabb_draft_begin(set);
    }
    ck_assert_int_gt(spare, 5);
}
END_TEST

typedef struct step_limit {
    aabb_work work;
    uint64_t steps;
} step_limit;

static bool is_within_limit(void *context) {
    const step_limit *limit = context;
    return limit->work.steps < limit->steps;
}

START_TEST(an_interrupted_carve_can_be_reverted) {
    put_random_boxes(&(rng){1});
    const aabb_version *before = aabb_set_pin(set);
    aabb_status status = AABB_INTERRUPTED;
    uint64_t limit = 0;
    for (; status != AABB_OK; limit += 500) {
        step_limit allowed = {{.keep_going = is_within_limit, .context = &allowed}, limit};
        status = aabb_draft_carve(draft, &(aabb_scope){.work = &allowed.work}, spaces[_i], &carved);
        ck_assert(status == AABB_OK || status == AABB_INTERRUPTED);
        ck_assert_uint_le(allowed.work.steps, limit + 1100);
        aabb_draft_revert(draft);
        ck_assert_uint_eq(box_count(), RANDOM_BOXES);
        ck_assert(aabb_version_scan(before, (aabb_text){0}, is_in_draft, NULL));
    }
    ck_assert_uint_gt(limit, 1000);
    aabb_version_unpin(before);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("carve", &tests);
    tcase_add_checked_fixture(tests, setup, teardown);
    tcase_add_test(tests, a_notch_leaves_three_pieces);
    tcase_add_loop_test(tests, contact_cuts_nothing_and_a_flat_box_inside_is_cut, 0, ROWS(shapes));
    tcase_add_loop_test(tests, random_boxes_are_cut_as_a_plain_version_cuts_them, 0, 8);
    tcase_add_loop_test(tests, how_the_set_was_built_does_not_matter, 0, 3);
    tcase_add_loop_test(tests, a_new_id_is_the_stem_and_an_ending, 0, ROWS(names));
    tcase_add_loop_test(tests, an_id_that_the_set_had_is_not_taken, 0, ROWS(holders));
    tcase_add_test(tests, equal_boxes_of_one_stem_get_pieces_of_their_own);
    tcase_add_test(tests, two_pieces_of_one_carve_do_not_take_the_same_id);
    tcase_add_test(tests, carving_the_same_box_again_does_not_get_dearer);
    tcase_add_test(tests, a_bad_space_or_a_scope_with_versions_is_invalid);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, ROWS(spaces));
    tcase_add_loop_test(tests, an_interrupted_carve_can_be_reverted, 0, ROWS(spaces));
    return suite;
}
