/* The cells of a grid that a scene's triangles meet or its points lie in, as coalesced boxes. */
#ifndef TOOLS_IMPORT_VOXEL_VOXEL_H
#define TOOLS_IMPORT_VOXEL_VOXEL_H

#include "tools/import/options.h"
#include "tools/import/output.h"
#include "tools/import/scene.h"

/* The scene has been prepared. False after complaining; a size that is refused writes nothing. */
bool voxel_write(const scene *in, const import_options *chosen, output *out);

#endif
