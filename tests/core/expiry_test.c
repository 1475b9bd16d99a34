#include "core/memory/memory.h"
#include "core/set/staging.h"
#include "core/set/version_internal.h"
#include "tests/core/scene.h"
#include "tests/core/small_set.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

enum {
    IDS = 700,
    ABSENT = -1,
    NO_DEADLINE = 0,
};

/* A value: copy it to remember a state. */
typedef struct deadlines {
    int64_t of[IDS];
} deadlines;

static rng seeded;
static aabb_set *set;
static aabb_draft *draft;
static deadlines model;
static int64_t now_ms;
static numbered_id id_storage[IDS];
static aabb_text ids[IDS];

static void empty_model(void) {
    for (uint32_t i = 0; i < IDS; i++) {
        model.of[i] = ABSENT;
    }
}

static void set_up(void) {
    for (uint32_t i = 0; i < IDS; i++) {
        ids[i] = numbered_id_of(&id_storage[i], i);
    }
    empty_model();
    now_ms = 1;
    set = aabb_set_new(1);
}

static void tear_down(void) {
    aabb_set_free(set);
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

static aabb_item item_with(uint32_t index, int64_t deadline_ms) {
    model.of[index] = deadline_ms;
    return (aabb_item){
        .id = ids[index], .box = span(index, index + 1, 0, 1, 0, 1), .expires_at_ms = deadline_ms};
}

static void put(uint32_t index, int64_t deadline_ms) {
    aabb_item item = item_with(index, deadline_ms);
    if (aabb_draft_put(draft, &item) != AABB_OK) {
        ck_abort_msg("cannot put box %u", index);
    }
}

static int64_t soonest(void) {
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < IDS; i++) {
        least = model.of[i] > NO_DEADLINE && model.of[i] < least ? model.of[i] : least;
    }
    return least;
}

static void expect_model(const aabb_version *version) {
    size_t count = 0;
    for (uint32_t i = 0; i < IDS; i++) {
        const aabb_entry *entry = aabb_version_find(version, ids[i]);
        if ((entry ? aabb_entry_item(entry).expires_at_ms : ABSENT) != model.of[i]) {
            ck_abort_msg("box %u differs from the model", i);
        }
        count += entry != NULL;
    }
    ck_assert(aabb_id_map_is_sound(&version->ids));
    ck_assert_pstr_eq(aabb_bvh_validate(&version->bvh, NULL, count), NULL);
}

static size_t expire_in_model(int64_t by_ms) {
    size_t due = 0;
    for (uint32_t i = 0; i < IDS; i++) {
        if (model.of[i] > NO_DEADLINE && model.of[i] <= by_ms) {
            model.of[i] = ABSENT;
            due++;
        }
    }
    return due;
}

static size_t expire(int64_t by_ms) {
    size_t count;
    ck_assert_int_eq(aabb_draft_expire(draft, by_ms, &count), AABB_OK);
    ck_assert_uint_eq(count, expire_in_model(by_ms));
    return count;
}

static int64_t random_deadline(void) {
    return rng_below(&seeded, 4) == 0 ? NO_DEADLINE : now_ms + rng_below(&seeded, 3000);
}

/* A run of neighbours or a scattering, so that nodes both split and merge. */
static void edit_some(void) {
    uint32_t kind = rng_below(&seeded, 4);
    uint32_t stride = rng_below(&seeded, 2) ? 3 : 101;
    uint32_t index = rng_below(&seeded, IDS);
    for (uint32_t left = rng_below(&seeded, 60); left > 0; left--) {
        index = (index + stride) % IDS;
        if (kind == 0) {
            aabb_draft_delete(draft, ids[index]);
            model.of[index] = ABSENT;
        } else if (kind == 1) {
            aabb_draft_move(draft, ids[index], span(left, left, 0, 1, 0, 1));
        } else {
            put(index, random_deadline());
        }
    }
}

static void load_some(bool replace) {
    aabb_load *load = aabb_load_new();
    if (replace) {
        empty_model();
    }
    for (uint32_t i = 0, stride = 1 + rng_below(&seeded, 12); i < IDS; i += stride) {
        aabb_item item = item_with(i, random_deadline());
        aabb_load_add(load, &item, i);
    }
    ck_assert_int_eq((replace ? aabb_draft_replace : aabb_draft_upsert)(draft, load), AABB_OK);
    aabb_load_free(load);
}

