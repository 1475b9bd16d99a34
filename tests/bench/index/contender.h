/* What an index must offer to be measured. Any failure is fatal.
 *
 * Each function takes a whole round of work, so that no contender pays for a call through this
 * table on every operation. */
#ifndef TESTS_BENCH_INDEX_CONTENDER_H
#define TESTS_BENCH_INDEX_CONTENDER_H

#include "tests/bench/common/scene.h"
#include "tests/bench/index/tally.h"

#include <aabb/movement.h>

AABB_BEGIN_DECLS

enum {
    NEAREST_MAX = 10,
    WAYS_MAX = 5,
};

typedef enum query_kind {
    QUERY_POINT,   /* all boxes that contain `point` */
    QUERY_OVERLAP, /* all boxes that meet `box` */
    QUERY_NEAREST, /* the distances of the `limit` boxes nearest to `point` */
    QUERY_SEGMENT, /* the first box, by t and then id, on the way from `point` to `to` */
    QUERY_SWEEP,   /* the first box that blocks `mover` */
    QUERY_SLIDE,   /* the boxes that stop `mover`, which may climb `step` */
    QUERY_PAIRS,   /* all pairs of boxes that meet, in any order; it takes no probes */
    QUERY_KIND_COUNT
} query_kind;

typedef union probe {
    struct {
        aabb_vec point, to;
        aabb_box box;
        size_t limit; /* up to NEAREST_MAX, and the same throughout a round */
    };
    struct {
        aabb_mover mover;
        double step; /* along y, and the same throughout a round */
    };
} probe;

typedef struct box_move {
    uint32_t index; /* into the scene */
    aabb_box to;
} box_move;

typedef void query_function(void *index, const probe *probes, size_t count, tally *found);

/* One of a contender's calls that take many queries at once. */
typedef struct query_way {
    const char *name;
    query_function *run;
} query_way;

typedef struct contender {
    const char *name;
    /* The scene outlives the index. Unless `index_seconds` is NULL, it gets the time that the
     * spatial index alone takes to build, without copying boxes or mapping ids. */
    void *(*build)(const scene *boxes, double *index_seconds);
    void (*destroy)(void *index);
    /* The rest are NULL for what it cannot do. Tuning comes before queries and moves, untimed. */
    void (*tune)(void *index);
    void (*move)(void *index, const box_move *moves, size_t count);
    query_function *query[QUERY_KIND_COUNT]; /* one at a time */
    query_way many[QUERY_KIND_COUNT][WAYS_MAX - 1];
} contender;

extern const contender contender_aabb, contender_embree, contender_boost, contender_bullet;

AABB_END_DECLS

#endif
