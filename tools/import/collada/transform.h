/* A Collada file's unit and axes, and the transforms of its nodes. These return false after
 * complaining. */
#ifndef TOOLS_IMPORT_COLLADA_TRANSFORM_H
#define TOOLS_IMPORT_COLLADA_TRANSFORM_H

#include "tools/import/collada/document.h"
#include "tools/import/placement.h"

/* From the file's space to metres with Y up. */
bool collada_root_placement(const collada_document *document, placement *place);
/* Refuses an element that states, or whose library states, another unit or axis than the file. */
bool collada_check_space(const collada_document *document, const xml_element *element);

/* Turns the placement of a node's parent into that of the node. */
bool collada_enter_node(const collada_document *document, const xml_element *node,
                        placement *place);

#endif
