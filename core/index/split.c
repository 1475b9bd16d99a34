#include "core/index/split.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_BINS = 16,
    MIN_BINS = 6,
    /* Of a large group, a sample this size finds nearly as good a cut. */
    MIN_SAMPLES = 64,
    /* Pieces are first judged and then acted on, this many at a time. A store whose address takes
     * long to work out can hold up every load after it. */
    BATCH_PIECES = 64,
};

/* Pieces sorted roughly by each lane of their key. */
typedef struct bin_table {
    bvh_bounds bounds[MAX_BINS][BVH_KEY_LANES];
    int4 pieces[MAX_BINS];
    float4 least, scale; /* a key's bin is (key - least) * scale, rounded down */
    int count;
} bin_table;

/* The pieces below `bin` in `lane` go first. Bin 0 stands for no cut. */
typedef struct cut {
    int lane, bin;
} cut;

static float4 key_of(const bvh_piece *piece) {
    return piece->bounds.min + piece->bounds.max;
}

bvh_group aabb_bvh_group(bvh_piece *pieces, uint32_t count) {
    bvh_bounds bounds = bounds_empty();
    bvh_bounds keys = bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        float4 key = key_of(&pieces[i]);
        bounds = bounds_union(bounds, pieces[i].bounds);
        keys = bounds_union(keys, (bvh_bounds){key, key});
    }
    return (bvh_group){bounds, keys, pieces, count};
}

static bvh_group split_at(bvh_group *group, uint32_t first_count) {
    assert(first_count > 0 && first_count < group->count);
    bvh_group rest = aabb_bvh_group(group->pieces + first_count, group->count - first_count);
    *group = aabb_bvh_group(group->pieces, first_count);
    return rest;
}

static int widest_lane(const bvh_group *group) {
    float4 spread = group->keys.max - group->keys.min;
    int widest = 0;
    for (int lane = 1; lane < BVH_KEY_LANES; lane++) {
        widest = spread[lane] > spread[widest] ? lane : widest;
    }
    return widest;
}

static void space_bins(const bvh_group *group, int count, bin_table *bins) {
    /* The greatest key falls just short of the last bin's end, and the scale stays finite. */
    float4 spread = float4_max(group->keys.max - group->keys.min, float4_all(1e-30F));
    bins->count = count;
    bins->least = group->keys.min;
    bins->scale = float4_all((float)count * 0.999F) / spread;
}

static void clear_bins(const bvh_group *group, bin_table *bins) {
    uint32_t wanted = MIN_BINS + group->count / 32;
    space_bins(group, wanted < MAX_BINS ? (int)wanted : MAX_BINS, bins);
    for (int bin = 0; bin < bins->count; bin++) {
        bins->pieces[bin] = int4_all(0);
#pragma GCC unroll 4
        for (int lane = 0; lane < BVH_KEY_LANES; lane++) {
            bins->bounds[bin][lane] = bounds_empty();
        }
    }
}

static inline int4 bins_of(const bin_table *bins, const bvh_piece *piece) {
    return __builtin_convertvector((key_of(piece) - bins->least) * bins->scale, int4);
}

/* A piece that stands for `weight` of them, and its bin in each lane. */
ALWAYS_INLINE void add_to_bins(bin_table *bins, bvh_bounds bounds, int4 bin_of, uint32_t weight) {
#pragma GCC unroll 4
    for (int lane = 0; lane < BVH_KEY_LANES; lane++) {
        int bin = bin_of[lane];
        bins->pieces[bin][lane] += (int32_t)weight;
        bins->bounds[bin][lane] = bounds_union(bins->bounds[bin][lane], bounds);
    }
}

/* Bins one piece from each run of `stride`, and returns the bounds of those. Its place in the run
 * varies, or a sample of a grid could be a single column. */
ALWAYS_INLINE bvh_bounds fill_bins(const bvh_group *group, uint32_t stride, bin_table *bins) {
    clear_bins(group, bins);
    bvh_bounds sampled = bounds_empty();
    for (uint32_t run = 0; run + stride <= group->count;) {
        const bvh_piece *batch[BATCH_PIECES];
        int4 bin_of[BATCH_PIECES];
        unsigned count = 0;
        for (; count < BATCH_PIECES && run + stride <= group->count; count++, run += stride) {
            uint32_t scrambled = run * 0x9e3779b9U;
            batch[count] = &group->pieces[run + ((uint64_t)scrambled * stride >> 32)];
            bin_of[count] = bins_of(bins, batch[count]);
            sampled = bounds_union(sampled, batch[count]->bounds);
        }
        for (unsigned i = 0; i < count; i++) {
            add_to_bins(bins, batch[i]->bounds, bin_of[i], stride);
        }
    }
    return sampled;
}

