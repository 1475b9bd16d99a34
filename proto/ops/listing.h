/* What all queries share: their options, and an answer as hits, a count or "any". */
#ifndef PROTO_OPS_LISTING_H
#define PROTO_OPS_LISTING_H

#include "proto/ops/fields.h"
#include "proto/ops/scope.h"

typedef struct listing listing;

/* How one kind of query searches. `shape` is what the query gave to listing_answer. */
typedef struct search {
    bool by_id; /* the order; such an answer says whether it was truncated */
    uint32_t default_limit;
    unsigned default_fields;
    unsigned own_fields; /* those that `measure` gives */

    aabb_status (*find)(const aabb_scope *scope, const void *shape, const listing *options,
                        aabb_hits *hits);
    /* The same boxes without a limit, in any order. */
    aabb_status (*visit)(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                         void *context);
    /* Fills in `own_fields` for a hit. */
    void (*measure)(const void *shape, const aabb_hit *hit, aabb_crossing *measures);
} search;

struct listing {
    const search *method;
    scope_options scope;
    aabb_text after;
    uint32_t limit;
    unsigned fields;
    int result;
};

/* Into a zeroed listing. Failures are as in decoder.h. */
bool listing_decode(decoder *in, const members *found, const search *method, listing *options);
/* Searches and appends the answer, or sets the problem. */
bool listing_answer(runner *run, const listing *options, const void *shape);

/* Whether the answer is just the best hit of the call's own set. */
bool listing_wants_one_own_hit(const listing *options);
/* Appends hits that were found already. `set_names` is by their source. */
bool listing_write_hits(runner *run, const listing *options, const void *shape,
                        const aabb_hit *hits, size_t count, const aabb_text *set_names);

#endif
