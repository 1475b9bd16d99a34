#include "proto/run/row_scopes.h"

void row_scopes_start(row_scopes *self, const row_part *part, const scope_options *options) {
    const op *request = part->run.request;
    const size_t offset = (size_t)((const char *)options - (const char *)request);
    /* The only columns of an `op` itself say when. */
    self->differ_in_time = columns_fill(request->each, 0, sizeof *request);
    self->differ = self->differ_in_time || columns_fill(request->each, offset, sizeof *options);
    self->scope[0] = part->scope->core;
    self->scope[0].work = part->run.world->work;
}

bool row_scopes_add(row_scopes *self, row_part *part, size_t index, const op *row,
                    const scope_options *options) {
    if (!self->differ) {
        return true;
    }
    if (self->differ_in_time && !op_open_revisions(&part->run, row)) {
        return false;
    }
    self->scope[index] = scope_vary(&part->run, part->scope, options, &self->room[index]);
    return true;
}
