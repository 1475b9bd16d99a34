/* Three small sets, and a stand-in for the server that runs calls against the one named "main".
 *
 * So that tables stay readable, JSON goes in and comes out with ' for ". An answer is the reply
 * less its braces and revision, or else the problem's code and then its pointer, if it has one. */
#ifndef TESTS_PROTO_FAKE_WORLD_H
#define TESTS_PROTO_FAKE_WORLD_H

#include "proto/call/call.h"

/* On y and z every box runs from 0 to 1. On x:
 *
 *     main:   a 0..1   b 1..2, layers 2, data {'hp':3}   c 4..6, layers 6
 *     level:  a 0..1, layers 8, data 'wall'   z 8..9
 *     zone:   a 0..3
 *
 * "main" got a, b and c at revisions 101, 102 and 103, and has a history of 2. Another daemon
 * holds "remote". */
void world_setup(void);
/* Gives the set of that name a manual clock at `time_ms`, as one more revision. */
void world_give_clock(const char *set, double time_ms);
/* Makes "main" anew: empty at revision 100, with a manual clock at 0 and that history. */
void world_start_clocked(size_t history);
/* Fails the test if any memory is still held. */
void world_teardown(void);

typedef struct world_settings {
    size_t max_reply_bytes;
    aabb_work work;
    int64_t now_ms;      /* the wall clock; at first 1000 */
    uint64_t rewound_to; /* the revision that replies must carry, unless 0 */
    bool shares_jobs;    /* with two more threads */
    bool drops_writes, must_be_quick;
    problem error; /* of the last call */
    bool wrote, only_deleted;
} world_settings;

extern world_settings world;

/* `op` is a row of the table, or "PUT", "GET" or "DELETE" for the item "b", or such a method, a
 * space and an id. A write that succeeds is committed. The answer lasts until the next one. */
const char *world_ask(const char *op, const char *body);
/* The same for a body as it is, in either form. It appends the reply, or returns false. */
bool world_send(const char *op, aabb_text body, body_form form, body_form reply_form,
                buffer *reply);
/* Puts a box in the set of that name, from 0 to 1 on each axis, as one more revision. */
void world_put_expiring(const char *set, const char *id, int64_t expires_at_ms);
/* The boxes of "main" on x, such as "a 0..1 b 1..2". */
const char *world_content(void);

#define WORLD_AT_FIRST "a 0..1 b 1..2 c 4..6"

typedef struct exchange {
    const char *op, *body, *answer;
    const char *content; /* afterwards; NULL for WORLD_AT_FIRST */
} exchange;

void world_check(const exchange *expected);

/* The notation above. Each result lasts until the same function is called again. */
aabb_text with_double_quotes(const char *json);
const char *with_single_quotes(aabb_text json);
const char *answer_of_problem(const problem *error);

/* `before`, `count` copies of `element` between commas, and `after`. The caller frees it. */
char *repeated(const char *before, const char *element, size_t count, const char *after);

/* Appends a packed body. The JSON is taken as it is. */
void pack_body(buffer *out, aabb_text json, aabb_text data);

/* The box from `min` to `max` on x, and from 0 to 1 on y and z. */
#define SPAN(min, max) "'min':[" #min ",0,0],'max':[" #max ",1,1]"
#define BOX(min, max) "{" SPAN(min, max) "}"

#define ROWS(table) ((int)(sizeof(table) / sizeof *(table)))

#endif
