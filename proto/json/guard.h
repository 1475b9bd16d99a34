/* One pass over JSON's tokens, to refuse what cJSON would let by or change in silence. How the
 * tokens fit together is left to cJSON. Safe on any thread. */
#ifndef PROTO_JSON_GUARD_H
#define PROTO_JSON_GUARD_H

#include <aabb/base.h>

typedef struct placeholders placeholders;

typedef struct json_fault {
    const char *cause; /* what is wrong, as a static string; NULL if nothing is */
    size_t offset;     /* where */
    bool too_deep;     /* the fault is nesting past LIMIT_JSON_DEPTH */
} json_fault;

/* Tells `replacing`, unless it is NULL, of the tokens that it passes. */
json_fault json_guard(aabb_text text, placeholders *replacing);

static inline bool json_is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

#endif
