#include "server/store/effects.h"
#include "server/store/replay.h"
#include "tests/support/suite.h"

static const aabb_item plain = {{"a", 1}, {{{0, 0, 0}}, {{1, 2, -0.0}}}, 1, {0}, 0};
static const aabb_item full = {{"bc", 2}, {{{0, 0, 0}}, {{1, 2, 0}}}, 6, {"[7]", 3}, 258};

#define ZERO "\0\0\0\0\0\0\0\0"
#define ONE "\x01\0\0\0\0\0\0\0"
#define BOX_BUT_LAST                                                                               \
    ZERO ZERO ZERO "\0\0\0\0\0\0\xf0\x3f"                                                          \
                   "\0\0\0\0\0\0\0\x40"
#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

/* These bytes are in users' stores, so they must never change. */
static const struct {
    effect_kind kind;
    const aabb_item *item;
    aabb_text bytes;
    uint64_t rewind_count;
} encodings[] = {
    {EFFECT_PUT, &plain, BYTES("\x01\0a" BOX_BUT_LAST "\0\0\0\0\0\0\0\x80"), 0},
    {EFFECT_PUT, &full,
     BYTES("\x71\x01"
           "bc" BOX_BUT_LAST ZERO "\x06\0\0\0"
           "\x02\x01\0\0\0\0\0\0"
           "\x03\0[7]"),
     0},
    {EFFECT_MOVE, &full,
     BYTES("\x02\x01"
           "bc" BOX_BUT_LAST ZERO),
     0},
    {EFFECT_DELETE, &full,
     BYTES("\x03\x01"
           "bc"),
     0},
    {EFFECT_TIME, &full, BYTES("\x04\0\0\0\0\0\0\x04\x40"), 0},
    {EFFECT_TIME, &full, BYTES("\x14\0\0\0\0\0\0\x04\x40\x02\x01\0\0\0\0\0\0"), 258},
};

START_TEST(an_effect_has_exactly_these_bytes) {
    aabb_text bytes = encodings[_i].bytes;
    effect change = {encodings[_i].kind, *encodings[_i].item, .time_ms = 2.5,
                     .rewind_count = encodings[_i].rewind_count};
    buffer out = {0};
    effect_write(&out, &change);
    ck_assert(aabb_text_equals(buffer_text(&out), bytes));
    ck_assert_uint_eq(effect_size(&change), bytes.length);

    aabb_text rest = bytes;
    ck_assert(effect_read(&rest, &change));
    ck_assert_uint_eq(rest.length, 0);
    out.length = 0;
    effect_write(&out, &change);
    ck_assert(aabb_text_equals(buffer_text(&out), bytes));
    buffer_free(&out);

    for (size_t length = 0; length < bytes.length; length++) {
        ck_assert(!effect_read(&(aabb_text){bytes.bytes, length}, &change));
    }
}
END_TEST

static const stored_piece nonsense[] = {
    {.revision = 7, .whole = false, .bytes = BYTES("\x03\0a")}, /* deletes what is not there */
    {.revision = 7, .whole = false, .bytes = BYTES("\x02\0a" BOX_BUT_LAST ZERO)}, /* moves it */
    {.revision = 7, .whole = true, .bytes = BYTES("\x03\0a")}, /* a snapshot has only puts */
    {.revision = 7,
     .whole = true,
     .bytes = BYTES("\x01\0a" BOX_BUT_LAST ZERO "\x01\0a" BOX_BUT_LAST ZERO)},
    {.revision = 7,
     .whole = false,
     .bytes = BYTES("\x01\0a" BOX_BUT_LAST "\0\0\0\0\0\0\xf0\x7f")}, /* infinite */
    {.revision = 7, .whole = false, .bytes = BYTES("\x05\0a" BOX_BUT_LAST ZERO)},
    {.revision = 7, .whole = false, .bytes = BYTES("\x04\0\0\0\0\0\0\xf8\x7f")}, /* no number */
    {.revision = 7,
     .whole = false,
     .bytes = BYTES("\x04\0\0\0\0\0\0\0\x40\x04" ZERO)}, /* goes back */
    {.revision = 7, .whole = false, .bytes = BYTES("\x14" ZERO ZERO)},
    {.revision = 7,
     .whole = false,
     .bytes = BYTES("\x14" ZERO ONE "\x04" ZERO)}, /* so do its restores */
    {.revision = 7, .whole = false, .bytes = BYTES("\x14\0\0\0\0\0\0\0\xc0" ONE)}, /* is negative */
    {.revision = 7, .whole = false, .bytes = BYTES("\x81\0a" BOX_BUT_LAST ZERO)},
};

START_TEST(a_record_that_makes_no_sense_is_damage) {
    aabb_set *set = aabb_set_new(6);
    replay log = {.draft = aabb_draft_begin(set)};
    problem error;
    ck_assert(!replay_piece(&log, &nonsense[_i], &error) || !replay_finish(&log, &error));
    ck_assert_str_eq(error.detail, "the store is damaged: the record of revision 7 makes no sense");
    replay_free(&log);
    aabb_draft_drop(log.draft);
    aabb_set_free(set);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("effects", &tests);
    tcase_add_loop_test(tests, an_effect_has_exactly_these_bytes, 0,
                        sizeof encodings / sizeof *encodings);
    tcase_add_loop_test(tests, a_record_that_makes_no_sense_is_damage, 0,
                        sizeof nonsense / sizeof *nonsense);
    return suite;
}
