/* The first hits of many segments at once. Not installed: the daemon is its only user. */
#ifndef CORE_QUERY_SEGMENT_BATCH_H
#define CORE_QUERY_SEGMENT_BATCH_H

#include <aabb/query.h>

enum {
    /* A smaller set stays in the cache, where one walk at a time is quicker. */
    AABB_SEGMENT_BATCH_MIN_BOXES = 16 * 1024,
    /* Enough to keep the walks busy, and few enough that their hits stay in the cache. */
    AABB_SEGMENT_BATCH_SIZE = 64,
};

typedef struct aabb_segment_query {
    const aabb_version *version;
    aabb_scope scope; /* for its mask and exclusions alone */
    aabb_segment segment;
    aabb_hit hit; /* the outcome, whose entry is NULL for a miss */
} aabb_segment_query;

/* Gives each query what aabb_query_segment would with a limit of 1, and fails as that does, but
 * sooner in a large set. It allocates nothing. Safe on any thread. */
aabb_status aabb_query_segment_batch(aabb_segment_query *queries, size_t count, aabb_work *work);

#endif
