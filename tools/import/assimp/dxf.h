/* What assimp drops from a DXF drawing, or puts in the wrong place, without a word. */
#ifndef TOOLS_IMPORT_ASSIMP_DXF_H
#define TOOLS_IMPORT_ASSIMP_DXF_H

#include "tools/import/reader.h"

/* False after complaining of such a drawing. A file of another format passes. */
bool dxf_check(const source_file *file);

#endif
