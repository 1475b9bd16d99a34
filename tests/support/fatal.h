/* Ends a benchmark, or the process of one test, with a message and a failing status. No exit
 * handler runs, so the scratch folder stays for inspection. Safe on any thread. */
#ifndef TESTS_SUPPORT_FATAL_H
#define TESTS_SUPPORT_FATAL_H

#include <aabb/base.h>

AABB_BEGIN_DECLS

__attribute__((noreturn, format(printf, 1, 2))) void fatal(const char *format, ...);
/* Returns what an allocation gave, which is then never NULL. */
__attribute__((returns_nonnull)) void *fatal_if_null(void *allocated);

static inline void fatal_unless_ok(aabb_status status, const char *action) {
    if (status != AABB_OK) {
        fatal("%s failed with aabb_status %d", action, (int)status);
    }
}

AABB_END_DECLS

#endif
