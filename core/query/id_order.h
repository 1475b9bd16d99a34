/* Putting a few hits in order of id. */
#ifndef CORE_QUERY_ID_ORDER_H
#define CORE_QUERY_ID_ORDER_H

#include <aabb/query.h>

enum {
    ID_ORDER_MAX_HITS = 64
};

/* By id, then source. There are at most ID_ORDER_MAX_HITS. */
void aabb_hits_order_by_id(aabb_hit *hits, size_t count);

#endif
