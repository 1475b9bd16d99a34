/* A counted run of elements, whose memory is someone else's. Zero is the empty array. */
#ifndef PROTO_BASE_ARRAY_H
#define PROTO_BASE_ARRAY_H

#include <stddef.h>

typedef struct array {
    void *elements;
    size_t count;
} array;

/* Sorts elements that each start with an aabb_text by that text, and drops the repeats. */
void array_sort_unique(array *texts, size_t element_bytes);

#endif
