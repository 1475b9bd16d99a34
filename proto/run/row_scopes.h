/* The scopes of a block of rows, which differ if `at`, `at_time_ms`, `mask` or `self_id` is a
 * column. Failures are as in runner.h. */
#ifndef PROTO_RUN_ROW_SCOPES_H
#define PROTO_RUN_ROW_SCOPES_H

#include "proto/run/rows.h"

/* It points into itself, so it cannot be copied. */
typedef struct row_scopes {
    bool differ, differ_in_time;
    aabb_scope scope[AABB_ROWS_PER_CALL]; /* the first alone, unless they differ */
    scope_room room[AABB_ROWS_PER_CALL];
} row_scopes;

/* `options` are those in the part's request. */
void row_scopes_start(row_scopes *self, const row_part *part, const scope_options *options);

/* For a block's `add`, before anything is looked up: it sets the runner to the row's revision or
 * time. */
bool row_scopes_add(row_scopes *self, row_part *part, size_t index, const op *row,
                    const scope_options *options);

static inline const aabb_scope *row_scope_at(const row_scopes *self, size_t index) {
    return &self->scope[self->differ ? index : 0];
}

static inline aabb_rows row_scopes_of(const row_scopes *self, size_t count) {
    return self->differ ? (aabb_rows){count, .scopes = self->scope}
                        : (aabb_rows){count, .scope = self->scope};
}

#endif
