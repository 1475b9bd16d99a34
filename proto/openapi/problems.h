/* Describes problem documents, from the table of errors. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_PROBLEMS_H
#define PROTO_OPENAPI_PROBLEMS_H

#include "proto/openapi/writer.h"

/* Defines problem_type, and the schema of its codes. */
void problems_write(api_writer *to);

#endif
