/* Cuts the boxes in order of id, and deletes those that leave nothing last. So the draft itself
 * knows each id that a new piece must avoid: the old ones, and those of the pieces so far. */
#include "core/carve/piece_id.h"
#include "core/geometry/kernel.h"
#include "core/memory/memory.h"
#include "core/set/id_sort.h"
#include "core/set/prune.h"

#include <aabb/carve.h>

enum {
    MAX_PIECES = 2 * KERNEL_AXES,
    STEPS_TO_EDIT = 16,
};

typedef struct carving {
    aabb_draft *draft;
    aabb_box space;
    aabb_work *work;
    aabb_carved *carved;
} carving;

/* The two overlap. Returns how many pieces there are. */
static size_t subtract(aabb_box rest, const aabb_box *space, aabb_box pieces[MAX_PIECES]) {
    size_t count = 0;
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        if (rest.min.axis[axis] < space->min.axis[axis]) {
            pieces[count] = rest;
            pieces[count++].max.axis[axis] = rest.min.axis[axis] = space->min.axis[axis];
        }
        if (rest.max.axis[axis] > space->max.axis[axis]) {
            pieces[count] = rest;
            pieces[count++].min.axis[axis] = rest.max.axis[axis] = space->max.axis[axis];
        }
    }
    return count;
}

static bool make_room(aabb_carved *carved, size_t more) {
    if (carved->piece_count + more <= carved->capacity) {
        return true;
    }
    const size_t capacity = 2 * (carved->piece_count + more);
    const aabb_entry **piece =
        aabb_realloc(carved->piece, carved->capacity * sizeof *piece, capacity * sizeof *piece);
    if (piece) {
        carved->piece = piece;
        carved->capacity = capacity;
    }
    return piece != NULL;
}

/* Puts a copy of `like` with that id and box, and lists it. The list has room. */
static aabb_status put_piece(const carving *self, const aabb_entry *like, const piece_id *id,
                             aabb_box box) {
    aabb_item item = aabb_entry_item(like);
    item.id = (aabb_text){id->bytes, id->length};
    item.box = box;
    aabb_status status = aabb_draft_put(self->draft, &item);
    if (status != AABB_OK) {
        return status;
    }
    self->carved->piece[self->carved->piece_count++] =
        aabb_version_find(aabb_draft_version(self->draft), item.id);
    return aabb_work_spend(self->work, STEPS_TO_EDIT) ? AABB_OK : AABB_INTERRUPTED;
}

/* The box reaches out of the space. Its first piece replaces it, and is the model of the others. */
static aabb_status cut(const carving *self, const aabb_entry *whole) {
    aabb_box boxes[MAX_PIECES];
    const size_t count = subtract(whole->box, &self->space, boxes);
    if (!make_room(self->carved, count)) {
        return AABB_NO_MEMORY;
    }
    const aabb_entry *const *first = &self->carved->piece[self->carved->piece_count];
    piece_id id;
    id.length = whole->id_length;
    memcpy(id.bytes, whole->text, id.length);
    aabb_status status = put_piece(self, whole, &id, boxes[0]);
    for (size_t i = 1; i < count && status == AABB_OK; i++) {
        const bool found = aabb_piece_id_find(aabb_draft_version(self->draft), aabb_id_of(*first),
                                              &boxes[i], self->work, &id);
        status = found ? put_piece(self, *first, &id, boxes[i]) : AABB_INTERRUPTED;
    }
    return status;
}

/* `deleted` has room for all the hits. */
static aabb_status cut_each(const carving *self, const aabb_hits *hits,
                            const aabb_entry **deleted) {
    size_t deleted_count = 0;
    aabb_status status = AABB_OK;
    for (size_t i = 0; i < hits->count && status == AABB_OK; i++) {
        const aabb_entry *whole = hits->hit[i].entry;
        if (kernel_contains(&self->space, &whole->box)) {
            deleted[deleted_count++] = whole;
            status = aabb_work_spend(self->work, STEPS_TO_EDIT) ? AABB_OK : AABB_INTERRUPTED;
        } else {
            status = cut(self, whole);
        }
    }
    return status == AABB_OK ? aabb_draft_prune(self->draft, deleted, deleted_count) : status;
}

static aabb_status cut_all(const carving *self, const aabb_hits *hits) {
    aabb_carved *carved = self->carved;
    const aabb_entry **deleted = aabb_alloc(hits->count * sizeof *deleted);
    aabb_status status = deleted ? cut_each(self, hits, deleted) : AABB_NO_MEMORY;
    aabb_free(deleted, hits->count * sizeof *deleted);
    if (status == AABB_OK && !aabb_sort_by_id((aabb_entry **)carved->piece, carved->piece_count)) {
        return AABB_NO_MEMORY;
    }
    carved->cut_count = hits->count;
    return status;
}

aabb_status aabb_draft_carve(aabb_draft *draft, const aabb_scope *choice, aabb_box space,
                             aabb_carved *carved) {
    aabb_scope scope = choice ? *choice : (aabb_scope){0};
    carved->cut_count = carved->piece_count = 0;
    if (!aabb_box_is_valid(space) || !kernel_all_below(&space.min, &space.max) ||
        scope.version_count > 0 || scope.interpolation) {
        return AABB_INVALID;
    }
    const aabb_version *version = aabb_draft_version(draft);
    scope.versions = &version;
    scope.version_count = 1;
    const aabb_region region = {.relation = AABB_OVERLAPPING, .box = space};
    aabb_hits hits = {0};
    aabb_status status = aabb_query_region(&scope, &region, (aabb_text){0}, SIZE_MAX, &hits);
    if (status == AABB_OK && hits.count > 0) {
        status = cut_all(&(carving){draft, space, scope.work, carved}, &hits);
    }
    aabb_hits_free(&hits);
    return status;
}

void aabb_carved_free(aabb_carved *carved) {
    aabb_free(carved->piece, carved->capacity * sizeof *carved->piece);
    *carved = (aabb_carved){0};
}
