/* Reads the members of an item's `data` where it lies, without parsing their values.
 *
 * Data is compact JSON as the codec prints it. So it has no spaces, and two strings are equal only
 * if their bytes are, as are two numbers but for 0 and -0. Safe on any thread. */
#ifndef PROTO_DATA_SCANNER_H
#define PROTO_DATA_SCANNER_H

#include <aabb/base.h>

/* Both are JSON, so the name has its quotes. */
typedef struct data_member {
    aabb_text name, value;
} data_member;

typedef struct data_scanner {
    const char *next, *end; /* the end is at the closing brace */
} data_scanner;

static inline bool data_is_object(aabb_text data) {
    return data.length > 0 && data.bytes[0] == '{';
}

/* Data that is not an object has no members. */
static inline data_scanner data_scanner_of(aabb_text data) {
    return data_is_object(data) ? (data_scanner){data.bytes + 1, data.bytes + data.length - 1}
                                : (data_scanner){0};
}

/* The next member at the top level, borrowed from the data. False if there is none. */
bool data_scanner_next(data_scanner *self, data_member *member);

#endif
