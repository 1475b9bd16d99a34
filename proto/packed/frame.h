/* The frame of a packed body: the length of its JSON, that JSON, and then the data that its columns
 * point into. Safe on any thread. */
#ifndef PROTO_PACKED_FRAME_H
#define PROTO_PACKED_FRAME_H

#include "proto/base/problem.h"

enum {
    /* Of the length, and what that is a multiple of. */
    PACKED_WORD_BYTES = 8
};

/* Both parts borrow from the body. Sets a bad_request when it fails. */
bool packed_split(aabb_text body, aabb_text *json, aabb_text *data, problem *error);

/* To write one, call the first, append the JSON, and call the second. `start` is how long `out` was
 * before. */
void packed_begin(buffer *out);
void packed_end(buffer *out, size_t start, aabb_text data);

/* Appends `filler` until the bytes from `start` are a whole number of words. */
void packed_pad(buffer *out, size_t start, char filler);

#endif
