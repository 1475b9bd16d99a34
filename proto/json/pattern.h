/* The object of a `where`, whose names are the user's own. */
#ifndef PROTO_JSON_PATTERN_H
#define PROTO_JSON_PATTERN_H

#include "proto/json/decoder.h"

/* Private to proto/json. Fails as in decoder.h. */
value_decoder decode_pattern;

#endif
