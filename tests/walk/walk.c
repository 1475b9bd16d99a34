#include "tests/walk/walk.h"

#include "tests/support/fatal.h"
#include "tests/walk/characters.h"
#include "tests/walk/machines.h"

#include <stdio.h>

static void begin_tick(game *play, aabb_set *set) {
    play->now = (double)play->tick * play->tick_seconds;
    play->draft = fatal_if_null(aabb_draft_begin(set));
    play->versions[0] = aabb_draft_version(play->draft);
}

static void populate(game *play) {
    for (size_t i = 0; i < MACHINES; i++) {
        snprintf(play->machines[i].id, ID_BYTES, "machine/%zu", i);
        machine_install(play, i);
    }
    for (size_t i = 0; i < WALK_CHARACTERS; i++) {
        snprintf(play->characters[i].id, ID_BYTES, "%zu", i);
        character_spawn(play, &play->characters[i]);
    }
}

static void play_tick(game *play) {
    for (size_t i = 0; i < MACHINES; i++) {
        machine_act(play, i);
    }
    for (size_t i = 0; i < WALK_CHARACTERS; i++) {
        character_act(play, &play->characters[i]);
    }
}

walk_counts walk_run(const walk_plan *plan) {
    game play = {
        .plan = plan,
        .random = {plan->seed},
        .tick_seconds = 1 / (double)plan->ticks_a_second,
        .versions = {NULL, plan->level},
        .blockers = {play.versions, 2, .masked = true, .mask = LAYER_SOLID},
        .solids = solids_new(plan->boxes, plan->box_count, plan->height / 4),
    };
    aabb_set *set = fatal_if_null(aabb_set_new(0));
    for (; play.tick <= plan->ticks; play.tick++) {
        begin_tick(&play, set);
        if (play.tick == 0) {
            populate(&play);
        } else {
            play_tick(&play);
        }
        aabb_draft_commit(play.draft);
    }
    aabb_set_free(set);
    solids_free(play.solids);
    return play.counts;
}

const char *walk_event_name(walk_event event) {
    static const char *const names[WALK_EVENTS] = {
        [WALK_GROUNDED] = "slides that ended on the ground",
        [WALK_WALL] = "stops at walls",
        [WALK_CLIMB] = "slides that climbed",
        [WALK_SNAP] = "snaps down",
        [WALK_JUMP] = "jumps",
        [WALK_DASH] = "dashes",
        [WALK_RIDE] = "ticks of riding",
        [WALK_SHOVE] = "shoves",
        [WALK_DOOR_STOP] = "stops of doors",
        [WALK_CRUSH] = "deaths by lifts",
        [WALK_FALL] = "falls off the level",
        [WALK_WAY_OUT] = "ways out after lingering",
        [WALK_SPAWN] = "spawns",
    };
    return names[event];
}

void walk_require_every_event(const walk_counts *counts) {
    for (walk_event event = 0; event < WALK_EVENTS; event++) {
        if (counts->of[event] == 0) {
            fatal("the walk had no %s", walk_event_name(event));
        }
    }
}
