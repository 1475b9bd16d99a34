/* The two encodings of FBX, for records.c. */
#ifndef TOOLS_IMPORT_FBX_ENCODING_H
#define TOOLS_IMPORT_FBX_ENCODING_H

#include "tools/import/fbx/records.h"

enum {
    FBX_RECORD_DEPTH_MAX = 64
};

struct fbx_encoding {
    /* Adds the file's records, each before its children. False if it is cut short or damaged. */
    bool (*parse)(aabb_text content, fbx_records *out);
    /* Takes the first of a record's values off `rest`. False if there is none. */
    bool (*take_value)(aabb_text *rest, fbx_value *value);
    /* Adds what fbx_numbers gives. */
    bool (*add_numbers)(const fbx_record *record, number_list *out);
};

extern const fbx_encoding fbx_binary, fbx_text;

#define FBX_BINARY_MAGIC "Kaydara FBX Binary"

#endif
