/* Reads a watch's server-sent events from a raw client. It fails the test on anything malformed,
 * and returns what lives until the test ends. */
#ifndef TESTS_API_EVENTS_H
#define TESTS_API_EVENTS_H

#include "tests/api/raw_client.h"

typedef struct event_stream {
    raw_client client;
    reply head; /* with its body, unless the status is 200 */
    bool chunked;
    size_t left_in_chunk;
} event_stream;

typedef struct event {
    const char *name; /* "comment" for one; "closed" once the body has ended */
    uint64_t id;      /* 0 for none */
    const char *data; /* of a comment, its line */
} event;

/* Sends the text of a request on a new connection, and reads the reply's head. */
event_stream events_request(const test_daemon *server, const char *text);
/* Watches the set "s". `headers` and `json` are as for raw_request. */
event_stream events_watch(const test_daemon *server, const char *headers, const char *json);
event events_next(event_stream *stream);

static inline bool event_is(event got, const char *name) {
    return strcmp(got.name, name) == 0;
}

#endif
