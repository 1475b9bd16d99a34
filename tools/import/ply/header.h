/* The header of a PLY file, which lists the elements of its body and the properties of each. */
#ifndef TOOLS_IMPORT_PLY_HEADER_H
#define TOOLS_IMPORT_PLY_HEADER_H

#include "tools/import/list.h"
#include "tools/import/text/lines.h"

typedef enum ply_format {
    PLY_UNSTATED,
    PLY_TEXT,
    PLY_LITTLE_ENDIAN,
    PLY_BIG_ENDIAN,
} ply_format;

typedef struct ply_type {
    enum {
        PLY_SIGNED,
        PLY_UNSIGNED,
        PLY_FLOAT,
    } kind;
    unsigned bytes;
} ply_type;

/* What a property means for the shape. A coordinate's role is its axis. */
typedef enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_POLYGON,
    PLY_STRIPS,
    PLY_EDGE, /* one of its ends */
    PLY_UNUSED,
} ply_role;

typedef struct ply_property {
    ply_role role;
    ply_type type;
    ply_type length_type; /* of no bytes, unless the property is a list */
} ply_property;

typedef struct ply_element {
    aabb_text name;
    uint32_t count;
    uint32_t first_property, property_count;
    unsigned roles; /* a bit for each that a property has */
} ply_element;

typedef struct ply_header {
    ply_format format;
    LIST(ply_element) elements;
    LIST(ply_property) properties;
    uint32_t vertex_count;
} ply_header;

/* Fills a zeroed header, which lends from the text, and leaves the body in `in->rest`. False after
 * complaining. Free the header either way. */
bool ply_header_read(line_reader *in, ply_header *header);
void ply_header_free(ply_header *header);

static inline bool ply_element_has(const ply_element *element, ply_role role) {
    return element->roles >> role & 1;
}

#endif
