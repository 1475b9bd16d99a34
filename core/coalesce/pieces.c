#include "core/coalesce/pieces.h"

#include "core/memory/memory.h"

bool aabb_pieces_reserve(piece_list *list, size_t capacity) {
    if (capacity <= list->capacity) {
        return true;
    }
    piece *at = aabb_realloc(list->at, list->capacity * sizeof *at, capacity * sizeof *at);
    if (at) {
        list->at = at;
        list->capacity = capacity;
    }
    return at != NULL;
}

void aabb_pieces_free(piece_list *list) {
    aabb_free(list->at, list->capacity * sizeof *list->at);
    *list = (piece_list){0};
}

typedef struct face_order {
    const piece *pieces;
    const uint8_t *faces;
} face_order;

static bool read_face(const void *things, word_key *keys, size_t count, size_t depth) {
    if (depth == PIECE_FACES) {
        return false;
    }
    const face_order *order = things;
    const piece *pieces = order->pieces;
    const int face = order->faces[depth];
    for (size_t i = 0; i < count; i++) {
        const aabb_box *box = &pieces[keys[i].index].box;
        const aabb_vec *corner = face < KERNEL_AXES ? &box->min : &box->max;
        keys[i].word = word_of_coordinate(corner->axis[face % KERNEL_AXES]);
    }
    return true;
}

bool aabb_pieces_sort(const workspace *space, const piece *pieces, const uint8_t faces[PIECE_FACES],
                      word_key *keys, size_t count) {
    const face_order order = {pieces, faces};
    const word_sorter sorter = {read_face, &order, space->spare_keys, space->work};
    return aabb_sort_by_words(&sorter, keys, count);
}
