#include "core/set/staging.h"

aabb_box aabb_move_destination(const aabb_move *move, aabb_box box) {
    if (move->kind == AABB_MOVE_TO_BOX) {
        return move->box;
    }
    return move->kind == AABB_MOVE_BY
               ? aabb_box_translate(box, move->vec)
               : aabb_box_from_half_extent(move->vec, aabb_box_half_extent(box));
}

static aabb_status make_move(aabb_draft *draft, const aabb_move *move) {
    aabb_spot spot;
    if (!aabb_draft_find(draft, move->id, &spot)) {
        return AABB_NOT_FOUND;
    }
    aabb_item item = aabb_entry_item(spot.entry);
    item.box = aabb_move_destination(move, item.box);
    item.expires_at_ms = move->expires_at_ms ? move->expires_at_ms : item.expires_at_ms;
    return aabb_draft_put_at(draft, &spot, &item);
}

static void prefetch_moves(const aabb_draft *draft, const aabb_move *moves, size_t left) {
    aabb_text ids[AABB_PREFETCH_IDS];
    size_t count = 0;
    for (; count < left && count < AABB_PREFETCH_IDS; count++) {
        ids[count] = moves[count].id;
    }
    aabb_draft_prefetch(draft, ids, count);
}

aabb_status aabb_draft_move_rows(aabb_draft *draft, const aabb_move *moves, size_t count,
                                 size_t *made) {
    for (*made = 0; *made < count; ++*made) {
        if (*made % AABB_PREFETCH_IDS == 0 && count - *made > 1) {
            prefetch_moves(draft, &moves[*made], count - *made);
        }
        aabb_status status = make_move(draft, &moves[*made]);
        if (status != AABB_OK) {
            return status;
        }
    }
    return AABB_OK;
}
