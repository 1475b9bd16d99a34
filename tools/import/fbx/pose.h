/* Where the models of an FBX file lie, by the values that it states apart from any animation. */
#ifndef TOOLS_IMPORT_FBX_POSE_H
#define TOOLS_IMPORT_FBX_POSE_H

#include "tools/import/fbx/objects.h"

/* Sets the pose of the root and of every model, in metres with Y up. False after complaining. */
bool fbx_pose_models(fbx_document *document);

/* From a posed model's own space to the world. */
placement fbx_model_placement(const fbx_object *model);
/* From a model's geometry to its own space. Its children do not inherit this. */
placement fbx_geometry_placement(const fbx_object *model);

#endif
