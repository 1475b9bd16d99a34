/* What every part of libaabb shares: its version, statuses and strings. */
#ifndef AABB_BASE_H
#define AABB_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define AABB_BEGIN_DECLS extern "C" {
#define AABB_END_DECLS }
#else
#define AABB_BEGIN_DECLS
#define AABB_END_DECLS
#endif

#define AABB_VERSION "1.0.0"

AABB_BEGIN_DECLS

/* Later releases may add statuses, at the end. */
typedef enum aabb_status {
    AABB_OK,
    AABB_NO_MEMORY,
    AABB_INVALID,     /* an argument breaks a stated rule */
    AABB_NOT_FOUND,   /* no such id or revision */
    AABB_DUPLICATE,   /* an id appears twice */
    AABB_INTERRUPTED, /* the caller's aabb_work asked to stop */
} aabb_status;

/* Borrowed bytes, with no terminator. `bytes` may be NULL when `length` is 0. */
typedef struct aabb_text {
    const char *bytes;
    size_t length;
} aabb_text;

static inline aabb_text aabb_text_of(const char *string) {
    aabb_text text = {string, strlen(string)};
    return text;
}

/* Orders by unsigned bytes, a prefix first. This is the order of ids. */
static inline int aabb_text_compare(aabb_text a, aabb_text b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared > 0 ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

static inline bool aabb_text_equals(aabb_text a, aabb_text b) {
    return a.length == b.length && aabb_text_compare(a, b) == 0;
}

/* Lets a caller count and bound a long computation. Zero it, then set what you need. It belongs
 * to one thread at a time and may be carried through many calls. */
typedef struct aabb_work {
    /* Asked about every 50 microseconds of work; false ends the call with AABB_INTERRUPTED.
     * It must then stay false until that call returns. NULL never stops. */
    bool (*keep_going)(void *context);
    void *context;
    uint64_t steps;    /* nodes and boxes visited so far */
    uint64_t asked_at; /* `steps` when keep_going last said to go on */
} aabb_work;

/* Adds `steps` to the count and returns whether to go on. After a refusal the next call asks again,
 * so a search hears of one that its filter met. `work` may be NULL. */
static inline bool aabb_work_spend(aabb_work *work, uint64_t steps) {
    enum {
        STEPS_BETWEEN_ASKS = 1024
    };
    if (!work) {
        return true;
    }
    work->steps += steps;
    if (work->steps - work->asked_at < STEPS_BETWEEN_ASKS || !work->keep_going) {
        return true;
    }
    if (!work->keep_going(work->context)) {
        return false;
    }
    work->asked_at = work->steps;
    return true;
}

AABB_END_DECLS

#endif
