/* Shape keys and skins, at the weights and in the pose that an FBX file states. */
#ifndef TOOLS_IMPORT_FBX_DEFORM_H
#define TOOLS_IMPORT_FBX_DEFORM_H

#include "tools/import/fbx/objects.h"

typedef struct vertex_span {
    aabb_vec *at;
    uint32_t count;
} vertex_span;

/* NULL if no bone deforms it. */
const fbx_object *fbx_skin_of(const fbx_object *geometry);

/* These move a geometry's vertices, and return what is wrong, for fbx_refuse, or NULL. */

const char *fbx_apply_shapes(const fbx_object *geometry, vertex_span vertices);
/* To the world, by its posed bones. `model` places those that no bone moves. */
const char *fbx_apply_skin(const fbx_object *geometry, const fbx_object *model,
                           vertex_span vertices);

#endif
