/* STL, as text or binary, and several such files joined into one. Each solid is a node. */
#ifndef TOOLS_IMPORT_STL_STL_H
#define TOOLS_IMPORT_STL_STL_H

#include "tools/import/reader.h"

scene_reader stl_read;

/* Whether its size is just what a binary file's count of triangles gives. Such a file has no other
 * signature, and may start with any bytes. */
bool stl_has_binary_size(aabb_text content);

#endif