/* Bins each piece whose girth is above `limit`. */
static void add_huge_pieces(const bvh_group *group, float limit, bin_table *bins) {
    for (const bvh_piece *piece = group->pieces; piece < group->pieces + group->count; piece++) {
        if (piece->bounds.min[BVH_GIRTH_LANE] > limit) {
            add_to_bins(bins, piece->bounds, bins_of(bins, piece), 1);
        }
    }
}

/* A sample would miss the odd piece that is huge or far from the rest, which is the very one to cut
 * off. So it is used only if it spans most of the group, and huge pieces are added to it. */
static void bin_pieces(const bvh_group *group, bin_table *bins) {
    float4 size = group->bounds.max - group->bounds.min;
    float huge_girth = (size[0] + size[1] + size[2]) / 8;
    uint32_t stride = group->count / (MIN_SAMPLES + group->count / 64);
    if (stride < 2 ||
        bounds_cost(fill_bins(group, stride, bins)) < bounds_cost(group->bounds) / 2) {
        fill_bins(group, 1, bins);
    } else if (group->keys.max[BVH_GIRTH_LANE] > huge_girth) {
        add_huge_pieces(group, huge_girth, bins);
    }
}

/* One side of a cut, for each lane at once. */
typedef struct side {
    bvh_bounds bounds[BVH_KEY_LANES];
    int4 pieces;
} side;

static side side_empty(void) {
    return (side){{bounds_empty(), bounds_empty(), bounds_empty(), bounds_empty()}, {0}};
}

/* What a query can expect to pay in a subtree: the chance of entering it, times the work there.
 * That work grows with its nodes if its boxes all overlap, and about with their square root if a
 * query can pass most of them by. */
typedef struct estimate {
    float4 crowded, sparse;
} estimate;

/* Adds a bin and returns the side's estimate, which is infinite while it is empty. Pieces count in
 * whole nodes, which favours the cuts that fill them. */
ALWAYS_INLINE estimate side_add(side *grown, const bin_table *bins, int bin) {
    float4 size[BVH_KEY_LANES];
#pragma GCC unroll 4
    for (int lane = 0; lane < BVH_KEY_LANES; lane++) {
        grown->bounds[lane] = bounds_union(grown->bounds[lane], bins->bounds[bin][lane]);
        size[lane] = grown->bounds[lane].max - grown->bounds[lane].min;
    }
    float4_transpose(size);
    grown->pieces += bins->pieces[bin];
    float4 nodes = __builtin_convertvector((grown->pieces + (BVH_WIDTH - 1)) / BVH_WIDTH, float4);
    nodes = float4_max(nodes, float4_all(1));
    float4 chance = float4_select(grown->pieces > 0, cost_of_sizes(size[0], size[1], size[2]),
                                  float4_all(INFINITY));
    return (estimate){chance * nodes, chance * float4_sqrt(nodes)};
}

/* The cheapest cut so far in each lane. */
typedef struct best_cuts {
    float4 cost;
    int4 bin;
} best_cuts;

static inline void keep_cheaper(best_cuts *best, float4 cost, int bin) {
    int4 better = cost < best->cost;
    best->bin = (int4_all(bin) & better) | (best->bin & ~better);
    best->cost = float4_min(cost, best->cost);
}

static cut cheapest_lane(best_cuts best) {
    int lane = 0;
    for (int other = 1; other < BVH_KEY_LANES; other++) {
        lane = best.cost[other] < best.cost[lane] ? other : lane;
    }
    return (cut){lane, best.bin[lane]};
}

/* The sparse estimate makes the better trees, but among crowded boxes it would only shave slivers
 * off. So it decides only when it rates some cut below leaving the group whole. */
ALWAYS_INLINE cut cheapest_cut(const bin_table *bins) {
    estimate from[MAX_BINS];
    side upper = side_empty();
    for (int bin = bins->count - 1; bin > 0; bin--) {
        from[bin] = side_add(&upper, bins, bin);
    }
    best_cuts sparse = {.cost = side_add(&upper, bins, 0).sparse};
    best_cuts crowded = {.cost = float4_all(INFINITY)};
    side lower = side_empty();
    for (int bin = 1; bin < bins->count; bin++) {
        estimate below = side_add(&lower, bins, bin - 1);
        keep_cheaper(&sparse, below.sparse + from[bin].sparse, bin);
        keep_cheaper(&crowded, below.crowded + from[bin].crowded, bin);
    }
    cut where = cheapest_lane(sparse);
    return where.bin > 0 ? where : cheapest_lane(crowded);
}

