/* The values in the body of a PLY file, alike for its three formats. A record is one vertex, face
 * or other element, and in text it is one line. Each call returns false after complaining. */
#ifndef TOOLS_IMPORT_PLY_BODY_H
#define TOOLS_IMPORT_PLY_BODY_H

#include "tools/import/ply/header.h"

typedef struct ply_body {
    line_reader in; /* of a binary body, only `path` and `rest` count */
    ply_format format;
    const ply_element *element;
    uint32_t record; /* counted from 0 in its element */
} ply_body;

bool ply_body_start_record(ply_body *body, const ply_element *element, uint32_t record);

bool ply_body_take(ply_body *body, ply_type type, double *value);
/* How many values the property has in this record: 1, unless it is a list. */
bool ply_body_take_length(ply_body *body, const ply_property *property, uint32_t *length);
/* Steps over a property, whose values need not be numbers. */
bool ply_body_skip(ply_body *body, const ply_property *property);

/* Checks that no records are left, as they would be if the header counted too few. */
bool ply_body_finish(ply_body *body);

/* Complains that the record has this value, which "is not " what is `expected`. */
bool ply_body_refuse(const ply_body *body, double value, const char *expected);

#endif
