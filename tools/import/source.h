/* Tells what a file is, and hands it to that format's reader. */
#ifndef TOOLS_IMPORT_SOURCE_H
#define TOOLS_IMPORT_SOURCE_H

#include "tools/import/options.h"
#include "tools/import/scene.h"

/* As a scene_reader. One thread at a time. */
bool source_read(const import_options *chosen, scene *out);

#endif
