/* An FBX file, binary or text, as a tree of records. Each has a name, values and children. Values
 * are decoded only when asked for, so a fault in those of a lamp or an animation is never met.
 *
 * Everything is lent from the file's content. A NULL record has no values and no children. */
#ifndef TOOLS_IMPORT_FBX_RECORDS_H
#define TOOLS_IMPORT_FBX_RECORDS_H

#include "tools/import/numbers.h"

#include <aabb/base.h>

typedef struct fbx_encoding fbx_encoding;

typedef struct fbx_record {
    const fbx_encoding *encoding;
    aabb_text name, values;
    uint32_t descendants; /* which follow it in memory */
} fbx_record;

typedef LIST(fbx_record) fbx_records;

typedef struct fbx_value {
    aabb_text text; /* a string, or the bytes that encode a number */
    double number;  /* NaN if it is none */
} fbx_value;

/* The first record is the parent of the file's own. False if the file is cut short or damaged. The
 * caller frees the list either way. */
bool fbx_parse(aabb_text content, fbx_records *out);

/* The first child of that name, and the next after `child`. NULL if there is none. */
const fbx_record *fbx_child(const fbx_record *parent, const char *name);
const fbx_record *fbx_next(const fbx_record *parent, const fbx_record *child, const char *name);

/* Past the last, a value is empty and no number. */
fbx_value fbx_value_at(const fbx_record *record, unsigned index);
bool fbx_value_is(const fbx_record *record, unsigned index, const char *text);

/* Replaces `out` with the record's array, or in version 6 its values. False if that is damaged. */
bool fbx_numbers(const fbx_record *record, number_list *out);

#endif
