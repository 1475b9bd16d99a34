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

json_fault json_guard(aabb_text text);

enum {
    JSON_NO_OPS = -1
};

/* The same, and tells `replacing` of the tokens that it passes. The objects that lie inside
 * `op_depth` others or arrays are ops, and the arrays in their "each" are columns. */
json_fault json_guard_and_replace(aabb_text text, int op_depth, placeholders *replacing);

/* The length of the token, array or object that a part of a guarded text starts with. */
size_t json_first_value_bytes(aabb_text text);

static inline bool json_is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

#endif
