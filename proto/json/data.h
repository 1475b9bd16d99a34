/* An item's `data`: any JSON, kept as compact text with its members in the order sent. */
#ifndef PROTO_JSON_DATA_H
#define PROTO_JSON_DATA_H

#include "proto/json/decoder.h"

/* These are private to proto/json, and fail as in decoder.h. */

value_decoder decode_data;
/* A value, or the name of a member, as data would have it, in the arena. */
bool data_print(decoder *in, const cJSON *json, size_t max_bytes, aabb_text *printed);
bool data_print_name(decoder *in, const cJSON *json, aabb_text *printed);

#endif
