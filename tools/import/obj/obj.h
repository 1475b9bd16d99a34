/* Wavefront OBJ: polygons, lines and points, or a point cloud if it has none of them.
 *
 * Each `o` starts a node, as does a `g` that changes the name, and a change of material starts a
 * mesh. No material library is opened. */
#ifndef TOOLS_IMPORT_OBJ_OBJ_H
#define TOOLS_IMPORT_OBJ_OBJ_H

#include "tools/import/reader.h"

scene_reader obj_read;

#endif
