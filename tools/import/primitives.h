/* The points, lines and triangles of a mesh, where a node puts them. */
#ifndef TOOLS_IMPORT_PRIMITIVES_H
#define TOOLS_IMPORT_PRIMITIVES_H

#include "tools/import/scene.h"

/* A triangle's corners run counterclockwise as seen from its front. */
typedef struct primitive {
    aabb_vec corner[3];
    uint32_t corner_count;
    uint32_t number; /* in its mesh, from 0 */
    uint32_t layers;
} primitive;

/* The primitive is lent for the call. Returns false to stop. */
typedef bool primitive_visitor(void *context, const primitive *each);

/* These return false if the visitor did. */
bool primitives_of_mesh(const scene *in, const scene_node *node, scene_mesh placed,
                        primitive_visitor *visit, void *context);
bool primitives_of_scene(const scene *in, primitive_visitor *visit, void *context);

#endif
