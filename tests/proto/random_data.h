/* Seeded data as it is stored, with few names, so that they repeat, and with strings that look like
 * JSON's own marks. */
#ifndef TESTS_PROTO_RANDOM_DATA_H
#define TESTS_PROTO_RANDOM_DATA_H

#include "proto/base/buffer.h"
#include "tests/support/random.h"

/* Static JSON. */
aabb_text random_data_name(rng *random);
aabb_text random_data_scalar(rng *random);

/* Appends a value, which is mostly an object. */
void random_data_write(rng *random, buffer *out);

#endif
