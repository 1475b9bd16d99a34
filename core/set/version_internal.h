/* What a version is made of. */
#ifndef CORE_SET_VERSION_INTERNAL_H
#define CORE_SET_VERSION_INTERNAL_H

#include "core/block/entry.h"
#include "core/index/hull.h"
#include "core/set/id_map.h"

/* Two indexes over the same entries. */
struct aabb_version {
    aabb_bvh bvh;
    aabb_id_map ids;
    uint64_t revision;
    bool has_clock;
    double time_ms;
    uint64_t rewind_count; /* time never falls among the versions that have the same */
    aabb_hull hull;        /* only a draft's has loose faces */
};

/* For tests, on the writer's thread: whether both indexes of the newest version of a set (its open
 * draft, or else its tip) are sound and hold the same entries. */
struct aabb_set;
bool aabb_set_is_sound(const struct aabb_set *set);

#endif
