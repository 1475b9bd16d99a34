#include "core/pairs/pair_list.h"

#include "core/memory/memory.h"
#include "core/pairs/pairing.h"

enum {
    FIRST_CAPACITY = 64,
    MOVES_PER_STEP = 2,
};

void aabb_pairs_free(aabb_pairs *pairs) {
    aabb_free(pairs->pair, pairs->capacity * sizeof *pairs->pair);
    *pairs = (aabb_pairs){0};
}

bool aabb_pairs_append(aabb_pairs *pairs, aabb_pair pair) {
    if (pairs->count == pairs->capacity) {
        size_t capacity = pairs->capacity > 0 ? 2 * pairs->capacity : FIRST_CAPACITY;
        aabb_pair *grown =
            aabb_realloc(pairs->pair, pairs->capacity * sizeof pair, capacity * sizeof pair);
        if (!grown) {
            return false;
        }
        pairs->pair = grown;
        pairs->capacity = capacity;
    }
    pairs->pair[pairs->count++] = pair;
    return true;
}

/* With the heads of both ids, so that most comparisons need not read the entries. */
typedef struct keyed_pair {
    uint64_t a_head, b_head;
    aabb_pair pair;
} keyed_pair;

/* It uses & and |, so that its one branch is easy to predict. */
static inline bool precedes(const keyed_pair *one, const keyed_pair *other) {
    bool same_a = one->pair.a == other->pair.a;
    bool a_ties = one->a_head == other->a_head;
    if (a_ties & (!same_a | (one->b_head == other->b_head))) {
        return same_a ? pairing_compare_ids(one->pair.b, other->pair.b) < 0
                      : pairing_compare_ids(one->pair.a, other->pair.a) < 0;
    }
    return (one->a_head < other->a_head) | (a_ties & (one->b_head < other->b_head));
}

/* A merge sort into `to`. Both arrays start with the same content. False if interrupted. */
static bool sort_into(keyed_pair *from, keyed_pair *to, size_t count, aabb_work *work) {
    if (count < 2) {
        return true;
    }
    size_t half = count / 2;
    if (!sort_into(to, from, half, work) ||
        !sort_into(to + half, from + half, count - half, work)) {
        return false;
    }
    size_t left = 0;
    size_t right = half;
    while (left < half && right < count) {
        size_t from_left = precedes(&from[left], &from[right]);
        *to++ = from[right - from_left * (right - left)];
        left += from_left;
        right += 1 - from_left;
    }
    for (size_t rest = left < half ? left : right, end = left < half ? half : count; rest < end;) {
        *to++ = from[rest++];
    }
    return aabb_work_spend(work, count / MOVES_PER_STEP);
}

static void narrow_prefix(aabb_text *prefix, const aabb_entry *entry) {
    prefix->length = aabb_ids_shared_bytes(*prefix, aabb_id_of(entry));
}

/* Ids such as "player-17" differ only after a prefix, which the heads skip. */
static void make_keys(const aabb_pairs *pairs, keyed_pair *keyed) {
    aabb_text a_prefix = aabb_id_of(pairs->pair[0].a);
    aabb_text b_prefix = aabb_id_of(pairs->pair[0].b);
    for (size_t i = 1; i < pairs->count && a_prefix.length + b_prefix.length > 0; i++) {
        narrow_prefix(&a_prefix, pairs->pair[i].a);
        narrow_prefix(&b_prefix, pairs->pair[i].b);
    }
    for (size_t i = 0; i < pairs->count; i++) {
        aabb_pair pair = pairs->pair[i];
        keyed[i] = (keyed_pair){aabb_id_head(aabb_id_of(pair.a), a_prefix.length),
                                aabb_id_head(aabb_id_of(pair.b), b_prefix.length), pair};
    }
}

aabb_status aabb_pairs_sort(aabb_pairs *pairs, aabb_work *work) {
    size_t count = pairs->count;
    if (count < 2) {
        return AABB_OK;
    }
    keyed_pair *keyed = aabb_alloc(2 * count * sizeof *keyed);
    if (!keyed) {
        return AABB_NO_MEMORY;
    }
    make_keys(pairs, keyed);
    memcpy(keyed + count, keyed, count * sizeof *keyed);
    bool sorted = sort_into(keyed + count, keyed, count, work);
    for (size_t i = 0; i < count; i++) {
        pairs->pair[i] = keyed[i].pair;
    }
    aabb_free(keyed, 2 * count * sizeof *keyed);
    return sorted ? AABB_OK : AABB_INTERRUPTED;
}
