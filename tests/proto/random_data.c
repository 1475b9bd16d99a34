#include "tests/proto/random_data.h"

/* The first NAME_COUNT are names too. */
static const char *const scalars[] = {
    "\"a\"",
    "\"b\"",
    "\"A\"",
    "\"\"",
    "\":\"",
    "\"\\\\\"",
    "\"\\\"a\"",
    "\"a,\"",
    "\":1\"",
    "\"a name that is longer than one block of bytes, and ends in a\"",
    "\",\\\"a\\\":1\"",
    "\"}]\\\\\\\"{[,\"",
    "\"1\"",
    "\"null\"",
    "1",
    "10",
    "1.5",
    "0",
    "-0",
    "1e-07",
    "true",
    "false",
    "null",
    "null",
};

enum {
    NAME_COUNT = 10,
    MAX_DEPTH = 3,
};

aabb_text random_data_name(rng *random) {
    return aabb_text_of(scalars[rng_below(random, rng_below(random, 2) ? 2 : NAME_COUNT)]);
}

aabb_text random_data_scalar(rng *random) {
    return aabb_text_of(scalars[rng_below(random, sizeof scalars / sizeof *scalars)]);
}

static void write_value(rng *random, int depth, buffer *out) {
    const uint32_t kind = rng_below(random, depth == 0 ? 20 : 4);
    if (depth == MAX_DEPTH || kind < 2) {
        buffer_append(out, random_data_scalar(random));
        return;
    }
    const bool is_array = kind == 2 && rng_below(random, 2);
    buffer_append_char(out, is_array ? '[' : '{');
    for (uint32_t left = rng_below(random, depth == 0 ? 8 : 4); left > 0; left--) {
        if (!is_array) {
            buffer_append(out, random_data_name(random));
            buffer_append_char(out, ':');
        }
        write_value(random, depth + 1, out);
        buffer_append(out, left > 1 ? TEXT(",") : TEXT(""));
    }
    buffer_append_char(out, is_array ? ']' : '}');
}

void random_data_write(rng *random, buffer *out) {
    write_value(random, 0, out);
}
