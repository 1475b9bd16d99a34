/* What a daemon has spent on a set, as it is returned. Any thread. */
#ifndef PROTO_CALL_SET_STATS_H
#define PROTO_CALL_SET_STATS_H

#include "proto/json/encode.h"
#include "proto/schema/stats.h"

static inline void set_stats_write(buffer *out, json_style style, const set_stats *stats) {
    json_encode(out, &set_stats_type, stats, style);
}

#endif
