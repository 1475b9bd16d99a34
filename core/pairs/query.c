/* The first pairs by id, found in one of two ways.
 *
 * A walk of the trees is the fastest way to all pairs, but meets them in no order. So
 * once they far outnumber the limit, we start again and take each a in turn, with one query for its
 * neighbours. That is several times slower for each box, but can stop at the limit.
 *
 * A walk across versions, with a from the smaller, goes in order and stops at the limit itself. It
 * gives way to the scan only if the boxes that it takes at once have far too many pairs. */
#include "core/pairs/neighbours.h"
#include "core/pairs/pair_list.h"
#include "core/pairs/walk.h"
#include "core/query/shortlist.h"

enum {
    /* With this many times the limit, a scan expects to stop after that fraction of the boxes. */
    WALK_PAIRS_PER_LIMIT = 4,
    /* A voxel that only touches its neighbours accounts for 13. */
    WALK_MISSES_PER_BOX = 32,
    /* A walk in order takes many boxes at once, so it may pass even a small limit by this much. */
    LIST_PAIRS_AT_LEAST = 1024,
    ISOLATED_BITS = 7,
};

typedef struct pair_query {
    const aabb_version *version;
    const aabb_pairing *pairing;
    size_t limit;
    aabb_work *work;
    aabb_pairs *pairs;
    aabb_status status;
    size_t walk_limit; /* the walk gives up at about WALK_PAIRS_PER_LIMIT times this */
    size_t tallied;    /* by a walk in order */
} pair_query;

static bool append(pair_query *query, aabb_pair pair) {
    if (!aabb_pairs_append(query->pairs, pair)) {
        query->status = AABB_NO_MEMORY;
    }
    return query->status == AABB_OK;
}

/* The scan */

typedef struct id_scan {
    pair_query *query;
    const aabb_entry *a;
    bool has_neighbours; /* a itself counts */
    aabb_hits partners;
    aabb_shortlist shortlist;
    /* Some boxes that had none. Many copies that floats cannot rule out, such as points under
     * skip_touching, then cost one query and not one each. */
    const aabb_box *isolated[1 << ISOLATED_BITS];
} id_scan;

static size_t isolated_slot(const aabb_box *box) {
    uint64_t words[sizeof *box / sizeof(uint64_t)];
    memcpy(words, box, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        hash = (hash ^ hash >> 32 ^ words[i]) * 0x9E3779B97F4A7C15U;
    }
    return (size_t)(hash >> (64 - ISOLATED_BITS));
}

static bool offer_partner(void *context, const aabb_entry *b) {
    id_scan *scan = context;
    scan->has_neighbours = true;
    if (!pairing_admits(scan->query->pairing, scan->a, b)) {
        return true;
    }
    /* Six bytes of an id fit in a double. */
    aabb_hit hit = {.entry = b, .key = (double)(aabb_id_head(aabb_id_of(b), 0) >> 16)};
    return aabb_shortlist_offer(&scan->shortlist, &hit);
}

static void add_pairs_of(id_scan *scan, const aabb_entry *a) {
    pair_query *query = scan->query;
    scan->a = a;
    scan->has_neighbours = false;
    shortlist_start(&scan->shortlist, &scan->partners, query->limit - query->pairs->count);
    const aabb_pairing *pairing = query->pairing;
    aabb_neighbourhood around = {pairing->other ? pairing->other : query->version, pairing, &a->box,
                                 pairing_b_filter(pairing), query->work};
    aabb_status searched = aabb_visit_neighbours(&around, offer_partner, scan);
    query->status = aabb_shortlist_finish(&scan->shortlist, searched, query->work);
    query->pairs->truncated = scan->partners.truncated;
    for (size_t i = 0; i < scan->partners.count && query->status == AABB_OK; i++) {
        append(query, (aabb_pair){a, scan->partners.hit[i].entry});
    }
}

