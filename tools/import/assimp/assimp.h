/* The rarer formats, which are left to assimp. */
#ifndef TOOLS_IMPORT_ASSIMP_ASSIMP_H
#define TOOLS_IMPORT_ASSIMP_ASSIMP_H

#include "tools/import/reader.h"

/* Exits as guard.h says if assimp crashes or hangs. One thread at a time. */
scene_reader assimp_read;

#endif
