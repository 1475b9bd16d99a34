/* Types as JSON Schema. Private to proto/openapi. */
#ifndef PROTO_OPENAPI_SCHEMA_H
#define PROTO_OPENAPI_SCHEMA_H

#include "proto/openapi/writer.h"

enum {
    /* Of one schema. The largest has the members of every op's reply. */
    SCHEMA_MEMBERS_MAX = 1024
};

/* A reference to the type if it has a name, and otherwise its definition. `doc` may be NULL. */
void schema_write(api_writer *to, const char *name, const value_type *type, const char *doc);
/* Defines it under its name, after any cases that it has. */
void schema_write_component(api_writer *to, component named);

#endif
