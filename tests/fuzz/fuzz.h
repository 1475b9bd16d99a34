/* What the libFuzzer targets share. Each file named *_fuzz.c is a program of its own. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "proto/base/problem.h"

#include <aabb/set.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The target. It must give back all the counted memory that it takes. */
void fuzz_one(aabb_text input);

__attribute__((noreturn)) void fuzz_fail(const char *rule);

/* Ends the run, which makes libFuzzer save the input, unless the rule holds. */
static inline void fuzz_require(bool holds, const char *rule) {
    if (!holds) {
        fuzz_fail(rule);
    }
}

/* Takes from the front of `rest` up to the separator, and drops that. */
aabb_text fuzz_take_until(aabb_text *rest, char separator);

/* How much of an input to send at a time. It follows from the length, so that seeds are plain
 * requests and files, with no preamble. */
size_t fuzz_piece_bytes(aabb_text input);

/* Reads a bulk body into a new set, and appends that set's export. False, with the problem, if the
 * body is refused. */
bool fuzz_load_and_export(aabb_text body, bool gzip, size_t piece_bytes, buffer *exported,
                          problem *error);
void fuzz_require_round_trip(aabb_text exported);

#endif
