/* Entries in the order of their ids: a copy-on-write B+tree.
 *
 * The map is a value: copy it to keep a snapshot, and zero it for an empty one. It retires its own
 * nodes, but leaves entries to the caller unless a function says otherwise. After a failure it
 * holds the same entries as before. */
#ifndef CORE_SET_ID_MAP_H
#define CORE_SET_ID_MAP_H

#include "core/block/entry.h"

enum {
    AABB_ID_MAP_MAX_LEVELS = 16,
};

typedef struct aabb_id_node aabb_id_node;

typedef struct aabb_id_map {
    aabb_id_node *root;
    size_t count;
} aabb_id_map;

/* Where an id is or would be: a node and a slot on each level, the leaf at 0. Good for one edit. */
typedef struct aabb_id_path {
    aabb_id_node *node[AABB_ID_MAP_MAX_LEVELS];
    uint8_t slot[AABB_ID_MAP_MAX_LEVELS];
    unsigned levels;
} aabb_id_path;

/* The entry with this id, or NULL. Only when there is one does it leave a path, to that entry. */
aabb_entry *aabb_id_map_find(const aabb_id_map *map, aabb_text id, aabb_id_path *path);
/* The same, but for a missing id it leaves the path to where that belongs. */
aabb_entry *aabb_id_map_seek(const aabb_id_map *map, aabb_text id, aabb_id_path *path);

/* These edit at a path, and return false without memory. */
bool aabb_id_map_insert(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path, aabb_entry *entry);
bool aabb_id_map_replace(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path, aabb_entry *entry);
bool aabb_id_map_remove(aabb_id_map *map, aabb_edit *edit, aabb_id_path *path);

/* Fills an empty map with entries whose ids ascend. False without memory. */
bool aabb_id_map_build(aabb_id_map *map, aabb_edit *edit, aabb_entry *const *entries, size_t count);
/* Writes its `count` entries to `entries`, in order. */
void aabb_id_map_list(const aabb_id_map *map, aabb_entry **entries);
/* Empties the map, and retires its entries too if asked. */
void aabb_id_map_clear(aabb_id_map *map, aabb_edit *edit, bool with_entries);
/* Abandons the map, freeing its nodes and entries that were born after `stamp`. */
void aabb_id_map_discard(aabb_id_map *map, aabb_heap *heap, uint64_t stamp);

/* As aabb_version_scan and aabb_version_diff, but the difference goes by address. It also visits
 * entries that were only moved, and a few of any that it must pass one by one, so that a caller can
 * count that work. */
bool aabb_id_map_scan(const aabb_id_map *map, aabb_text first, aabb_entry_visitor *visit,
                      void *context);
bool aabb_id_map_diff(const aabb_id_map *before, const aabb_id_map *after,
                      aabb_change_visitor *visit, void *context);

/* For tests: whether every rule of the structure holds. */
bool aabb_id_map_is_sound(const aabb_id_map *map);

#endif
