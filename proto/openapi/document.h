/* The API as an OpenAPI 3.1 document, made from the descriptors of the operations, the formulas,
 * the routes and the errors. `make openapi` saves it as proto/openapi.json, which the daemon
 * serves. Safe on any thread. */
#ifndef PROTO_OPENAPI_DOCUMENT_H
#define PROTO_OPENAPI_DOCUMENT_H

#include "proto/base/problem.h"

/* Appends it. False, with the problem, without memory or if two descriptions conflict. */
bool openapi_write(buffer *out, problem *error);

#endif