static bool scan_entry(void *context, const aabb_entry *a) {
    id_scan *scan = context;
    pair_query *query = scan->query;
    if (!aabb_work_spend(query->work, 1)) {
        query->status = AABB_INTERRUPTED;
        return false;
    }
    const aabb_box **isolated = &scan->isolated[isolated_slot(&a->box)];
    if (filter_passes(pairing_a_filter(query->pairing), a->layers) &&
        !(*isolated && aabb_box_equals(**isolated, a->box))) {
        add_pairs_of(scan, a);
        *isolated = scan->has_neighbours ? *isolated : &a->box;
    }
    return query->status == AABB_OK && !query->pairs->truncated;
}

static aabb_status scan_by_id(pair_query *query) {
    id_scan scan = {.query = query};
    query->pairs->count = 0;
    aabb_version_scan(query->version, (aabb_text){0}, scan_entry, &scan);
    aabb_hits_free(&scan.partners);
    return query->status;
}

/* The walk */

static bool collect(void *context, const aabb_pair *pair) {
    pair_query *query = context;
    return query->pairs->count / WALK_PAIRS_PER_LIMIT <= query->walk_limit && append(query, *pair);
}

/* A walk across versions may cost far less than a scan of one. With p pairs it costs about p, and a
 * scan about boxes * limit / p, so it goes on until the two are level. */
static size_t walk_limit(const aabb_version *version, const aabb_pairing *pairing, size_t limit) {
    size_t boxes = aabb_version_count(version);
    if (!pairing->other || boxes / WALK_PAIRS_PER_LIMIT / WALK_PAIRS_PER_LIMIT <= limit) {
        return limit;
    }
    return (size_t)sqrt((double)boxes * (double)limit) / WALK_PAIRS_PER_LIMIT;
}

static aabb_status walk_and_sort(pair_query *query, aabb_pair_walk *walk) {
    aabb_pairs *pairs = query->pairs;
    query->walk_limit = walk_limit(query->version, query->pairing, query->limit);
    walk->visit = collect;
    aabb_status status = pair_walk_run(query->version, walk);
    if (status != AABB_OK || walk->ended_early) {
        return status != AABB_OK ? status : query->status;
    }
    status = aabb_pairs_sort(pairs, query->work);
    pairs->truncated = pairs->count > query->limit;
    pairs->count = pairs->truncated ? query->limit : pairs->count;
    return status;
}

static bool tally(void *context, const aabb_pair *pair) {
    pair_query *query = context;
    (void)pair;
    return query->tallied++ / WALK_PAIRS_PER_LIMIT <= query->limit ||
           query->tallied <= LIST_PAIRS_AT_LEAST;
}

static aabb_status walk_in_order(pair_query *query, aabb_pair_walk *walk) {
    walk->visit = tally;
    return aabb_list_across(query->version, walk, query->limit, query->pairs);
}

aabb_status aabb_query_pairs(const aabb_version *version, const aabb_pairing *pairing, size_t limit,
                             aabb_work *work, aabb_pairs *pairs) {
    pairs->count = 0;
    pairs->truncated = false;
    if (!pairing_is_valid(pairing)) {
        return AABB_INVALID;
    }
    const size_t own = aabb_version_count(version);
    const size_t others = pairing->other ? aabb_version_count(pairing->other) : 0;
    pair_query query = {version, pairing, limit, work, pairs, .status = AABB_OK};
    aabb_pair_walk walk = {pairing, work, .context = &query,
                           .max_misses = WALK_MISSES_PER_BOX * (own + others)};
    const aabb_status status = pairing->other && own <= others ? walk_in_order(&query, &walk)
                                                               : walk_and_sort(&query, &walk);
    return status == AABB_OK && walk.ended_early ? scan_by_id(&query) : status;
}

aabb_status aabb_visit_pairs(const aabb_version *version, const aabb_pairing *pairing,
                             aabb_work *work, aabb_pair_visitor *visit, void *context) {
    aabb_pair_walk plan = {pairing, work, visit, context, .max_misses = SIZE_MAX};
    return pairing_is_valid(pairing) ? pair_walk_run(version, &plan) : AABB_INVALID;
}
