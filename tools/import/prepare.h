/* Makes a scene that has been read ready for boxing. */
#ifndef TOOLS_IMPORT_PREPARE_H
#define TOOLS_IMPORT_PREPARE_H

#include "tools/import/options.h"
#include "tools/import/scene.h"

/* Gives each node its layers, and the scale and axes that were chosen. Complains and returns false
 * if a face would then have a corner that no box can, so that no later step fails for the file's
 * sake after boxes have been written. */
bool prepare_scene(scene *in, const import_options *chosen);

#endif
