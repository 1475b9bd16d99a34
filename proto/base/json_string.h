/* Any bytes as a JSON string. */
#ifndef PROTO_BASE_JSON_STRING_H
#define PROTO_BASE_JSON_STRING_H

#include "proto/base/buffer.h"

/* Appends the text quoted and escaped, with U+FFFD for each byte that is not UTF-8. A byte becomes
 * at most six. */
void json_write_string(buffer *out, aabb_text text);

/* Escapes U+0085, U+2028 and U+2029 in the JSON that `out` holds from `start` on. JSON allows them
 * in a string, but some readers of a stream take them for the end of a line. */
void json_escape_line_separators(buffer *out, size_t start);

#endif
