/* The lifts and doors of the walk. A lift kills whom it crushes; a door stops and turns back. */
#ifndef TESTS_WALK_MACHINES_H
#define TESTS_WALK_MACHINES_H

#include "tests/walk/game.h"

/* On any floor of the level, with no regard for what it will run into. */
void machine_install(game *play, size_t index);
void machine_act(game *play, size_t index);

#endif
