/* Copies the nodes of a glTF 2.0 file's scene, and their instances. */
#ifndef TOOLS_IMPORT_GLTF_NODES_H
#define TOOLS_IMPORT_GLTF_NODES_H

#include "tools/import/gltf/document.h"

/* As a scene_reader. */
bool gltf_copy_nodes(gltf_document *document, bool skip_skinned, scene *out);

#endif
