/* The types of single values that requests and replies share. */
#ifndef PROTO_SCHEMA_SCALARS_H
#define PROTO_SCHEMA_SCALARS_H

#include "proto/schema/type.h"

extern const value_type null_type, boolean_type, text_type;
extern const value_type number_type, distance_type;
extern const value_type count_type, limit_type, layers_type, mask_type;
/* int64_t, the second as a request may give it. */
extern const value_type revision_type, revision_input_type;

/* A step_failure, which is written as any problem document is. */
extern const value_type problem_type;

/* These three are aabb_text, the second as a request may give it. */
extern const value_type id_type, id_input_type, set_name_type;

/* What an id may start with: also "", "." and "..". The type is of aabb_text. */
extern const value_type id_prefix_type;
bool id_prefix_check(const void *prefix, problem *error);

/* An id or a set's name, with where it came from in case it turns out to name nothing. */
typedef struct reference {
    aabb_text name;
    const origin *origin; /* NULL if there is no name, or it is not from the body */
} reference;

extern const value_type id_reference_type;
/* References to sets. An op may open only a set that its request names by one of these. */
extern const value_type searched_set_type, copied_set_type;

/* Arrays of aabb_text and of reference, in the order given. */
extern const value_type ids_type, id_references_type;

#endif
