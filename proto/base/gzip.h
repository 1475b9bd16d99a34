/* Inflates a gzip stream, of one member or several, from pieces cut anywhere. One thread at a
 * time. */
#ifndef PROTO_BASE_GZIP_H
#define PROTO_BASE_GZIP_H

#include "proto/base/problem.h"

enum {
    GZIP_FIRST_BYTE = 0x1F /* which no JSON starts with */
};

typedef struct gzip_reader gzip_reader;

/* Takes inflated bytes. Returns false, with the problem, to stop. */
typedef bool gzip_sink(void *context, aabb_text bytes, problem *error);

/* NULL without memory. */
gzip_reader *gzip_reader_new(gzip_sink *sink, void *context);
/* Accepts NULL. */
void gzip_reader_free(gzip_reader *reader);
/* After a failure, which is the sink's or bad_request, the reader can only be freed. */
bool gzip_reader_feed(gzip_reader *reader, aabb_text piece, problem *error);
/* Fails if the stream was cut short. */
bool gzip_reader_finish(gzip_reader *reader, problem *error);

/* Appends all of `compressed`, inflated. Past `max_bytes` it stops with too_large. */
bool gzip_inflate(aabb_text compressed, size_t max_bytes, buffer *out, problem *error);

#endif
