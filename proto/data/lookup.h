/* Finds one member of an item's `data`, which is as scanner.h describes it. Safe on any thread. */
#ifndef PROTO_DATA_LOOKUP_H
#define PROTO_DATA_LOOKUP_H

#include <aabb/base.h>

/* Where the value of the last top-level member of that name starts, or NULL if there is none. The
 * name is JSON, with its quotes. */
const char *data_lookup(aabb_text data, aabb_text name);

#endif
