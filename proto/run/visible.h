/* The member `visible`, by which a query keeps only the boxes that can be seen. One thread at a
 * time. Failures are as in runner.h. */
#ifndef PROTO_RUN_VISIBLE_H
#define PROTO_RUN_VISIBLE_H

#include "proto/run/scope.h"

#include <aabb/visibility.h>

typedef struct visible_options {
    bool is_given, has_from;
    position from;
    scope_options blockers;
} visible_options;

/* Of visible_options, for a query that can have a `point` or a `sphere`. */
extern const value_type visible_group;

/* Its members are private. It points into itself, so it cannot be copied. */
typedef struct visible_filter {
    aabb_scope query, blockers;
    aabb_sight sight;
    scope_room room;
} visible_filter;

/* What differs from row to row. */
typedef struct viewer {
    aabb_vec point; /* the default of `from` */
    aabb_text self_id;
} viewer;

/* Makes `scope` let through only what can be seen, in this set as the runner now sees it.
 * `blockers` are those of the options. The scope then borrows the filter. */
bool visible_filter_start(visible_filter *self, runner *run, const visible_options *options,
                          const open_scope *blockers, viewer who, aabb_scope *scope);

#endif
