/* An edit follows a chain of pointers, each a likely cache miss. Here many chains advance a link at
 * a time, so that their misses overlap. */
#include "core/set/id_group.h"
#include "core/set/set_internal.h"

_Static_assert((int)AABB_PREFETCH_IDS <= (int)AABB_GROUP_MAX, "too many ids to guess");

void aabb_draft_prefetch(const aabb_draft *draft, const aabb_text *ids, size_t count) {
    const aabb_id_map *map = &draft->record->version.ids;
    if (!map->root) {
        return;
    }
    count = count < AABB_PREFETCH_IDS ? count : AABB_PREFETCH_IDS;
    aabb_id_group group;
    aabb_id_group_guess(&group, map, ids, count);
    aabb_bvh_prefetch(&draft->bvh, group.entry, count);
}
