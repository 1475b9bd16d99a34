/* What every format's reader is given, and does. */
#ifndef TOOLS_IMPORT_READER_H
#define TOOLS_IMPORT_READER_H

#include "tools/import/scene.h"

/* All of it is lent for the call. */
typedef struct source_file {
    const char *path;
    aabb_text content;   /* not empty, not terminated, and without a UTF-8 byte-order mark */
    bool skip_skinned;   /* the empty mesh takes the place of each one that bones deform */
    bool needs_surfaces; /* the boxes follow the faces, and not only each mesh's bounds */
    double scale;        /* which the caller will apply; only for judging errors */
} source_file;

/* Fills `out`, which is empty and which the caller frees. False after complaining, also of a file
 * that it could read only wrongly or in part. */
typedef bool scene_reader(const source_file *file, scene *out);

#endif
