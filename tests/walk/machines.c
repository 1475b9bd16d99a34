#include "tests/walk/machines.h"

#include "tests/support/fatal.h"
#include "tests/walk/characters.h"
#include "tests/walk/rules.h"

#include <aabb/push.h>

enum {
    INSTALL_TRIES = 1000
};

static const double side = 1.25;
static const double thickness = 0.125;
static const double speed = 1.5;
static const double trip_seconds = 1.5;
static const double longest_stay = 30;

/* Half of them are lifts. Each is thin along the axis that it moves on. */
void machine_install(game *play, size_t index) {
    machine *self = &play->machines[index];
    double height = play->plan->height;
    int axis = index % 2 ? 1 : (int)(index % 4);
    aabb_vec size = {{side * height, side * height, side * height}};
    size.axis[axis] = thickness * height;
    aabb_item item = {.id = aabb_text_of(self->id), .layers = LAYER_SOLID};
    for (int tries = 0; tries < INSTALL_TRIES; tries++) {
        if (game_place(play, &item, game_random_floor(play), size, LAYER_SOLID | LAYER_CHARACTER)) {
            double way = axis == 1 || rng_below(&play->random, 2) ? 1 : -1;
            self->by = aabb_vec_of(0, 0, 0);
            self->by.axis[axis] = way * speed * height * play->tick_seconds;
            self->ticks_gone = 0;
            self->leaves_at = play->now + rng_between(&play->random, 0, longest_stay);
            play->solids->moving[index] = item.box;
            return;
        }
    }
    fatal("the level has no room for a lift or a door, beside characters that are %g high", height);
}

static size_t trip_ticks(const game *play) {
    return (size_t)(trip_seconds / play->tick_seconds);
}

static void turn_back(const game *play, machine *self) {
    self->by = aabb_vec_of(0 - self->by.x, 0 - self->by.y, 0 - self->by.z);
    self->ticks_gone = trip_ticks(play) - self->ticks_gone;
}

/* What a push would do to each character. */
typedef struct outcome {
    aabb_box ends[WALK_CHARACTERS];
    bool crushed[WALK_CHARACTERS];
    bool crushes_any;
} outcome;

static void foresee_push(const game *play, const machine *self, outcome *result) {
    const aabb_entry *pusher = aabb_version_find(play->versions[0], aabb_text_of(self->id));
    aabb_push push = {.pushers = &pusher,
                      .pusher_count = 1,
                      .by = self->by,
                      .pushes = LAYER_CHARACTER,
                      .up = {{0, 1, 0}},
                      .skin = AABB_DEFAULT_SKIN};
    aabb_pushed pushed = {0};
    fatal_unless_ok(aabb_query_push(&play->blockers, &push, &pushed), "a push");
    for (size_t i = 0; i < WALK_CHARACTERS; i++) {
        const character *who = &play->characters[i];
        result->ends[i] = who->box;
        for (size_t j = 0; j < pushed.count; j++) {
            const aabb_pushed_box *each = &pushed.box[j];
            if (aabb_text_compare(aabb_entry_id(each->entry), aabb_text_of(who->id)) == 0) {
                result->ends[i] = each->box;
                result->crushed[i] = each->is_crushed;
                result->crushes_any |= each->is_crushed;
            }
        }
    }
    aabb_pushed_free(&pushed);
}

static void move_survivor(game *play, character *who, const judged_push *push, aabb_vec by) {
    game_require_no_fault(play, who, push->end, by, rules_judge_push(play->solids, push));
    if (!aabb_box_equals(push->start, push->end)) {
        bool rides = rules_stands_on(push->start, push->pusher_start);
        play->counts.of[rides ? WALK_RIDE : WALK_SHOVE]++;
        who->box = push->end;
        fatal_unless_ok(aabb_draft_move(play->draft, aabb_text_of(who->id), who->box), "a move");
    }
}

static void make_push(game *play, size_t index, const outcome *result) {
    const machine *self = &play->machines[index];
    aabb_box *box = &play->solids->moving[index];
    judged_push push = {.pusher_start = *box, .pusher_end = aabb_box_translate(*box, self->by)};
    *box = aabb_box_empty();
    for (size_t i = 0; i < WALK_CHARACTERS; i++) {
        push.start = play->characters[i].box;
        push.end = result->ends[i];
        if (!result->crushed[i]) {
            move_survivor(play, &play->characters[i], &push, self->by);
        }
    }
    *box = push.pusher_end;
    fatal_unless_ok(aabb_draft_move(play->draft, aabb_text_of(self->id), *box), "a move");
    for (size_t i = 0; i < WALK_CHARACTERS; i++) {
        if (result->crushed[i]) {
            play->counts.of[WALK_CRUSH]++;
            character_spawn(play, &play->characters[i]);
        }
    }
}

void machine_act(game *play, size_t index) {
    machine *self = &play->machines[index];
    if (play->now >= self->leaves_at) {
        machine_install(play, index);
    }
    if (self->ticks_gone == trip_ticks(play)) {
        turn_back(play, self);
    }
    outcome result = {0};
    foresee_push(play, self, &result);
    if (result.crushes_any && self->by.y == 0) {
        play->counts.of[WALK_DOOR_STOP]++;
        turn_back(play, self);
    } else {
        make_push(play, index, &result);
        self->ticks_gone++;
    }
}
