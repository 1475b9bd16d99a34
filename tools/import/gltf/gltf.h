/* glTF, as JSON or as GLB. */
#ifndef TOOLS_IMPORT_GLTF_GLTF_H
#define TOOLS_IMPORT_GLTF_GLTF_H

#include "tools/import/reader.h"

scene_reader gltf_read;

#endif
