/* Valid, unique ids from node names of any bytes.
 *
 * An id is PREFIX NAME [~REPEAT] [/mMESH] [/tTRIANGLE]. A name's own "~", "/" and "%" are escaped,
 * so no name can pass for another with a suffix, and an id depends on no node of another name. */
#ifndef TOOLS_IMPORT_IDS_H
#define TOOLS_IMPORT_IDS_H

#include <aabb/version.h>

enum {
    ID_PREFIX_MAX_BYTES = 48
};

/* Terminated. */
typedef struct box_id {
    char text[AABB_ID_MAX_BYTES + 1];
} box_id;

/* The names seen so far. Zero is the empty register. */
typedef struct id_register {
    void *tree;
} id_register;

/* The id of the next node of this name. False without memory. */
bool id_for_node(id_register *seen, const char *prefix, aabb_text name, box_id *id);
/* Appends "/", the letter and the number. A node's id has room for two of these. */
void id_add_part(box_id *id, char letter, uint32_t number);

/* PREFIX X,Y,Z: the id of a box that starts at this cell of a grid. */
box_id id_for_cell(const char *prefix, const int64_t cell[3]);

void id_register_free(id_register *seen);

#endif