static inline float key_in_lane(const bvh_piece *piece, int lane) {
    return piece->bounds.min[lane] + piece->bounds.max[lane];
}

/* Which of the pieces from `start` to `end` go first, as bits: a branch would be a coin toss. It
 * judges four at a time, and at the end steps back to make up four. */
ALWAYS_INLINE uint64_t going_first(const bvh_piece *pieces, uint32_t start, uint32_t end,
                                   const bin_table *bins, cut where) {
    int lane = where.lane;
    uint64_t first = 0;
    for (uint32_t next = start; next < end; next += 4) {
        uint32_t back = next + 4 > end ? next + 4 - end : 0;
        const bvh_piece *four = pieces + next - back;
        float4 keys = {key_in_lane(four, lane), key_in_lane(four + 1, lane),
                       key_in_lane(four + 2, lane), key_in_lane(four + 3, lane)};
        int4 below = (keys - bins->least[lane]) * bins->scale[lane] < (float)where.bin;
        first |= (uint64_t)(int4_bits(below) >> back) << (next - start);
    }
    return first;
}

/* Returns how many go first. */
ALWAYS_INLINE uint32_t partition(const bvh_group *group, const bin_table *bins, cut where) {
    bvh_piece *boundary = group->pieces;
    for (uint32_t start = 0, end; start < group->count; start = end) {
        end = group->count - start > BATCH_PIECES ? start + BATCH_PIECES : group->count;
        uint64_t first = going_first(group->pieces, start, end, bins, where);
        for (; first; first &= first - 1) {
            bvh_piece *next = &group->pieces[start + __builtin_ctzll(first)];
            bvh_piece piece = *next;
            *next = *boundary;
            *boundary++ = piece;
        }
    }
    return (uint32_t)(boundary - group->pieces);
}

/* Where nothing tells the pieces apart, all that matters is to fill nodes. */
static bvh_group split_alike(bvh_group *group) {
    uint32_t nodes = (group->count + BVH_WIDTH - 1) / BVH_WIDTH;
    return split_at(group, nodes / 2 * BVH_WIDTH);
}

ALWAYS_INLINE bvh_group split_by_bins(bvh_group *group, const bin_table *bins) {
    cut where = cheapest_cut(bins);
    return where.bin > 0 ? split_at(group, partition(group, bins, where)) : split_alike(group);
}

bvh_group aabb_bvh_split_cheapest(bvh_group *group) {
    bin_table bins;
    bin_pieces(group, &bins);
    return split_by_bins(group, &bins);
}

bvh_group aabb_bvh_split_weighted(bvh_group *group) {
    bin_table bins;
    clear_bins(group, &bins);
    for (const bvh_piece *piece = group->pieces; piece < group->pieces + group->count; piece++) {
        add_to_bins(&bins, piece->bounds, bins_of(&bins, piece), piece->weight);
    }
    return split_by_bins(group, &bins);
}

/* The least key is in the first of the two bins, so only the second can be empty. */
bvh_group aabb_bvh_split_at_middle(bvh_group *group) {
    bin_table bins;
    space_bins(group, 2, &bins);
    uint32_t first_count = partition(group, &bins, (cut){widest_lane(group), 1});
    return first_count < group->count ? split_at(group, first_count) : split_alike(group);
}

static int compare_in_lane(const bvh_piece *a, const bvh_piece *b, int lane) {
    float difference = key_in_lane(a, lane) - key_in_lane(b, lane);
    return (difference > 0) - (difference < 0);
}

static int compare_x(const void *a, const void *b) {
    return compare_in_lane(a, b, 0);
}

static int compare_y(const void *a, const void *b) {
    return compare_in_lane(a, b, 1);
}

static int compare_z(const void *a, const void *b) {
    return compare_in_lane(a, b, 2);
}

static int compare_girth(const void *a, const void *b) {
    return compare_in_lane(a, b, BVH_GIRTH_LANE);
}

bvh_group aabb_bvh_split_evenly(bvh_group *group) {
    static int (*const compare[BVH_KEY_LANES])(const void *, const void *) = {
        compare_x, compare_y, compare_z, compare_girth};
    qsort(group->pieces, group->count, sizeof *group->pieces, compare[widest_lane(group)]);
    return split_at(group, group->count / 2);
}
