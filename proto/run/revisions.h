/* The members by which a request names revisions and times. They are all read into its `op`. */
#ifndef PROTO_RUN_REVISIONS_H
#define PROTO_RUN_REVISIONS_H

#include "proto/run/op.h"

/* Tags of members. */
enum {
    TAG_CUTS = 1 << 0,      /* would cut or split an answer, so not with `since` or in a watch */
    TAG_PAST = 1 << 1,      /* names a past revision or time, so not in a watch */
    TAG_UNWATCHED = 1 << 2, /* names a set whose changes a watch would miss */
};

extern const value_type revision_ref_type, min_revision_type;
/* `at` and `min_revision`, which every read takes. */
extern const value_type read_options_group;
/* `at_time_ms` and `max_jump`, for a read that heeds runner_interpolation. */
extern const value_type time_options_group;
/* `since`, for an op that can be watched. It goes after read_options_group. */
extern const value_type since_group;

#endif
