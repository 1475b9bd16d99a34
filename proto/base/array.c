#include "proto/base/array.h"

#include <aabb/base.h>
#include <stdlib.h>

static int compare_texts(const void *a, const void *b) {
    return aabb_text_compare(*(const aabb_text *)a, *(const aabb_text *)b);
}

void array_sort_unique(array *texts, size_t element_bytes) {
    if (texts->count < 2) {
        return;
    }
    qsort(texts->elements, texts->count, element_bytes, compare_texts);
    char *first = texts->elements;
    char *kept = first;
    for (size_t i = 1; i < texts->count; i++) {
        const char *next = first + i * element_bytes;
        if (compare_texts(kept, next) != 0) {
            kept += element_bytes;
            memmove(kept, next, element_bytes);
        }
    }
    texts->count = (size_t)(kept - first) / element_bytes + 1;
}