/* Returns how many expired. */
static size_t write_at_random(void) {
    deadlines marked = model;
    size_t expired = 0;
    for (uint32_t steps = rng_below(&seeded, 8); steps > 0; steps--) {
        uint32_t kind = rng_below(&seeded, 16);
        if (kind == 0) {
            load_some(rng_below(&seeded, 4) == 0);
        } else if (kind == 1) {
            aabb_draft_mark(draft);
            marked = model;
        } else if (kind == 2) {
            aabb_draft_revert(draft);
            model = marked;
        } else if (kind < 7) {
            now_ms += rng_below(&seeded, rng_below(&seeded, 20) == 0 ? 3000 : 50);
            expired += expire(now_ms);
        } else {
            edit_some();
        }
    }
    return expired;
}

START_TEST(expiry_deletes_what_is_due_and_the_next_deadline_is_never_late) {
    seeded = (rng){_i};
    deadlines published = model;
    const aabb_version *unpublished = NULL;
    size_t expired = 0;
    for (int round = 0; round < 300; round++) {
        deadlines before = model;
        draft = aabb_draft_begin(set);
        expired += write_at_random();
        expect_model(aabb_draft_version(draft));
        uint32_t choice = rng_below(&seeded, 6);
        if (choice < 2) {
            aabb_draft_drop(draft);
            model = before;
        } else if (choice == 2) {
            aabb_draft_seal(draft, aabb_version_revision(aabb_draft_version(draft)));
            aabb_set_unseal(set);
            unpublished = NULL;
            model = published;
        } else {
            if (unpublished) {
                aabb_set_publish(set, unpublished);
                published = before;
            }
            unpublished = aabb_draft_seal(draft, aabb_version_revision(aabb_draft_version(draft)));
        }
        aabb_set_collect(set);
        expect_model(aabb_set_tip(set));
        ck_assert_int_le(aabb_set_next_deadline(set), soonest());
    }
    ck_assert_uint_gt(expired, 1000);
}
END_TEST

static void commit_deadlines_from(int64_t first_ms) {
    draft = aabb_draft_begin(set);
    for (uint32_t i = 0; i < IDS; i++) {
        put(i, first_ms + i);
    }
    aabb_draft_commit(draft);
}

/* Otherwise whoever waits for the next deadline would be woken for it again and again. */
START_TEST(a_search_that_finds_nothing_corrects_the_next_deadline_though_it_is_dropped) {
    ck_assert_int_eq(aabb_set_next_deadline(set), INT64_MAX);
    commit_deadlines_from(1000);
    ck_assert_int_eq(aabb_set_next_deadline(set), 1000);
    commit_deadlines_from(5000);
    draft = aabb_draft_begin(set);
    ck_assert_uint_eq(expire(4999), 0);
    aabb_draft_drop(draft);
    ck_assert_int_eq(aabb_set_next_deadline(set), 5000);
}
END_TEST

START_TEST(a_deadline_is_due_at_its_moment_and_none_is_never_due) {
    commit_deadlines_from(1000);
    draft = aabb_draft_begin(set);
    put(9, NO_DEADLINE);
    ck_assert_uint_eq(expire(999), 0);
    ck_assert_uint_eq(expire(1000), 1);
    ck_assert_uint_eq(expire(INT64_MAX), IDS - 2);
    aabb_draft_commit(draft);
    expect_model(aabb_set_tip(set));
    ck_assert_int_eq(aabb_set_next_deadline(set), INT64_MAX);
}
END_TEST

/* A few are deleted one by one, and most by a rebuild. */
START_TEST(expiry_may_find_no_memory) {
    const int64_t by_ms = _i == 0 ? IDS / 4 : IDS * 3 / 4;
    commit_deadlines_from(1);
    for (long spare = 0;; spare++) {
        size_t count;
        draft = aabb_draft_begin(set);
        memory_fail_after(spare);
        aabb_status status = aabb_draft_expire(draft, by_ms, &count);
        if (!memory_restore() || status == AABB_OK) {
            ck_assert(status == AABB_OK && spare > 0);
            break;
        }
        ck_assert_int_eq(status, AABB_NO_MEMORY);
        aabb_draft_drop(draft);
        expect_model(aabb_set_tip(set));
        ck_assert_int_eq(aabb_set_next_deadline(set), 1);
    }
    aabb_draft_commit(draft);
    expire_in_model(by_ms);
    expect_model(aabb_set_tip(set));
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("expiry", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, expiry_deletes_what_is_due_and_the_next_deadline_is_never_late, 0,
                        4);
    tcase_add_test(tests,
                   a_search_that_finds_nothing_corrects_the_next_deadline_though_it_is_dropped);
    tcase_add_test(tests, a_deadline_is_due_at_its_moment_and_none_is_never_due);
    tcase_add_loop_test(tests, expiry_may_find_no_memory, 0, 2);
    return suite;
}
