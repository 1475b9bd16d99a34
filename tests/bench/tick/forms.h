/* The ways to send a tick. Each asks for the default fields of a segment, but a packed one gets its
 * ids as numbers. Any failure is fatal. */
#ifndef TESTS_BENCH_TICK_FORMS_H
#define TESTS_BENCH_TICK_FORMS_H

#include "proto/base/body_form.h"
#include "tests/bench/common/traffic.h"

enum {
    TICK_MOVES = 1000,
    TICK_SEGMENTS = 1000,
    FORM_COUNT = 3,
};

typedef struct tick_work {
    nudge nudges[TICK_MOVES]; /* of boxes whose ids are integers */
    aabb_segment segments[TICK_SEGMENTS];
} tick_work;

typedef struct tick_form {
    const char *name;
    body_form encoding; /* of the request and of the reply */
    void (*write_body)(buffer *out, const tick_work *work);
    /* How many segments hit, by a whole response, which is terminated. */
    size_t (*count_hits)(aabb_text response);
} tick_form;

extern const tick_form tick_forms[FORM_COUNT];

#endif
