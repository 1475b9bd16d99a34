/* Says where in a body a problem lies, as an RFC 6901 JSON Pointer.
 *
 * The way to a node is searched for only once something has failed, so that decoding a good request
 * keeps no track of where it is. Safe on any thread. */
#ifndef PROTO_JSON_POINTER_H
#define PROTO_JSON_POINTER_H

#include "proto/schema/type.h"

#include <cJSON.h>

/* Each extends the problem's pointer, or gives it one. A step that does not fit is left out, with
 * all that follow it in the call, and the result is then false. */
bool json_pointer_add_name(problem *error, const char *name);
bool json_pointer_add_index(problem *error, size_t index);
/* The steps from `from` down to `node`, which is it or lies below it. */
bool json_pointer_add_path(problem *error, const cJSON *from, const cJSON *node);
/* The same, and then the step to a row of that column, unless it is NO_ROW. */
void json_pointer_add_fault(problem *error, const cJSON *from, const cJSON *node, size_t row);

#endif
