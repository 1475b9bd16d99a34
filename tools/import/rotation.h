/* Rotations as FBX and Collada state them. */
#ifndef TOOLS_IMPORT_ROTATION_H
#define TOOLS_IMPORT_ROTATION_H

#include "tools/import/placement.h"

/* Counterclockwise about an axis of length 1. Quarter turns about X, Y or Z are exact. */
placement rotation_about(aabb_vec axis, double degrees);

#endif
