/* Buffer views under EXT_meshopt_compression and KHR_meshopt_compression. */
#ifndef TOOLS_IMPORT_GLTF_MESHOPT_H
#define TOOLS_IMPORT_GLTF_MESHOPT_H

#include "tools/import/gltf/document.h"

/* `compression` is the view's extension. Returns `length` bytes for free(), or NULL after a
 * fault. */
void *gltf_meshopt_decode(gltf_object compression, aabb_text compressed, size_t *length);

#endif
