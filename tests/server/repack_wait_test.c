/* When the repacking of a set that is often compacted waits. Times here are made up. */
#include "core/memory/memory.h"
#include "server/engine/write/repack.h"
#include "tests/server/either_store.h"
#include "tests/server/fixture.h"
#include "tests/support/kept.h"

#include <unistd.h>

static int64_t at_ms(int64_t ms) {
    return (1000 + ms) * NS_PER_MS;
}

static void snapshot_at(set_repack *state, int64_t ms) {
    repack_note_snapshot(state, at_ms(ms - 50), at_ms(ms));
}

static bool is_due(set_repack *state, int64_t ms) {
    return repack_is_due(state, true, false, at_ms(ms));
}

START_TEST(snapshots_that_are_far_apart_delay_nothing) {
    set_repack state = {0};
    for (int64_t ms = 0; ms < 10000; ms += 2000) {
        snapshot_at(&state, ms);
        ck_assert(is_due(&state, ms));
        ck_assert(!repack_has_waited(&state, at_ms(ms + 1500)));
    }
}
END_TEST

START_TEST(it_waits_until_snapshots_end_or_memory_is_short) {
    set_repack state = {0};
    snapshot_at(&state, 0);
    snapshot_at(&state, 200);
    ck_assert(repack_is_due(&state, true, true, at_ms(210)));
    ck_assert(!is_due(&state, 220));
    ck_assert(!repack_has_waited(&state, at_ms(1100)));
    ck_assert(repack_has_waited(&state, at_ms(1300)));
    ck_assert(is_due(&state, 1300));
    ck_assert(!repack_has_waited(&state, at_ms(1400)));
}
END_TEST

/* In the second round each snapshot fills the holes. */
START_TEST(holes_that_no_snapshot_fills_wait_only_so_long) {
    set_repack state = {0};
    snapshot_at(&state, -200);
    for (int64_t ms = 0; ms < 8000; ms += 200) {
        if (_i == 1) {
            ck_assert(!repack_is_due(&state, false, false, at_ms(ms - 10)));
        }
        snapshot_at(&state, ms);
        ck_assert_int_eq(is_due(&state, ms), _i == 0 && ms >= 5000);
    }
}
END_TEST

/* Every move of all the boxes makes a compaction due. The delete leaves a box on every page. */
START_TEST(a_busy_set_is_repacked_once_nobody_writes_to_it) {
    enum {
        BOXES = 20000
    };
    the_harness.store = either_store_open_empty();
    start_harness();
    size_t idle_bytes = aabb_memory_used();
    load_row(BOXES);
    size_t loaded_bytes = aabb_memory_used() - idle_bytes;
    kept_stream ids;
    kept_stream_open(&ids);
    for (int i = 0; i < BOXES; i++) {
        if (i % 16 != 0) {
            fprintf(ids.file, ",\"b%d\"", i);
        }
    }
    const char *most = kept_stream_close(&ids).bytes + 1;
    for (int i = 0; i < 6; i++) {
        expect(200, "POST /v1/sets/s/move",
               kept_printf("{\"by\":[0,0,0.01],\"each\":{\"id\":[%s]}}", most));
    }
    expect(200, "POST /v1/sets/s/delete", kept_printf("{\"ids\":[%s]}", most));
    while (aabb_memory_used() > idle_bytes + loaded_bytes / 3) {
        usleep(10000);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_harness("repack wait", &tests);
    tcase_add_test(tests, snapshots_that_are_far_apart_delay_nothing);
    tcase_add_test(tests, it_waits_until_snapshots_end_or_memory_is_short);
    tcase_add_loop_test(tests, holes_that_no_snapshot_fills_wait_only_so_long, 0, 2);
    tcase_add_test(tests, a_busy_set_is_repacked_once_nobody_writes_to_it);
    return suite;
}
