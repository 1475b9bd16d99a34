/* What all queries share: their options, and a reply of hits, a count or "any". Failures are as in
 * runner.h. */
#ifndef PROTO_RUN_QUERY_H
#define PROTO_RUN_QUERY_H

#include "proto/run/hit.h"
#include "proto/run/op.h"
#include "proto/run/visible.h"

typedef enum query_result {
    RESULT_HITS,
    RESULT_COUNT,
    RESULT_ANY,
} query_result;

extern const value_type query_result_type;

typedef struct query_search query_search;

/* The start of a query's request struct. Its defaults must give `search`, `limit` and `fields`,
 * which a rule that runs before query_options_group may change. */
typedef struct query_options {
    op op;
    const query_search *search;
    scope_options scope;
    aabb_text after; /* empty but in a query that sorts by id */
    int64_t limit;
    word_set fields;
    int result; /* of query_result */
} query_options;

/* Without `after`. */
extern const value_type query_options_group;

/* What a search looks for. */
typedef union query_shape {
    aabb_region region;
    aabb_segment segment;
    aabb_sphere reach;
    aabb_approach approach;
    aabb_mover mover;
} query_shape;

/* How one kind of query searches. Its `shape` is one member of query_shape, and `shapes` an array
 * of that member's type. */
struct query_search {
    bool by_id; /* the order; such a reply says whether it was truncated */
    size_t shape_bytes;
    /* The shape that a request gives, as the set is now. */
    bool (*locate)(runner *run, const void *request, void *shape);
    aabb_status (*find)(const aabb_scope *scope, const void *shape, const query_options *options,
                        aabb_hits *hits);
    /* The same boxes without a limit, in any order. */
    aabb_status (*visit)(const aabb_scope *scope, const void *shape, aabb_hit_visitor *visit,
                         void *context);
    /* Both again, for many shapes at once. */
    aabb_status (*find_rows)(const aabb_rows *rows, const void *shapes, size_t limit,
                             aabb_hits *hits);
    aabb_status (*visit_rows)(const aabb_rows *rows, const void *shapes, aabb_row_visitor *visit,
                              void *context);
    /* Fills in those of FIELDS_OF_CROSSING that the query offers. NULL if it offers none. */
    void (*measure)(const void *shape, aabb_box box, double key, aabb_crossing *measures);
    unsigned key_field; /* FIELD_T or FIELD_DISTANCE, if that is a hit's key */
    /* If the query takes `visible`: where its request has that, and the default of `from`, if
     * its shape has one. */
    size_t visible_offset;
    aabb_vec (*viewpoint)(const void *shape);
};

/* NULL unless the request has it. */
static inline const visible_options *query_visible(const query_options *request) {
    const size_t offset = request->search->visible_offset;
    const visible_options *visible = (const void *)((const char *)request + offset);
    return offset > 0 && visible->is_given ? visible : NULL;
}

/* For a request that has: visible_filter_start, once its shape is known. */
static inline bool query_keep_visible(runner *run, const query_options *request, const void *shape,
                                      const open_scope *blockers, visible_filter *filter,
                                      aabb_scope *scope) {
    viewer who = {.self_id = request->scope.self_id};
    if (request->search->viewpoint) {
        who.point = request->search->viewpoint(shape);
    }
    return visible_filter_start(filter, run, query_visible(request), blockers, who, scope);
}

/* For the measures of a hit that hit_result_start has begun, and for its box between two ticks. */
static inline void query_finish_hit(const query_search *search, const void *shape,
                                    const aabb_interpolation *interpolation, const aabb_hit *hit,
                                    hit_result *result) {
    const unsigned measures = result->fields & FIELDS_OF_CROSSING;
    if (interpolation && result->fields & FIELD_BOX) {
        result->item.box = aabb_interpolated_box(interpolation, hit->entry);
    }
    if (measures && measures == search->key_field) {
        result->measures.t = result->measures.distance = hit->key;
    } else if (measures) {
        search->measure(shape, aabb_interpolated_box(interpolation, hit->entry), hit->key,
                        &result->measures);
    }
}

/* Room for the shapes of a block of queries. */
typedef struct query_shapes {
    query_shape room[AABB_ROWS_PER_CALL];
} query_shapes;

static inline void *query_shape_at(query_shapes *shapes, const query_search *search, size_t index) {
    return (char *)shapes + index * search->shape_bytes;
}

/* Hits that have been found, with all that it takes to report them. Everything is borrowed. */
typedef struct hit_source {
    runner *run;
    const aabb_hit *hits;
    size_t count;
    unsigned fields;
    const aabb_text *set_names; /* by a hit's source */
    const query_search *search; /* these two only for FIELDS_OF_CROSSING */
    const void *shape;
} hit_source;

/* Of hit_result. It borrows the source. */
sequence hit_sequence(const hit_source *source);

enum {
    REPLY_HAS_HITS = 1 << 0,
    REPLY_HAS_COUNT = 1 << 1,
    REPLY_HAS_ANY = 1 << 2,
    REPLY_HAS_TRUNCATED = 1 << 3,
    REPLY_HAS_CHANGES = 1 << 4,
};

typedef struct query_reply {
    unsigned present;
    bool any, truncated;
    int64_t count;
    sequence hits;
    sequence entered, exited, changed;
} query_reply;

/* Both are of query_reply: the second for a query that sorts by id, and the first for the rest. */
extern const value_type ranked_reply_type, list_reply_type;

/* Searches, and replies. */
op_function query_run;

#endif
