/* The bytes of a glTF file's buffers. Each is loaded when it is first needed, so one that holds
 * only images or animations may be missing. A URI is data or a local file, and is never fetched. */
#ifndef TOOLS_IMPORT_GLTF_BUFFERS_H
#define TOOLS_IMPORT_GLTF_BUFFERS_H

#include "tools/import/gltf/document.h"

typedef struct gltf_buffers gltf_buffers;

/* The document must outlive them. */
gltf_buffers *gltf_buffers_new(gltf_document *document);
void gltf_buffers_free(gltf_buffers *buffers);

/* The content of a buffer view, decompressed, and lent until the buffers are freed. False once the
 * document has failed. */
bool gltf_view_bytes(gltf_buffers *buffers, gltf_object view, aabb_text *out);

#endif
