/* glTF's typed arrays: strided, quantized or sparse. */
#ifndef TOOLS_IMPORT_GLTF_ACCESSOR_H
#define TOOLS_IMPORT_GLTF_ACCESSOR_H

#include "tools/import/gltf/buffers.h"
#include "tools/import/gltf/component.h"

/* The number of components in an element. */
typedef enum gltf_shape {
    GLTF_SCALAR = 1,
    GLTF_VEC3 = 3,
    GLTF_VEC4 = 4,
    GLTF_MAT4 = 16,
} gltf_shape;

#define GLTF_ANY_COUNT UINT32_MAX

/* Zero is the closed accessor. */
typedef struct gltf_accessor {
    const char *bytes;
    size_t stride;
    uint32_t count;
    gltf_component component;
    bool normalized;
    void *owned; /* `bytes`, unless the buffers lend them */
} gltf_accessor;

/* Opens the accessor that the member `name` refers to, which must have that shape and count. The
 * caller closes it, also after a failure. */
bool gltf_accessor_open(gltf_buffers *buffers, gltf_object in, const char *name, gltf_shape shape,
                        uint32_t count, gltf_accessor *out);
void gltf_accessor_close(gltf_accessor *accessor);

/* Writes the first `components` of an element. */
void gltf_accessor_read(const gltf_accessor *from, uint32_t element, int components, double *out);
aabb_vec gltf_accessor_vec(const gltf_accessor *from, uint32_t element);
/* False unless the scalar is an index below `limit`. */
bool gltf_accessor_index(const gltf_accessor *from, uint32_t element, uint32_t limit,
                         uint32_t *out);

#endif
