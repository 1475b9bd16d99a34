/* Strict JSON (RFC 8259) to a cJSON tree in an arena. Safe on any thread.
 *
 * The tree borrows nothing from the text and is never passed to cJSON_Delete. Its strings are
 * UTF-8, but for JSON_NUL, and its numbers have only their valuedouble. Repeated members and
 * numbers too large for a double, which become infinite, are left to the caller, who can say what
 * they were meant to be. */
#ifndef PROTO_JSON_PARSE_H
#define PROTO_JSON_PARSE_H

#include "proto/base/problem.h"
#include "proto/json/placeholders.h"

/* NULL with bad_json or too_large, and then `fault_offset` says where; or with out_of_memory. */
const cJSON *json_parse(aabb_text text, arena *memory, size_t *fault_offset, problem *error);

/* The same for a request's body, which may start with a byte order mark and stands for {} if it is
 * blank. The problem names the line and column. */
const cJSON *json_parse_body(aabb_text body, arena *memory, problem *error);

#endif
