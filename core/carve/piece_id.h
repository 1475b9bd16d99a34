/* The ids of the pieces that a carve adds. */
#ifndef CORE_CARVE_PIECE_ID_H
#define CORE_CARVE_PIECE_ID_H

#include <aabb/version.h>

typedef struct piece_id {
    char bytes[AABB_ID_MAX_BYTES];
    size_t length;
} piece_id;

/* Finds an id that `version` lacks, for the piece `box` of the box with the id `whole`. False if
 * interrupted. */
bool aabb_piece_id_find(const aabb_version *version, aabb_text whole, const aabb_box *box,
                        aabb_work *work, piece_id *id);

#endif
