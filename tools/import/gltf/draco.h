/* The Draco library, for C. */
#ifndef TOOLS_IMPORT_GLTF_DRACO_H
#define TOOLS_IMPORT_GLTF_DRACO_H

#include "tools/import/gltf/component.h"

#include <aabb/base.h>

AABB_BEGIN_DECLS

/* A mesh, or a point cloud. */
typedef struct draco_geometry draco_geometry;

/* NULL if the bytes cannot be decoded. */
draco_geometry *draco_decode(const char *bytes, size_t length);
/* Accepts NULL. */
void draco_free(draco_geometry *geometry);

uint32_t draco_point_count(const draco_geometry *geometry);

/* Lends three indices for each triangle. NULL if there are none. */
const uint32_t *draco_indices(const draco_geometry *geometry, size_t *count);

/* The type and the size of a point's value. GLTF_NO_COMPONENT if there is no attribute with that id
 * and that many components. */
gltf_component draco_attribute_type(const draco_geometry *geometry, uint32_t id, int components,
                                    size_t *value_bytes);
/* Writes the value of each point, for an attribute that has a type. False if one is missing. */
bool draco_copy_attribute(const draco_geometry *geometry, uint32_t id, char *out);

AABB_END_DECLS

#endif
