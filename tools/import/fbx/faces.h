/* The polygons or lines of an FBX geometry, as meshes of a scene. */
#ifndef TOOLS_IMPORT_FBX_FACES_H
#define TOOLS_IMPORT_FBX_FACES_H

#include "tools/import/fbx/records.h"
#include "tools/import/scene.h"

typedef LIST(scene_mesh) mesh_list;

/* The geometry's vertices are the last of the scene, from `first_vertex` on. These add to `made`,
 * and return false if the geometry is damaged. */

/* A mesh for each material, in the order of their first polygons. */
bool fbx_add_polygons(const fbx_record *geometry, uint32_t first_vertex, scene *out,
                      mesh_list *made);
bool fbx_add_lines(const fbx_record *geometry, uint32_t first_vertex, scene *out, mesh_list *made);

#endif
