#include "server/store/replay.h"

#include "core/set/staging.h"
#include "server/store/effects.h"

#include <inttypes.h>

static bool check(aabb_status status, uint64_t revision, problem *error) {
    if (status == AABB_OK || status == AABB_NO_MEMORY) {
        return problem_check(error, status);
    }
    return store_damaged(error, "the record of revision %" PRIu64 " makes no sense", revision);
}

static aabb_status apply(replay *self, const effect *change) {
    if (change->kind == EFFECT_TIME) {
        return aabb_draft_set_clock(self->draft, change->time_ms, change->rewind_count);
    }
    if (self->snapshot) {
        return change->kind == EFFECT_PUT ? aabb_load_add(self->snapshot, &change->item, 0)
                                          : AABB_INVALID;
    }
    if (change->kind == EFFECT_PUT) {
        return aabb_draft_put(self->draft, &change->item);
    }
    return change->kind == EFFECT_MOVE
               ? aabb_draft_move(self->draft, change->item.id, change->item.box)
               : aabb_draft_delete(self->draft, change->item.id);
}

bool replay_finish(replay *self, problem *error) {
    aabb_status status = self->snapshot ? aabb_draft_replace(self->draft, self->snapshot) : AABB_OK;
    replay_free(self);
    return check(status, self->snapshot_revision, error);
}

bool replay_piece(void *context, const stored_piece *piece, problem *error) {
    replay *self = context;
    bool continues_snapshot = piece->whole && piece->revision == self->snapshot_revision;
    if (!continues_snapshot && !replay_finish(self, error)) {
        return false;
    }
    if (piece->whole && !self->snapshot) {
        self->snapshot = aabb_load_new();
        self->snapshot_revision = piece->revision;
        self->stored_bytes = 0;
        if (!self->snapshot) {
            return problem_no_memory(error);
        }
    }
    self->stored_bytes += piece->bytes.length + PIECE_OVERHEAD_BYTES;
    aabb_status status = AABB_OK;
    for (aabb_text rest = piece->bytes; rest.length > 0 && status == AABB_OK;) {
        effect change;
        status = effect_read(&rest, &change) ? apply(self, &change) : AABB_INVALID;
        if (status == AABB_NOT_FOUND && change.kind == EFFECT_DELETE && piece->may_be_pruned) {
            status = AABB_OK;
        }
    }
    return check(status, piece->revision, error);
}

void replay_free(replay *self) {
    aabb_load_free(self->snapshot);
    self->snapshot = NULL;
}
