/* A Collada geometry as meshes of a scene. */
#ifndef TOOLS_IMPORT_COLLADA_GEOMETRY_H
#define TOOLS_IMPORT_COLLADA_GEOMETRY_H

#include "tools/import/collada/document.h"
#include "tools/import/reader.h"

typedef struct collada_reading {
    const source_file *file;
    collada_document document;
    LIST(scene_mesh) meshes; /* of the geometries that have been read */
    bool is_cloud;           /* no node has a face, so vertices count by themselves */
    scene *out;
} collada_reading;

/* Adds a mesh for each list of faces that is not empty, and notes them in the entry, unless that
 * has been done. False after complaining. */
bool collada_read_geometry(collada_reading *on, collada_entry *geometry);

#endif
