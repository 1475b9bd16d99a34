/* The stages of coalescing, for pieces that are all of one kind. Each shortens the list and records
 * in the workspace's forest what went where. After AABB_INTERRUPTED or AABB_NO_MEMORY both mean
 * nothing, and the list can only be freed. */
#ifndef CORE_COALESCE_STAGES_H
#define CORE_COALESCE_STAGES_H

#include "core/coalesce/pieces.h"

/* Joins pieces of one cross-section until no two can. `trial_parent` is scratch, as long as the
 * workspace's forest. */
aabb_status aabb_join_by_passes(const workspace *space, uint32_t *trial_parent, piece_list *pieces);
/* The same, one join at a time: slower, but n log n however long a chain of joins is. */
aabb_status aabb_join_one_by_one(const workspace *space, piece_list *pieces);
/* As aabb_join_by_passes, within each cell of a grid that divides no piece. */
aabb_status aabb_join_by_cells(const workspace *space, uint32_t *trial_parent, const aabb_vec *grid,
                               piece_list *pieces);
/* Drops each piece that lies inside another. No two may be equal. */
aabb_status aabb_drop_nested(const workspace *space, piece_list *pieces);

#endif
