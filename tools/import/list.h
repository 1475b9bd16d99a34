/* A growing array of any type, for a program that has no use for a part of its input: if memory
 * runs out, or a list would pass UINT32_MAX elements, it says so and exits with 1. Zero is the
 * empty list. The macros evaluate `list` more than once. */
#ifndef TOOLS_IMPORT_LIST_H
#define TOOLS_IMPORT_LIST_H

#include <stdint.h>
#include <stdlib.h>

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses): a type takes none */                      \
        uint32_t count, capacity;                                                                  \
    }

/* Makes room for `more` elements past the count. */
#define LIST_RESERVE(list, more)                                                                   \
    ((list).capacity - (list).count >= (more)                                                      \
         ? (void)0                                                                                 \
         : (void)((list).at = list_grow((list).at, &(list).capacity,                               \
                                        (uint64_t)(list).count + (more), sizeof *(list).at)))

/* Computing the value must not change the list. */
#define LIST_ADD(list, ...)                                                                        \
    (LIST_RESERVE(list, 1), (list).at[(list).count] = __VA_ARGS__, (void)(list).count++)

#define LIST_FREE(list) (free((list).at), (list).at = NULL, (list).count = (list).capacity = 0)

__attribute__((returns_nonnull)) void *list_grow(void *elements, uint32_t *capacity,
                                                 uint64_t needed, size_t element_bytes);

#endif
