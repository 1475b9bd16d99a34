/* Small sets that are written out box by box. Whatever cannot be done fails the running test. */
#ifndef TESTS_CORE_SMALL_SET_H
#define TESTS_CORE_SMALL_SET_H

#include <aabb/draft.h>

/* By its ranges on x, y and z. SPAN is for initialisers. */
#define SPAN(x0, x1, y0, y1, z0, z1)                                                               \
    {                                                                                              \
        .min = {{x0, y0, z0}}, .max = { {x1, y1, z1} }                                             \
    }

static inline aabb_box span(double x0, double x1, double y0, double y1, double z0, double z1) {
    return (aabb_box)SPAN(x0, x1, y0, y1, z0, z1);
}

typedef struct small_set {
    aabb_set *set;
    const aabb_version *version; /* pinned */
} small_set;

/* The boxes are on layer 1, and their ids sort in the order given, or `reversed`. */
small_set small_set_of(const aabb_box *boxes, size_t count, bool reversed);
void small_set_free(small_set *boxes);

#endif
