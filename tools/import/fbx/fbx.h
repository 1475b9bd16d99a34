/* FBX, binary or text, from version 6 on. */
#ifndef TOOLS_IMPORT_FBX_FBX_H
#define TOOLS_IMPORT_FBX_FBX_H

#include "tools/import/reader.h"

scene_reader fbx_read;

#endif
