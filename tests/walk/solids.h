/* The checks' own copy of what blocks: a level in a uniform grid, and the lifts and doors in a
 * list. It uses neither the library's index nor its rules of movement. Any failure is fatal. */
#ifndef TESTS_WALK_SOLIDS_H
#define TESTS_WALK_SOLIDS_H

#include <aabb/box.h>

enum {
    SOLIDS_MAX_MOVING = 16
};

typedef struct solids {
    const aabb_box *level;
    aabb_box bounds; /* of the level */
    double cell_side;
    size_t cells[3];     /* along each axis */
    size_t *cell_starts; /* into `members`, with one more for the end of the last cell */
    uint32_t *members;   /* the indexes of the boxes that meet each cell */
    aabb_box moving[SOLIDS_MAX_MOVING]; /* the caller keeps these up to date; at first empty */
} solids;

/* Borrows the level, which has at least one box. Cells are no smaller than `cell_side`. */
solids *solids_new(const aabb_box *level, size_t count, double cell_side);
void solids_free(solids *self);

/* Whether they overlap by more than `depth` on every axis. */
bool solids_overlap(const aabb_box *a, const aabb_box *b, double depth);

/* Returns true to end the search. */
typedef bool solids_visitor(void *context, aabb_box solid);

/* Visits each solid that is deeper than `depth` in `area`, perhaps more than once. Returns whether
 * the visitor ended the search. `depth` is not negative. */
bool solids_search(const solids *self, aabb_box area, double depth, solids_visitor *visit,
                   void *context);
/* Whether there is any such solid. */
bool solids_block(const solids *self, aabb_box area, double depth);

#endif
