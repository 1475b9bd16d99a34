/* The types of an item, as it is sent and as it is returned. */
#ifndef PROTO_SCHEMA_ITEM_H
#define PROTO_SCHEMA_ITEM_H

#include "proto/base/limits.h"
#include "proto/schema/type.h"

#include <aabb/version.h>

/* aabb_text, and int64_t. */
extern const value_type data_type, ttl_type;

/* The deadline `left_ms` after `now_ms`, or the nearest that a request could give outright, so that
 * an export can always be loaded. It is never 0, which stands for none. */
static inline int64_t deadline_after(int64_t now_ms, int64_t left_ms) {
    const int64_t deadline_ms = now_ms + left_ms;
    return deadline_ms < 1 ? 1 : deadline_ms > LIMIT_WHOLE ? LIMIT_WHOLE : deadline_ms;
}

/* An item as it is sent, before it is known when it will be stored. */
typedef struct sent_item {
    aabb_item item;
    int64_t ttl_ms; /* 0 for none */
} sent_item;

#define SENT_ITEM_DEFAULTS .item.layers = 1

static inline aabb_item sent_item_at(const sent_item *sent, int64_t now_ms) {
    aabb_item item = sent->item;
    item.expires_at_ms =
        sent->ttl_ms > 0 ? deadline_after(now_ms, sent->ttl_ms) : item.expires_at_ms;
    return item;
}

extern const value_type sent_item_type;
/* The group of all its members but the id. */
extern const value_type item_content_group;

/* Grows `whole` to have the box and the layers of `part` too. */
static inline void item_include(aabb_item *whole, const aabb_item *part) {
    whole->box = aabb_box_include(whole->box, part->box);
    whole->layers |= part->layers;
}

typedef struct item_result {
    unsigned present;
    aabb_item item;
} item_result;

/* Borrows the item's text. */
item_result item_result_of(aabb_item item);

extern const value_type item_result_type;

#endif
