#include "server/store/postgres/array.h"

#include <assert.h>
#include <endian.h>

enum {
    BYTEA_ARRAY_TYPE = 1001,
    TEXT_ARRAY_TYPE = 1009,
    BIGINT_ARRAY_TYPE = 1016,
    DOUBLE_ARRAY_TYPE = 1022,
};

/* Big-endian, like the length that precedes each element. */
typedef struct array_header {
    uint32_t dimension_count, has_nulls, element_type, length, lower_bound;
} array_header;

static void reserve_header(pg_array *self) {
    if (self->bytes.length == 0) {
        const array_header blank = {0};
        buffer_append(&self->bytes, (aabb_text){(const char *)&blank, sizeof blank});
    }
}

void pg_array_add_bytes(pg_array *self, aabb_text bytes) {
    uint32_t length = htobe32((uint32_t)bytes.length);
    reserve_header(self);
    buffer_append(&self->bytes, (aabb_text){(const char *)&length, sizeof length});
    buffer_append(&self->bytes, bytes);
    self->count++;
}

void pg_array_add_number(pg_array *self, uint64_t number) {
    uint64_t big_endian = htobe64(number);
    pg_array_add_bytes(self, (aabb_text){(const char *)&big_endian, sizeof big_endian});
}

void pg_array_add_double(pg_array *self, double value) {
    pg_array_add_number(self, (uint64_t)pg_bits_of(value));
}

static Oid array_type_of(Oid element_type) {
    switch (element_type) {
    case PG_BIGINT_TYPE:
        return BIGINT_ARRAY_TYPE;
    case PG_DOUBLE_TYPE:
        return DOUBLE_ARRAY_TYPE;
    case PG_TEXT_TYPE:
        return TEXT_ARRAY_TYPE;
    default:
        return BYTEA_ARRAY_TYPE;
    }
}

pg_value pg_array_value(pg_array *self, Oid element_type, pg *db) {
    const array_header header = {
        .dimension_count = htobe32(1),
        .element_type = htobe32(element_type),
        .length = htobe32(self->count),
        .lower_bound = htobe32(1),
    };
    reserve_header(self);
    if (!self->bytes.failed) {
        memcpy(self->bytes.bytes, &header, sizeof header);
    } else {
        pg_fail_for_memory(db);
    }
    return (pg_value){array_type_of(element_type), .bytes = buffer_text(&self->bytes)};
}

void pg_array_queue(pg *db, const char *text, pg_array *arrays, int count,
                    Oid (*element_type_of)(int array)) {
    assert(count <= PG_MAX_VALUES);
    pg_value values[PG_MAX_VALUES + 1] = {0};
    for (int i = 0; i < count; i++) {
        values[i] = pg_array_value(&arrays[i], element_type_of(i), db);
    }
    pg_queue(db, text, values);
    for (int i = 0; i < count; i++) {
        pg_array_free(&arrays[i]);
    }
}

void pg_array_free(pg_array *self) {
    buffer_free(&self->bytes);
    self->count = 0;
}
