/* Half the comparisons of a sort are mispredicted. So each id is stood for by a number, and each
 * hit goes straight to its place, which is the count of the numbers below its own. */
#include "core/query/id_order.h"

#include "core/block/entry.h"
#include "core/query/shortlist.h"
#include "core/set/id_head.h"

enum {
    WORD_BYTES = sizeof(uint64_t),
    PLACES_AT_ONCE = 4,
};

/* Takes the words from past the bytes that all the ids start with. */
static void fill_words(uint64_t *words, const aabb_hit *hits, size_t count) {
    for (size_t skip = 0;;) {
        uint64_t differing = 0;
        size_t longest = 0;
        for (size_t i = 0; i < count; i++) {
            words[i] = aabb_id_head(aabb_id_of(hits[i].entry), skip);
            differing |= words[i] ^ words[0];
            longest = hits[i].entry->id_length > longest ? hits[i].entry->id_length : longest;
        }
        size_t shared = differing ? (size_t)__builtin_clzll(differing) / 8 : WORD_BYTES;
        if (shared == 0 || longest <= skip + WORD_BYTES) {
            return;
        }
        skip += shared;
    }
}

/* For each of a few words, counts those of all that are below it. */
static inline void find_places(const uint64_t *all, size_t count, const uint64_t *few,
                               uint8_t *places) {
    size_t below[PLACES_AT_ONCE] = {0};
    for (size_t other = 0; other < count; other++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < PLACES_AT_ONCE; i++) {
            below[i] += all[other] < few[i];
        }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < PLACES_AT_ONCE; i++) {
        places[i] = (uint8_t)below[i];
    }
}

/* Hits of equal words have the same `place`, from which on they lie in order. */
static void place_hit(aabb_hit *sorted, size_t place, uint8_t *placed, const aabb_hit *hit) {
    size_t at = place + placed[place]++;
    for (; at > place && aabb_hit_compare_names(hit, &sorted[at - 1]) < 0; at--) {
        sorted[at] = sorted[at - 1];
    }
    sorted[at] = *hit;
}

void aabb_hits_order_by_id(aabb_hit *hits, size_t count) {
    if (count < 2) {
        return;
    }
    uint64_t words[ID_ORDER_MAX_HITS + PLACES_AT_ONCE];
    uint8_t places[ID_ORDER_MAX_HITS + PLACES_AT_ONCE];
    aabb_hit unsorted[ID_ORDER_MAX_HITS];
    uint8_t placed[ID_ORDER_MAX_HITS] = {0};
    fill_words(words, hits, count);
    memcpy(unsorted, hits, count * sizeof *hits);
    memset(&words[count], 0, (PLACES_AT_ONCE - 1) * sizeof *words);
    for (size_t first = 0; first < count; first += PLACES_AT_ONCE) {
        find_places(words, count, &words[first], &places[first]);
    }
    for (size_t i = 0; i < count; i++) {
        place_hit(hits, places[i], placed, &unsorted[i]);
    }
}
