/* What `where` asks of an item's data. A codec makes it, in the request's arena. From then on it is
 * safe on any thread. */
#ifndef PROTO_DATA_PATTERN_H
#define PROTO_DATA_PATTERN_H

#include "proto/base/array.h"

#include <aabb/base.h>

/* Its texts are JSON, as in scanner.h, and none is -0. */
typedef struct data_condition {
    aabb_text name;
    array values; /* of aabb_text, of which the member must equal one; an absent one is null */
} data_condition;

typedef struct data_pattern {
    size_t count;
    data_condition condition[];
} data_pattern;

/* Whether the data meets every condition. Of its members with one name, the last counts. */
bool data_pattern_matches(const data_pattern *pattern, aabb_text data);

#endif
