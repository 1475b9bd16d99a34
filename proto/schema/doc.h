/* What the OpenAPI document says of one route, beyond its types. */
#ifndef PROTO_SCHEMA_DOC_H
#define PROTO_SCHEMA_DOC_H

#include <stddef.h>

/* Both texts are JSON with ' for ". The tests send each request to a daemon that holds the sets
 * which the document's introduction describes, and compare the reply. */
typedef struct route_example {
    const char *name;    /* NULL if it is the only one */
    const char *request; /* NULL if there is no body */
    const char *reply;   /* of an op, without its revision */
} route_example;

typedef struct route_doc {
    const char *operation_id; /* NULL for the route's own name, in camel case */
    const char *summary;
    const char *description;       /* optional */
    const char *reply;             /* what it is, in a sentence */
    const route_example *examples; /* up to one with no reply; optional */
} route_doc;

#define EXAMPLES(...) ((const route_example[]){__VA_ARGS__, {.reply = NULL}})
#define EXAMPLE(request, reply) EXAMPLES({NULL, (request), (reply)})

#endif
