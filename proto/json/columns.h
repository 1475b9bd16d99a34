/* Reads the object of an op's columns, which are JSON arrays or slices of a packed body's data.
 * Private to proto/json. Each function fails as in decoder.h. */
#ifndef PROTO_JSON_COLUMNS_H
#define PROTO_JSON_COLUMNS_H

#include "proto/json/match.h"

/* Gives `found` its `columns`, and adds them to its members, so that the table's rules see them as
 * given. `common` is the struct that the table is about to fill. */
bool columns_match(decoder *in, members *found, const member *table, const void *common,
                   size_t row_bytes);

/* Reads the cells, once the table's rules have passed. Of several faulty rows, the problem is that
 * of the first. */
bool columns_decode(decoder *in, input_columns *all, value_decoder *decode_value);

#endif
