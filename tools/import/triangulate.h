/* Splits polygons into triangles, by clipping ears. */
#ifndef TOOLS_IMPORT_TRIANGULATE_H
#define TOOLS_IMPORT_TRIANGULATE_H

#include "tools/import/scene.h"

typedef struct triangle {
    uint32_t vertex[3];
} triangle;

/* The last result, and room to work in. Zero is ready for use. One thread at a time. */
typedef struct triangulator {
    LIST(triangle) triangles;
    LIST(struct ring_corner) ring;
    LIST(struct dent) dents;
} triangulator;

/* A polygon of n corners, three or more, always gives n - 2 triangles, wound as it is. They cover
 * it exactly, also where it is concave, repeats a corner or is cut open to reach a hole. One that
 * is not flat is split as its outline appears from the axis that it faces most. One that crosses
 * itself has no inside, and is split somehow. */
void triangulate(triangulator *work, const aabb_vec *vertices, corner_list polygon);

void triangulator_free(triangulator *work);

#endif
