/* Which boxes an operation considers: `mask`, `exclude` and `also`. */
#ifndef PROTO_RUN_SCOPE_H
#define PROTO_RUN_SCOPE_H

#include "proto/base/limits.h"
#include "proto/run/runner.h"

typedef struct scope_options {
    bool masked;
    bool has_also; /* even if it is empty */
    uint32_t mask;
    array exclude; /* of aabb_text, sorted and unique */
    array also;    /* of reference, sorted and unique */
} scope_options;

/* The group of all three. */
extern const value_type scope_group;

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
