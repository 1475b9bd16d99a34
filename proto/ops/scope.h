/* Which boxes an operation considers: `mask`, `exclude` and `also`. */
#ifndef PROTO_OPS_SCOPE_H
#define PROTO_OPS_SCOPE_H

#include "proto/base/limits.h"
#include "proto/ops/runner.h"

typedef struct scope_options {
    bool masked;
    bool has_also; /* even if it is empty */
    uint32_t mask;
    list exclude; /* of aabb_text, sorted */
    list also;    /* of reference, sorted and unique */
} scope_options;

/* Into zeroed options. Failures are as in decoder.h. */
bool scope_decode(decoder *in, const members *found, scope_options *options);

/* Their mask and exclusions, as a scope of no versions. */
static inline aabb_scope scope_filters(const scope_options *options) {
    return (aabb_scope){
        .masked = options->masked,
        .mask = options->mask,
        .exclude = options->exclude.elements,
        .exclude_count = options->exclude.count,
    };
}

/* The options applied to a world. It points into itself, so it cannot be copied. */
typedef struct open_scope {
    aabb_scope core;
    const aabb_version *versions[LIMIT_ALSO + 1]; /* by name, this set among them */
    aabb_text names[LIMIT_ALSO + 1];
} open_scope;

/* Sets the problem when it fails. There is nothing to close. */
bool scope_open(runner *run, const scope_options *options, open_scope *scope);

#endif
