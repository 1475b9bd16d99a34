/* A short list is kept in order. A long one is a plain array until it is full, and from then on a
 * heap with its worst hit on top, so that memory and time follow the limit and not the matches. */
#include "core/query/shortlist.h"

#include "core/block/entry.h"
#include "core/memory/memory.h"
#include "core/set/id_head.h"

#include <aabb/interpolation.h>

enum {
    FIRST_CAPACITY = 16,
    STEPS_PER_SIFT = 4,
};

void aabb_hits_free(aabb_hits *hits) {
    aabb_free(hits->hit, hits->capacity * sizeof *hits->hit);
    *hits = (aabb_hits){0};
}

bool aabb_hits_grow(aabb_hits *hits) {
    size_t capacity = hits->capacity > 0 ? 2 * hits->capacity : FIRST_CAPACITY;
    aabb_hit *hit = aabb_realloc(hits->hit, hits->capacity * sizeof *hit, capacity * sizeof *hit);
    if (!hit) {
        return false;
    }
    hits->hit = hit;
    hits->capacity = capacity;
    return true;
}

bool aabb_hits_append(aabb_hits *hits, aabb_hit hit) {
    if (hits->count == hits->capacity && !aabb_hits_grow(hits)) {
        return false;
    }
    hits->hit[hits->count++] = hit;
    return true;
}

int aabb_hit_compare_names(const aabb_hit *a, const aabb_hit *b) {
    int order = aabb_ids_compare(aabb_id_of(a->entry), aabb_id_of(b->entry));
    return order != 0 ? order : (a->source > b->source) - (a->source < b->source);
}

static bool wins_tie(const aabb_shortlist *list, const aabb_hit *a, const aabb_hit *b) {
    int order = 0;
    if (list->break_tie) {
        order = list->break_tie(list->tie_context, a->key,
                                aabb_interpolated_box(list->interpolation, a->entry),
                                aabb_interpolated_box(list->interpolation, b->entry));
    }
    return (order != 0 ? order : aabb_hit_compare_names(a, b)) < 0;
}

static inline bool precedes(const aabb_shortlist *list, const aabb_hit *a, const aabb_hit *b) {
    return __builtin_expect(a->key == b->key, 0) ? wins_tie(list, a, b) : a->key < b->key;
}

/* Moves the hit at `place` before those of the same key that it precedes. */
static void settle_tie(const aabb_shortlist *list, size_t place) {
    aabb_hit *sorted = list->hits->hit;
    aabb_hit hit = sorted[place];
    for (; place > 0 && precedes(list, &hit, &sorted[place - 1]); place--) {
        sorted[place] = sorted[place - 1];
    }
    sorted[place] = hit;
}

/* Adds a hit to `count` that are in order. */
static inline void insert_in_order(const aabb_shortlist *list, size_t count,
                                   const aabb_hit *added) {
    aabb_hit hit = {added->entry, added->key, added->source};
    aabb_hit *sorted = list->hits->hit;
    for (; count > 0 && hit.key < sorted[count - 1].key; count--) {
        sorted[count] = sorted[count - 1];
    }
    sorted[count] = hit;
    if (__builtin_expect(count > 0 && hit.key == sorted[count - 1].key, 0)) {
        settle_tie(list, count);
    }
}

/* Puts a hit into the heap in place of the one at `hole`. */
static void sift_down(const aabb_shortlist *list, size_t count, size_t hole, aabb_hit hit) {
    aabb_hit *heap = list->hits->hit;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        if (child + 1 < count) {
            child += precedes(list, &heap[child], &heap[child + 1]);
        }
        if (!precedes(list, &hit, &heap[child])) {
            break;
        }
        heap[hole] = heap[child];
    }
    heap[hole] = hit;
}

static void make_heap(const aabb_shortlist *list) {
    const aabb_hits *hits = list->hits;
    for (size_t hole = hits->count / 2; hole-- > 0;) {
        sift_down(list, hits->count, hole, hits->hit[hole]);
    }
}

static void displace_worst(aabb_shortlist *list, const aabb_hit *hit) {
    list->hits->truncated = true;
    if (hit->key > list->cutoff || !precedes(list, hit, shortlist_worst(list))) {
        return;
    }
    if (shortlist_is_short(list)) {
        insert_in_order(list, list->limit - 1, hit);
    } else {
        sift_down(list, list->limit, 0, *hit);
    }
    list->cutoff = shortlist_worst(list)->key;
}

bool aabb_shortlist_offer(aabb_shortlist *list, const aabb_hit *hit) {
    aabb_hits *hits = list->hits;
    if (hits->count == list->limit) {
        displace_worst(list, hit);
        return true;
    }
    if (hits->count == hits->capacity && !aabb_hits_grow(hits)) {
        list->failed = true;
        return false;
    }
    if (shortlist_is_short(list)) {
        insert_in_order(list, hits->count++, hit);
    } else {
        hits->hit[hits->count++] = *hit;
    }
    if (hits->count == list->limit) {
        if (!shortlist_is_short(list)) {
            make_heap(list);
        }
        list->cutoff = shortlist_worst(list)->key;
    }
    return true;
}

/* Not qsort, which may allocate and cannot be interrupted. */
static aabb_status sort_heap(const aabb_shortlist *list, aabb_work *work) {
    aabb_hit *heap = list->hits->hit;
    for (size_t count = list->hits->count; count > 1;) {
        aabb_hit last = heap[--count];
        heap[count] = heap[0];
        sift_down(list, count, 0, last);
        if (!aabb_work_spend(work, STEPS_PER_SIFT)) {
            return AABB_INTERRUPTED;
        }
    }
    return AABB_OK;
}

aabb_status aabb_shortlist_finish(aabb_shortlist *list, aabb_status searched, aabb_work *work) {
    aabb_hits *hits = list->hits;
    if (list->failed) {
        return AABB_NO_MEMORY;
    }
    if (searched != AABB_OK || shortlist_is_short(list)) {
        return searched;
    }
    if (hits->count <= SHORTLIST_SHORT_HITS) {
        for (size_t count = 1; count < hits->count; count++) {
            insert_in_order(list, count, &hits->hit[count]);
        }
        return AABB_OK;
    }
    if (hits->count < list->limit) {
        make_heap(list);
    }
    return sort_heap(list, work);
}
