/* Which boxes an operation considers: `mask`, `self_id`, `id_prefix`, `where`, `where_not`,
 * `exclude` and `also`. */
#ifndef PROTO_RUN_SCOPE_H
#define PROTO_RUN_SCOPE_H

#include "proto/base/limits.h"
#include "proto/data/pattern.h"
#include "proto/run/runner.h"

typedef struct sent_mask {
    uint32_t bits;
    const origin *origin; /* NULL if there is none */
} sent_mask;

typedef struct scope_options {
    sent_mask mask;
    aabb_text self_id, id_prefix;          /* empty if there is none */
    const data_pattern *where, *where_not; /* NULL if there is none */
    array exclude;                         /* of aabb_text, sorted and unique */
    array also;                            /* of reference, sorted and unique */
    bool has_also;                         /* even if it is empty */
} scope_options;

/* These are of scope_options: the group of them all, without `also`, and without `exclude` too. */
extern const value_type scope_group, one_set_scope_group, box_choice_group;
#define BOX_CHOICE_NAMES "mask", "self_id", "id_prefix", "where", "where_not"

/* What a scope's filter goes by. */
typedef struct box_filter {
    aabb_text self_id, id_prefix;
    const data_pattern *where, *where_not;
    const aabb_version *own; /* of the path's set; NULL if the scope has no other set */
    aabb_work *work;
} box_filter;

/* The options but `also`, as a scope of no versions. It borrows `room`. Its filter spends the
 * runner's work, and lets nothing through once that has said to stop. */
aabb_scope scope_filters(const runner *run, const scope_options *options, box_filter *room);

/* The options applied to a world. It points into itself, so it cannot be copied. */
typedef struct open_scope {
    aabb_scope core;
    box_filter filter;
    size_t own;                                   /* the index of this set */
    const aabb_version *versions[LIMIT_ALSO + 1]; /* by name */
    aabb_text names[LIMIT_ALSO + 1];
} open_scope;

/* Sets the problem when it fails. It borrows the runner's interpolation, and there is nothing to
 * close. */
bool scope_open(runner *run, const scope_options *options, open_scope *scope);

/* What a scope from scope_vary points to. */
typedef struct scope_room {
    box_filter filter;
    aabb_interpolation interpolation;
    const aabb_version *versions[LIMIT_ALSO + 1];
} scope_room;

/* The same sets for one row, on any thread: with that row's options, and with this set as the
 * runner now sees it. */
aabb_scope scope_vary(const runner *run, const open_scope *common, const scope_options *options,
                      scope_room *room);

#endif
