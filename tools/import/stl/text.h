/* The text form of STL. */
#ifndef TOOLS_IMPORT_STL_TEXT_H
#define TOOLS_IMPORT_STL_TEXT_H

#include "tools/import/scene.h"

/* Adds a node for each solid that has facets. False after complaining. */
bool stl_read_text(const char *path, aabb_text content, scene *out);

#endif
