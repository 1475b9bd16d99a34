/* A box for each mesh that a scene places, or for each triangle, in the order of its nodes. */
#ifndef TOOLS_IMPORT_BOXES_H
#define TOOLS_IMPORT_BOXES_H

#include "tools/import/options.h"
#include "tools/import/output.h"
#include "tools/import/scene.h"

/* The scene has been prepared. False after complaining. */
bool boxes_write(const scene *in, const import_options *chosen, output *out);

#endif
