/* Strict JSON (RFC 8259) to a cJSON tree in an arena. Safe on any thread.
 *
 * The tree borrows only its unparsed columns from the text, and is never passed to cJSON_Delete.
 * Its strings are UTF-8, but for JSON_NUL, and its numbers have only their valuedouble. Repeated
 * members and numbers too large for a double, which become infinite, are left to the caller, who
 * can say what they were meant to be. */
#ifndef PROTO_JSON_PARSE_H
#define PROTO_JSON_PARSE_H

#include "proto/base/problem.h"
#include "proto/json/guard.h"
#include "proto/json/placeholders.h"

#define JSON_OUT_OF_PLACE "a comma, colon, bracket or value is missing or out of place"

/* NULL with bad_json or too_large, and then `fault_offset` says where; or with out_of_memory. */
const cJSON *json_parse(aabb_text text, arena *memory, size_t *fault_offset, problem *error);

/* The same for a request's body, which may start with a byte order mark and stands for {} if it is
 * blank. The problem names the line and column. `op_depth` is as in guard.h. */
const cJSON *json_parse_body(aabb_text body, int op_depth, arena *memory, problem *error);

/* Starts the problem's detail with the line and column of a byte of that body. */
void json_add_position(problem *error, aabb_text body, const char *at);

/* These two also take a column that is unparsed. */

static inline bool json_is_array(const cJSON *value) {
    return value->type == cJSON_Array || value->type == cJSON_Raw;
}

static inline size_t json_array_count(const cJSON *value) {
    return value->type == cJSON_Raw ? unparsed_array_of(value).count
                                    : (size_t)cJSON_GetArraySize(value);
}

#endif
