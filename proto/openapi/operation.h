/* One method at one path, which OpenAPI calls an operation. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_OPERATION_H
#define PROTO_OPENAPI_OPERATION_H

#include "proto/http/route.h"
#include "proto/openapi/writer.h"
#include "proto/schema/doc.h"

/* The revision of the sets that the examples start from. */
#define EXAMPLE_REVISION "1798200000000001"
#define EXAMPLE_NEXT_REVISION "1798200000000002"

/* Its parameters and its security follow from its route, method and path. */
typedef struct api_operation {
    route_kind route;
    bool body_is_optional;
    const char *method, *path, *tag;
    const op_kind *op; /* gives the three members below, if it is not NULL */
    route_doc doc;
    const value_type *request; /* NULL if it has no body, or a bulk one */
    const value_type *reply;

    const char *media_type; /* of a reply that is not JSON */
    /* Objects whose members are the reply's headers, and the kinds of its events. Optional. */
    const value_type *headers, *events;
} api_operation;

/* As a member of its path's object. */
void operation_write(api_writer *to, api_operation described);

#endif
