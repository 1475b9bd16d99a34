/* The document's `paths`. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_PATHS_H
#define PROTO_OPENAPI_PATHS_H

#include "proto/openapi/writer.h"

void paths_write(api_writer *to);

#endif
