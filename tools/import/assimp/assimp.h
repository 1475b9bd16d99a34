/* The formats that assimp reads. */
#ifndef TOOLS_IMPORT_ASSIMP_ASSIMP_H
#define TOOLS_IMPORT_ASSIMP_ASSIMP_H

#include "tools/import/reader.h"

/* One thread at a time. */
scene_reader assimp_read;

/* Reads `plain`, OBJ that obj_normalize wrote, in place of the file. */
bool assimp_read_obj(const source_file *file, aabb_text plain, scene *out);

#endif
