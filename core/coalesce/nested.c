/* Finds for each piece another that holds it, in a k-d tree that halves them by each of the six
 * faces in turn. The set's own index will not do: it knows nothing of joined pieces, and it cannot
 * tell apart boxes that overlap heavily or round to the same floats. */
#include "core/coalesce/stages.h"
#include "core/memory/memory.h"

enum {
    LEAF_PIECES = 8
};

typedef struct tree {
    const workspace *space; /* its keys are the pieces in the tree's order */
    const piece *pieces;
    aabb_box *hulls; /* by node number */
    uint64_t steps;  /* not yet spent */
} tree;

/* A range of the keys. The root is number 1, and the halves of n are 2n and 2n + 1. */
typedef struct node {
    size_t number, first, count;
} node;

static node lower_half(node whole) {
    return (node){2 * whole.number, whole.first, whole.count / 2};
}

static node upper_half(node whole) {
    size_t lower = whole.count / 2;
    return (node){2 * whole.number + 1, whole.first + lower, whole.count - lower};
}

static const piece *piece_at(const tree *index, size_t place) {
    return &index->pieces[index->space->keys[place].index];
}

/* False if interrupted. */
static bool build(tree *index, node at, int face) {
    static const uint8_t faces[2 * PIECE_FACES] = {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5};
    aabb_box *hull = &index->hulls[at.number];
    if (at.count <= LEAF_PIECES) {
        *hull = piece_at(index, at.first)->box;
        for (size_t i = 1; i < at.count; i++) {
            box_grow(hull, &piece_at(index, at.first + i)->box);
        }
        return true;
    }
    const workspace *space = index->space;
    const int next_face = (face + 1) % PIECE_FACES;
    if (!aabb_pieces_sort(space, index->pieces, faces + face, space->keys + at.first, at.count) ||
        !build(index, lower_half(at), next_face) || !build(index, upper_half(at), next_face)) {
        return false;
    }
    *hull = index->hulls[lower_half(at).number];
    box_grow(hull, &index->hulls[upper_half(at).number]);
    return true;
}

/* The first that it comes to, or NULL. */
static const piece *find_holder(tree *index, node at, const piece *inner) {
    index->steps++;
    if (!kernel_contains(&index->hulls[at.number], &inner->box)) {
        return NULL;
    }
    if (at.count > LEAF_PIECES) {
        const piece *holder = find_holder(index, lower_half(at), inner);
        return holder ? holder : find_holder(index, upper_half(at), inner);
    }
    for (size_t i = 0; i < at.count; i++) {
        const piece *outer = piece_at(index, at.first + i);
        if (outer != inner && kernel_contains(&outer->box, &inner->box)) {
            return outer;
        }
    }
    return NULL;
}

/* Shortens the path as it climbs. */
static uint32_t head_above(uint32_t *parent, uint32_t number) {
    while (parent[number] != number) {
        number = parent[number] = parent[parent[number]];
    }
    return number;
}

/* A holder may be dropped in its turn, which the forest follows. False if interrupted. */
static bool mark_nested(tree *index, node root, bool *nested) {
    uint32_t *parent = index->space->parent;
    for (size_t place = 0; place < root.count; place++) {
        const piece *inner = piece_at(index, place);
        index->steps = 0;
        const piece *holder = find_holder(index, root, inner);
        if (holder) {
            nested[inner - index->pieces] = true;
            heads_unite(parent, head_above(parent, holder->head), head_above(parent, inner->head));
        }
        if (!aabb_work_spend(index->space->work, index->steps)) {
            return false;
        }
    }
    return true;
}

static void keep_outermost(piece_list *pieces, const bool *nested, uint32_t *parent) {
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        if (!nested[i]) {
            pieces->at[kept++] = (piece){pieces->at[i].box, head_above(parent, pieces->at[i].head)};
        }
    }
    pieces->count = kept;
}

aabb_status aabb_drop_nested(const workspace *space, piece_list *pieces) {
    const node root = {.number = 1, .count = pieces->count};
    size_t nodes = 2;
    while (nodes / 2 * LEAF_PIECES < root.count) {
        nodes *= 2;
    }
    tree index = {
        .space = space, .pieces = pieces->at, .hulls = aabb_alloc(nodes * sizeof(aabb_box))};
    bool *nested = aabb_alloc_zeroed(root.count * sizeof *nested);
    aabb_status status = AABB_NO_MEMORY;
    if (index.hulls && nested) {
        word_keys_number(space->keys, root.count);
        bool marked = build(&index, root, 0) && mark_nested(&index, root, nested);
        status = marked ? AABB_OK : AABB_INTERRUPTED;
    }
    if (status == AABB_OK) {
        keep_outermost(pieces, nested, space->parent);
    }
    aabb_free(nested, root.count * sizeof *nested);
    aabb_free(index.hulls, nodes * sizeof(aabb_box));
    return status;
}
