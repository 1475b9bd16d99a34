/* Boxes as JSON Lines on stdout. Until it is finished, what has been written ends inside an item,
 * so the daemon refuses the output of an importer that was killed or ran out of disk. */
#ifndef TOOLS_IMPORT_OUTPUT_H
#define TOOLS_IMPORT_OUTPUT_H

#include "proto/base/buffer.h"

#include <aabb/box.h>

/* Zero is the output of no boxes. */
typedef struct output {
    size_t count;
    aabb_box bounds;
    buffer pending;
} output;

/* Both complain if they fail. */
bool output_box(output *out, const char *id, aabb_box box, uint32_t layers);
bool output_finish(output *out);

void output_free(output *out);

#endif
