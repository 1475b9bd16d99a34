/* Doubles to decimal digits and back, by C++'s library: C has no printer of the shortest digits,
 * and its reader takes four times as long. Safe on any thread. */
#ifndef PROTO_BASE_DIGITS_H
#define PROTO_BASE_DIGITS_H

#include <aabb/base.h>

AABB_BEGIN_DECLS

enum {
    DIGITS_MAX_BYTES = 24 /* -2.2250738585072014e-308 */
};

/* The fewest that read back as the same double. Writes no terminator, and returns the end. */
char *digits_print(char *to, double value);
/* Reads the JSON number that the text starts with as the nearest double, and returns its end. NULL
 * if it is too large or too small for one. */
const char *digits_read(const char *first, const char *end, double *value);

AABB_END_DECLS

#endif
