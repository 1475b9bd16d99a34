/* The limits on requests and replies that are part of the protocol. Those that an operator can
 * change are defaults. */
#ifndef PROTO_BASE_LIMITS_H
#define PROTO_BASE_LIMITS_H

#include <stdint.h>

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

#define LIMIT_HEAD_BYTES (16 * KIB)
#define LIMIT_BULK_ITEM_BYTES (64 * KIB)
#define DEFAULT_BODY_BYTES (16 * MIB)
#define DEFAULT_BULK_BYTES (2 * GIB)
#define DEFAULT_REPLY_BYTES (64 * MIB)

/* Of a revision or a time: the last whole number that every JSON reader keeps exact. */
#define LIMIT_WHOLE ((INT64_C(1) << 53) - 1)
#define LIMIT_TTL_MS INT64_C(1000000000000000)

enum {
    LIMIT_SET_NAME_BYTES = 128,
    LIMIT_JSON_DEPTH = 64,
    LIMIT_BATCH_OPS = 100000,
    LIMIT_ROWS = 1000000,
    LIMIT_ROWS_PER_CALL = 10000000, /* since packed columns may share their numbers */
    LIMIT_HITS = 100000,
    LIMIT_PLANES = 64,
    LIMIT_ALSO = 64,
    LIMIT_EXCLUDE = 10000,
    LIMIT_WHERE_MEMBERS = 16,
    LIMIT_WHERE_VALUES = 256,
    LIMIT_HISTORY = 65536,
};

#endif
