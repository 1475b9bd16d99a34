#include "tests/server/held_store.h"

#include "server/store/embedded.h"
#include "tests/server/pause.h"
#include "tests/support/scratch.h"

#include <check.h>
#include <stdatomic.h>

static const store_methods *real_methods;
static store_methods held_methods;
static pause_point before_commit;
static atomic_bool holds_next, fails;

static bool commit_when_told(store *self, const store_write *writes, problem *error) {
    if (atomic_exchange(&holds_next, false)) {
        pause_here(&before_commit);
    }
    return atomic_exchange(&fails, false) ? problem_set(error, PROBLEM_STORAGE_FULL, "as told")
                                          : real_methods->commit(self, writes, error);
}

store *held_store_open(void) {
    problem error;
    store *opened = embedded_store_open(scratch_path("data"), &error);
    ck_assert_msg(opened, "%s", error.detail);
    real_methods = opened->methods;
    held_methods = *real_methods;
    held_methods.commit = commit_when_told;
    opened->methods = &held_methods;
    pause_init(&before_commit);
    return opened;
}

void held_store_hold_next(void) {
    holds_next = true;
}

void held_store_await_commit(void) {
    pause_await(&before_commit);
}

void held_store_release(void) {
    pause_end(&before_commit);
}

void held_store_fail(void) {
    fails = true;
    pause_end(&before_commit);
}
