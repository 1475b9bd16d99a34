/* Spatial queries on pinned versions or drafts.
 *
 * Answers are exactly those of box.h applied to every box, and depend on content alone, never on
 * how a set was built. Safe on any thread.
 *
 * The status is AABB_INVALID for a point or normal that fails aabb_vec_is_valid, an empty box, a
 * negative radius or distance, a NaN, or a relation that does not suit its shape. Any query may
 * also end in AABB_INTERRUPTED, and one that fills a list in AABB_NO_MEMORY; its output then means
 * nothing.
 *
 * Zero is the default of every optional member, so use designated initialisers: later releases may
 * add members. */
#ifndef AABB_QUERY_H
#define AABB_QUERY_H

#include <aabb/version.h>

AABB_BEGIN_DECLS

/* Returns whether to consider a box that the rest of the scope lets through. It may be asked about
 * any box, in any order and more than once, so its answer must depend on the entry alone. One
 * that takes long may spend the scope's work, and answer anything once that has said to stop. */
typedef bool aabb_entry_filter(const void *context, const aabb_entry *entry);

typedef struct aabb_interpolation aabb_interpolation;

/* Which boxes a query considers. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): new members go last. */
typedef struct aabb_scope {
    const aabb_version *const *versions; /* searched as one; their order is the last tie-break */
    size_t version_count;
    bool masked; /* only boxes whose layers share a bit with `mask` */
    uint32_t mask;
    const aabb_text *exclude; /* ids to leave out, sorted by aabb_text_compare */
    size_t exclude_count;
    aabb_work *work;           /* optional */
    aabb_entry_filter *filter; /* optional */
    const void *filter_context;
    bool filter_reads_data; /* a hint, so that a search can fetch it from memory ahead of time */
    /* Optional: see interpolation.h. The queries here, sweeps and their rows take it. For any other
     * use of the scope it is AABB_INVALID. */
    const aabb_interpolation *interpolation;
} aabb_scope;

typedef struct aabb_hit {
    const aabb_entry *entry;
    double key;      /* what it is ranked by: t or distance; 0 for a region */
    uint32_t source; /* an index into the scope's versions */
} aabb_hit;

/* A query's answer. Zero it once and reuse it: each query replaces the content and keeps the
 * memory, so a steady stream of queries allocates nothing. */
typedef struct aabb_hits {
    aabb_hit *hit;
    size_t count;
    bool truncated; /* for regions: whether the limit cut the list */
    size_t capacity;
} aabb_hits;

/* Frees the memory and leaves the list zeroed. */
void aabb_hits_free(aabb_hits *hits);

/* For unordered, allocation-free walks. Returns false to end the walk, which is still AABB_OK. */
typedef bool aabb_hit_visitor(void *context, const aabb_hit *hit);

/* Regions */

typedef enum aabb_relation {
    AABB_INTERSECTING, /* boxes that meet the shape */
    AABB_OVERLAPPING,  /* boxes that do more than touch it; AABB_SHAPE_BOX only */
    AABB_CONTAINING,   /* boxes that contain it; AABB_SHAPE_BOX only, which may be a point */
    AABB_WITHIN,       /* boxes wholly inside it */
} aabb_relation;

typedef enum aabb_shape {
    AABB_SHAPE_BOX,
    AABB_SHAPE_SPHERE,
    AABB_SHAPE_PLANES, /* with no planes, all of space */
} aabb_shape;

typedef struct aabb_region {
    aabb_relation relation;
    aabb_shape shape; /* says which of the members below count */
    aabb_box box;
    aabb_sphere sphere;
    const aabb_plane *planes;
    size_t plane_count;
} aabb_region;

/* The exact test that queries apply to each box. */
bool aabb_region_matches(const aabb_region *region, aabb_box box);
/* The first `limit` matches by id, among those whose id is above `after` (empty: all). */
aabb_status aabb_query_region(const aabb_scope *scope, const aabb_region *region, aabb_text after,
                              size_t limit, aabb_hits *hits);
aabb_status aabb_visit_region(const aabb_scope *scope, const aabb_region *region,
                              aabb_hit_visitor *visit, void *context);

/* Segments. aabb_box_segment gives the rest of a hit's crossing. */

typedef struct aabb_segment {
    aabb_vec from, to;
    bool skip_inside;   /* leave out boxes that it starts inside */
    bool skip_touching; /* leave out boxes met only at one of its two ends */
} aabb_segment;

/* The first `limit` boxes that it meets, by t, then id. */
aabb_status aabb_query_segment(const aabb_scope *scope, const aabb_segment *segment, size_t limit,
                               aabb_hits *hits);
aabb_status aabb_visit_segment(const aabb_scope *scope, const aabb_segment *segment,
                               aabb_hit_visitor *visit, void *context);

/* Distances */

/* The `limit` closest boxes no further than `max_distance` (INFINITY: any), by distance, then id.
 */
aabb_status aabb_query_nearest(const aabb_scope *scope, aabb_vec point, double max_distance,
                               size_t limit, aabb_hits *hits);
/* The `limit` boxes with the furthest corner, by falling distance, then id. */
aabb_status aabb_query_furthest(const aabb_scope *scope, aabb_vec point, size_t limit,
                                aabb_hits *hits);

/* Clearance: how close a box, which may be flat or a point, comes to others as it moves. */

typedef struct aabb_clearance {
    double distance; /* the least during the move; 0 if the boxes meet */
    double t;        /* the earliest moment of that distance, from 0 to 1 and never -0 */
} aabb_clearance;

/* The measure that queries take of each box. All three arguments must be valid. Where t is 0, as
 * it is without a move, the distance is exactly sqrt(dx*dx + dy*dy + dz*dz) of the gaps between the
 * boxes. Otherwise both numbers are exact to rounding. */
aabb_clearance aabb_box_clearance(aabb_box box, aabb_vec by, aabb_box other);

typedef struct aabb_approach {
    aabb_box box;
    aabb_vec by;
    double max_distance;    /* INFINITY: any */
    const aabb_entry *self; /* optional: the box's own entry in the scope, which it ignores */
} aabb_approach;

/* The `limit` closest boxes, by distance, which is the hit's key, then t, then id. */
aabb_status aabb_query_clearance(const aabb_scope *scope, const aabb_approach *approach,
                                 size_t limit, aabb_hits *hits);
aabb_status aabb_visit_clearance(const aabb_scope *scope, const aabb_approach *approach,
                                 aabb_hit_visitor *visit, void *context);

/* Bounds */

/* aabb_version_bounds, for a caller that must count or limit its cost. `work` may be NULL. */
aabb_status aabb_query_bounds(const aabb_version *version, aabb_work *work, aabb_box *bounds);

AABB_END_DECLS

#endif
