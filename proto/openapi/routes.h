/* Describes the routes that have no descriptor of an op or a formula to say it all. Private to
 * proto/openapi. */
#ifndef PROTO_OPENAPI_ROUTES_H
#define PROTO_OPENAPI_ROUTES_H

#include "proto/openapi/operation.h"

/* Each ends with one that has no path, and keeps those of one path together. */
extern const api_operation set_operations[], watch_operations[], page_operations[];

#endif
