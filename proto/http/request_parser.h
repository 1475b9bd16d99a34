/* Frames the HTTP/1.x requests of one connection, from pieces cut anywhere. One thread at a time.
 */
#ifndef PROTO_HTTP_REQUEST_PARSER_H
#define PROTO_HTTP_REQUEST_PARSER_H

#include "proto/base/problem.h"
#include "proto/http/header_text.h"
#include "proto/http/media_types.h"

/* Bits, so that a route can list the methods that it allows. */
typedef enum http_method {
    METHOD_GET = 1,
    METHOD_HEAD = 2,
    METHOD_POST = 4,
    METHOD_PUT = 8,
    METHOD_DELETE = 16,
    METHOD_OPTIONS = 32,
    METHOD_OTHER = 64,
} http_method;

/* The headers that mean something here. Each may appear once, but for the last two. */
typedef enum http_header {
    HEADER_HOST,
    HEADER_EXPECT,
    HEADER_CONTENT_ENCODING,
    HEADER_TRANSFER_ENCODING,
    HEADER_AUTHORIZATION,
    HEADER_ORIGIN,
    HEADER_IDEMPOTENCY_KEY,
    HEADER_RETRY_WINDOW,
    HEADER_LAST_EVENT_ID,
    /* The rest are ignored in a GET or a HEAD. */
    HEADER_IF_MATCH,
    HEADER_IF_NONE_MATCH,
    HEADER_CONTENT_RANGE,
    HEADER_ITEM_COUNT,
    /* A head has these in its `media`, and not as text. */
    HEADER_CONTENT_TYPE,
    HEADER_ACCEPT,
    HEADER_COUNT,
} http_header;

/* How many items a bulk body has, according to its Aabbd-Count. */
typedef struct declared_count {
    bool is_given;
    uint64_t items;
} declared_count;

/* Its text is the parser's, valid until the next call. */
typedef struct http_head {
    http_method method;
    aabb_text target;
    aabb_text header[HEADER_COUNT]; /* trimmed; `bytes` is NULL if absent */
    media_types media;
    uint64_t content_length; /* 0 if chunked */
    declared_count count;
    bool chunked;
    bool gzip;
    bool expects_continue;
    bool keep_alive;
    bool is_http_1_0;
} http_head;

typedef enum request_event {
    REQUEST_NEEDS_INPUT,
    REQUEST_HEAD, /* request_parser_head has it */
    REQUEST_END,
    REQUEST_BROKEN, /* request_parser_problem says why; nothing more can be read */
} request_event;

typedef struct request_parser request_parser;

/* NULL without memory. */
request_parser *request_parser_new(void);
/* Accepts NULL. */
void request_parser_free(request_parser *parser);

/* Reads from the front of `input` up to the next event, and leaves the rest there. Body bytes are
 * appended to `body`, or dropped if that is NULL. Call it until it needs input, even when `input`
 * has become empty. */
request_event request_parser_next(request_parser *parser, aabb_text *input, buffer *body);

const http_head *request_parser_head(const request_parser *parser);
void request_parser_problem(const request_parser *parser, problem *error);
/* Whether some of a request has been read, but not its end. */
bool request_parser_is_midway(const request_parser *parser);

#endif
