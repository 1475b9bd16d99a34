#include "proto/run/row_scopes.h"

void row_scopes_start(row_scopes *self, const row_part *part, const scope_options *options) {
    const op *request = part->run.request;
    const size_t offset = (size_t)((const char *)options - (const char *)request);
    self->differ_in_time = columns_fill(request->each, offsetof(op, at), sizeof request->at);
    self->differ = self->differ_in_time || columns_fill(request->each, offset, sizeof *options);
    self->scope[0] = part->scope->core;
    self->scope[0].work = part->run.world->work;
}

bool row_scopes_add(row_scopes *self, row_part *part, size_t index, const op *row,
                    const scope_options *options) {
    if (!self->differ) {
        return true;
    }
    const open_scope *common = part->scope;
    const aabb_version *const *versions = common->versions;
    if (self->differ_in_time) {
        if (!op_open_revisions(&part->run, row)) {
            return false;
        }
        versions =
            memcpy(self->versions[index], versions, common->core.version_count * sizeof *versions);
        self->versions[index][common->own] = runner_version(&part->run);
    }
    aabb_scope *scope = &self->scope[index];
    *scope = scope_filters(options, versions[common->own], &self->filter[index]);
    scope->versions = versions;
    scope->version_count = common->core.version_count;
    scope->work = part->run.world->work;
    return true;
}
