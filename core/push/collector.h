/* Collects the boxes of a scope that meet any of many regions, each box once.
 *
 * It notes the subtrees that it has emptied and enters them no more, so boxes that lie in many of
 * the regions cost no more than those in one. One thread at a time. */
#ifndef CORE_PUSH_COLLECTOR_H
#define CORE_PUSH_COLLECTOR_H

#include <aabb/query.h>

/* Zero it and set `scope`, whose versions must not change while it is used. */
typedef struct aabb_collector {
    const aabb_scope *scope;
    const aabb_entry **entry; /* in the order of the calls, and within one in no order */
    size_t count, capacity;
    struct aabb_node_note *notes; /* of the nodes that it has entered, the roots first */
    size_t note_count, note_capacity;
} aabb_collector;

/* Adds the boxes that meet `region`, which may reach past the range of coordinates. Those that the
 * optional `wants` refuses are left for later calls. After a failure it can only be freed. */
aabb_status aabb_collector_add(aabb_collector *collector, const aabb_box *region,
                               aabb_entry_filter *wants, const void *context);
void aabb_collector_free(aabb_collector *collector);

#endif
