/* What containing, within and intersecting share. Failures are as in runner.h. */
#ifndef PROTO_RUN_REGION_QUERY_H
#define PROTO_RUN_REGION_QUERY_H

#include "proto/run/query_rows.h"
#include "proto/run/region.h"

typedef struct region_query {
    query_options options;
    region area;
    visible_options visible;
} region_query;

extern const query_search region_search;

#define REGION_QUERY_DEFAULTS(relation)                                                            \
    (&(const region_query){                                                                        \
        .options.search = &region_search,                                                          \
        .options.limit = 1000,                                                                     \
        .options.fields = {.chosen = FIELD_ID, .offered = FIELDS_OF_ITEM},                         \
        .area = REGION_DEFAULTS(relation),                                                         \
    })

/* query_options_group, with `after` and `since`. */
extern const value_type list_options_group;

/* For a table that includes region_group. */
bool region_query_rule(members *in, void *request);

op_function region_query_run;
extern const op_watch region_query_watch;

#endif
