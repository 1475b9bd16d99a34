/* An edit follows a chain of pointers, each a likely cache miss. Here many chains advance a link at
 * a time, so that their misses overlap. */
#include "core/index/writer.h"
#include "core/memory/cache.h"
#include "core/set/set_internal.h"

_Static_assert((int)AABB_PREFETCH_IDS <= (int)AABB_ID_MAP_MAX_GUESSES, "too many ids to guess");

void aabb_draft_prefetch(const aabb_draft *draft, const aabb_text *ids, size_t count) {
    const aabb_id_map *map = &draft->record->version.ids;
    if (!map->root) {
        return;
    }
    count = count < AABB_PREFETCH_IDS ? count : AABB_PREFETCH_IDS;
    const aabb_entry *entries[AABB_PREFETCH_IDS];
    aabb_id_map_guess(map, ids, count, entries);
    const aabb_bvh_node *holders[AABB_PREFETCH_IDS];
    for (size_t i = 0; i < count; i++) {
        holders[i] = bvh_node_numbered(&draft->bvh, entries[i]->parent);
    }
    for (size_t i = 0; i < count; i++) {
        aabb_prefetch(holders[i], sizeof *holders[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const aabb_bvh_node *parent = bvh_parent(&draft->bvh, holders[i]);
        if (parent) {
            aabb_prefetch(parent, sizeof *parent);
        }
    }
}
