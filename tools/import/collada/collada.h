/* Collada 1.4 and 1.5. */
#ifndef TOOLS_IMPORT_COLLADA_COLLADA_H
#define TOOLS_IMPORT_COLLADA_COLLADA_H

#include "tools/import/reader.h"

scene_reader collada_read;
/* A ZIP archive that has one .dae file. */
scene_reader collada_read_archive;

#endif
