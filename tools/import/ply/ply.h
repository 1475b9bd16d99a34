/* PLY, as text or in either byte order: one mesh of its faces, triangle strips and edges, or a
 * point cloud if it has none of them. */
#ifndef TOOLS_IMPORT_PLY_PLY_H
#define TOOLS_IMPORT_PLY_PLY_H

#include "tools/import/reader.h"

scene_reader ply_read;

#endif
