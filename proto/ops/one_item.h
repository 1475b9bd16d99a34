/* The operations behind the routes of one item, which are in no list: the id comes from the
 * path. */
#ifndef PROTO_OPS_ONE_ITEM_H
#define PROTO_OPS_ONE_ITEM_H

#include "proto/run/op.h"
#include "proto/schema/item.h"

typedef struct item_request {
    op op;
    aabb_text id;   /* the caller sets it before any body is read */
    sent_item sent; /* for a PUT */
} item_request;

/* Only the second has a body. */
extern const op_kind get_item_op, put_item_op, delete_item_op;

#endif
