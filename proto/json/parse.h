/* Strict JSON (RFC 8259) to a cJSON tree in an arena. Safe on any thread.
 *
 * The tree borrows only its unparsed columns and the spelling of its numbers from the text, and is
 * never passed to cJSON_Delete. Its strings are UTF-8, but for JSON_NUL, and its numbers have no
 * valueint. Repeated members and numbers too large for a double, which become infinite, are left to
 * the caller, who can say what they were meant to be. */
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

/* How a number that lies in an array or an object was sent. It may be empty for one that no double
 * holds, or that has at most two characters. */
static inline aabb_text json_number_spelling(const cJSON *number) {
    const char *first = number->valuestring;
    return (aabb_text){first, first ? strspn(first, "0123456789.eE+-") : 0};
}

/* Lua and PHP have one type for lists and objects, so an empty one may come as either. */
static inline bool json_is_empty_container(const cJSON *value) {
    return (value->type == cJSON_Array || value->type == cJSON_Object) && !value->child;
}

static inline bool json_stands_for_array(const cJSON *value) {
    return value->type == cJSON_Array || json_is_empty_container(value);
}

static inline bool json_stands_for_object(const cJSON *value) {
    return value->type == cJSON_Object || json_is_empty_container(value);
}

/* These two also take a column that is unparsed. */

static inline bool json_is_array(const cJSON *value) {
    return value->type == cJSON_Array || value->type == cJSON_Raw;
}

static inline size_t json_array_count(const cJSON *value) {
    return value->type == cJSON_Raw ? unparsed_array_of(value).count
                                    : (size_t)cJSON_GetArraySize(value);
}

#endif
