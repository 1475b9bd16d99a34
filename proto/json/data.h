/* An item's `data`: any JSON, kept as compact text with its members in the order sent. */
#ifndef PROTO_JSON_DATA_H
#define PROTO_JSON_DATA_H

#include "proto/json/decoder.h"

/* Private to proto/json. Fails as in decoder.h. */
value_decoder decode_data;

#endif
