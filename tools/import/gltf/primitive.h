/* The attributes and faces of a glTF primitive, whether they are in accessors or under Draco. */
#ifndef TOOLS_IMPORT_GLTF_PRIMITIVE_H
#define TOOLS_IMPORT_GLTF_PRIMITIVE_H

#include "tools/import/gltf/accessor.h"
#include "tools/import/gltf/draco.h"

typedef struct gltf_primitive {
    gltf_object object;
    gltf_buffers *buffers;
    draco_geometry *decoded; /* NULL unless it is compressed */
} gltf_primitive;

/* The vertices of a primitive, in the scene. */
typedef struct vertex_range {
    uint32_t first, count;
} vertex_range;

/* The caller closes it, also after a failure. */
bool gltf_primitive_open(gltf_buffers *buffers, gltf_object object, gltf_primitive *out);
void gltf_primitive_close(gltf_primitive *primitive);

bool gltf_has_attribute(gltf_object primitive, const char *name);
/* As gltf_accessor_open. */
bool gltf_attribute_open(const gltf_primitive *of, const char *name, gltf_shape shape,
                         uint32_t count, gltf_accessor *out);

bool gltf_add_vertices(const gltf_primitive *of, scene *out, vertex_range *added);
/* `reversed` swaps the front and the back of each triangle. */
bool gltf_add_faces(const gltf_primitive *of, vertex_range vertices, bool reversed, scene *out);

#endif
