/* An array as the value of a statement, so that one statement does the work of many. One thread at
 * a time. */
#ifndef SERVER_STORE_POSTGRES_ARRAY_H
#define SERVER_STORE_POSTGRES_ARRAY_H

#include "proto/base/buffer.h"
#include "server/store/postgres/pg.h"

/* Zero is the empty array. All its elements must have one type. */
typedef struct pg_array {
    buffer bytes; /* in PostgreSQL's binary form */
    uint32_t count;
} pg_array;

/* These copy the element. A lack of memory shows in pg_array_value. */
void pg_array_add_number(pg_array *self, uint64_t number);
void pg_array_add_double(pg_array *self, double value);
void pg_array_add_bytes(pg_array *self, aabb_text bytes);

/* For pg_queue. `element_type` is one of the types of pg.h. If memory has run
 * out, the connection fails. */
pg_value pg_array_value(pg_array *self, Oid element_type, pg *db);
/* pg_queue, for a statement whose values are these arrays. It frees them. */
void pg_array_queue(pg *db, const char *text, pg_array *arrays, int count,
                    Oid (*element_type_of)(int array));
/* Leaves it zeroed. */
void pg_array_free(pg_array *self);

#endif
