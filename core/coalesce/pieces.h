/* What the stages of coalescing share. The boxes that may join are numbered in the order of their
 * ids, so the least number is the least id. */
#ifndef CORE_COALESCE_PIECES_H
#define CORE_COALESCE_PIECES_H

#include "core/coalesce/word_sort.h"
#include "core/geometry/kernel.h"

enum {
    /* A box's faces are numbered: the min of x, y and z, and then the max. */
    PIECE_FACES = 2 * KERNEL_AXES
};

/* One box, or several that have joined. No coordinate is -0, so equal ones have equal bits. */
typedef struct piece {
    aabb_box box;
    uint32_t head; /* the least number among its parts */
} piece;

/* Zero it first. */
typedef struct piece_list {
    piece *at;
    size_t count, capacity;
} piece_list;

/* What a stage borrows. Each array has a slot for every number. */
typedef struct workspace {
    /* A union-find forest: for each number a lesser one in the same piece, or itself for a head. */
    uint32_t *parent;
    word_key *keys, *spare_keys;
    aabb_work *work;
} workspace;

/* Makes room for `capacity` pieces in all. False without memory. */
bool aabb_pieces_reserve(piece_list *list, size_t capacity);
void aabb_pieces_free(piece_list *list);

/* Sorts keys that index `pieces` by the coordinate of faces[0], then faces[1], and so on. False if
 * interrupted. */
bool aabb_pieces_sort(const workspace *space, const piece *pieces, const uint8_t faces[PIECE_FACES],
                      word_key *keys, size_t count);

/* Words that order as the numbers do. */
static inline uint64_t word_of_coordinate(double coordinate) {
    const uint64_t sign = (uint64_t)1 << 63;
    uint64_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

static inline void word_keys_number(word_key *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        keys[i].index = (uint32_t)i;
    }
}

static inline void box_grow(aabb_box *box, const aabb_box *other) {
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        box->min.axis[axis] = kernel_min(box->min.axis[axis], other->min.axis[axis]);
        box->max.axis[axis] = kernel_max(box->max.axis[axis], other->max.axis[axis]);
    }
}

/* Puts the greater of two heads under the lesser, and returns that. */
static inline uint32_t heads_unite(uint32_t *parent, uint32_t a, uint32_t b) {
    uint32_t least = a < b ? a : b;
    parent[a < b ? b : a] = least;
    return least;
}

static inline void piece_absorb(piece *whole, const piece *part, uint32_t *parent) {
    box_grow(&whole->box, &part->box);
    whole->head = heads_unite(parent, whole->head, part->head);
}

/* Orders boxes by cross-section and then along the axis. It is 0 for two that join along it. */
static inline int box_compare_along(const aabb_box *a, const aabb_box *b, int axis) {
    for (int turn = 1; turn < KERNEL_AXES; turn++) {
        int across = (axis + turn) % KERNEL_AXES;
        if (a->min.axis[across] != b->min.axis[across]) {
            return a->min.axis[across] < b->min.axis[across] ? -1 : 1;
        }
        if (a->max.axis[across] != b->max.axis[across]) {
            return a->max.axis[across] < b->max.axis[across] ? -1 : 1;
        }
    }
    return (a->min.axis[axis] > b->max.axis[axis]) - (a->max.axis[axis] < b->min.axis[axis]);
}

#endif
