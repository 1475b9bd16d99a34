/* Finding a group of ids side by side, and replacing their entries. */
#ifndef CORE_SET_ID_GROUP_H
#define CORE_SET_ID_GROUP_H

#include "core/block/group.h"
#include "core/set/id_map.h"
#include "core/set/id_node.h"

/* Where some ids are, of which several may be the same. Good until an id is inserted or removed. */
typedef struct aabb_id_group {
    size_t count; /* at most AABB_GROUP_MAX */
    uint8_t slot[AABB_ID_MAP_MAX_LEVELS][AABB_GROUP_MAX];
    const aabb_entry *entry[AABB_GROUP_MAX]; /* as it was found */
    aabb_id_node *leaf[AABB_GROUP_MAX];      /* once the group is owned */
} aabb_id_group;

/* Leads each id to an entry that is probably its own. The map must not be empty. */
void aabb_id_group_guess(aabb_id_group *group, const aabb_id_map *map, const aabb_text *ids,
                         size_t count);
/* Finds the ids, up to the first that is missing, and counts those. */
void aabb_id_group_find(aabb_id_group *group, const aabb_id_map *map, const aabb_text *ids,
                        size_t count);
/* Makes all nodes on the group's paths the edit's own. False without memory. */
bool aabb_id_group_own(aabb_id_group *group, aabb_id_map *map, aabb_edit *edit);

/* In a group that is owned, the pointer to an id's entry, which the caller may replace. */
static inline void **aabb_id_group_link(const aabb_id_group *group, size_t index) {
    return &group->leaf[index]->child[group->slot[0][index]];
}

/* The entry that an id has now, after any such replacements, also by way of another group. */
static inline const aabb_entry *aabb_id_group_current(const aabb_id_group *group, size_t index,
                                                      const aabb_id_map *map) {
    const aabb_id_node *node = map->root;
    while (node->level > 0) {
        node = node->child[group->slot[node->level][index]];
    }
    return node->child[group->slot[0][index]];
}

/* The map must hear of each deadline that such a replacement brings. */
void aabb_id_group_admit_deadline(const aabb_id_group *group, size_t index, aabb_id_map *map,
                                  int64_t deadline_ms);

#endif
