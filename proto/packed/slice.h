/* Columns of numbers in the data of a packed body. Safe on any thread. */
#ifndef PROTO_PACKED_SLICE_H
#define PROTO_PACKED_SLICE_H

#include "proto/schema/columns.h"

/* What stands in the JSON for such a column. */
typedef struct packed_slice {
    int format; /* of cell_format */
    int64_t offset, count;
} packed_slice;

extern const value_type packed_slice_type;

/* No fewer than the slices that a request's JSON names, found without parsing it. */
size_t packed_slices_at_most(aabb_text json);

/* Points a request's column, whose `line` is set, at its numbers, which it then borrows. Sets a
 * bad_value when it fails. */
bool packed_slice_open(packed_slice slice, aabb_text data, input_column *into, size_t *row_count,
                       problem *error);

/* Whether a reply's column of that type goes into the data, and does not stay JSON. */
bool packed_holds(const value_type *type);
/* For such a type. */
cell_writer packed_write_cells;
/* Appends the pieces to a reply's data, and says where. */
packed_slice packed_slice_add(buffer *data, const value_type *type, const cell_pieces *pieces);

#endif
