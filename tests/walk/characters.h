/* How the characters of the walk come to life, and what they do in a tick. */
#ifndef TESTS_WALK_CHARACTERS_H
#define TESTS_WALK_CHARACTERS_H

#include "tests/walk/game.h"

/* Anywhere in the level, and often beside or on a machine. */
void character_spawn(game *play, character *self);
void character_act(game *play, character *self);

#endif
