#include "tests/walk/characters.h"

#include "tests/support/fatal.h"
#include "tests/walk/rules.h"

#include <aabb/movement.h>

enum {
    SPAWN_TRIES = 1000
};

static const double width = 15.0 / 28;
static const double step = 9.0 / 28;
static const double tread = 1.0 / 7;
static const double run_speed = 6;
static const double jump_speed = 5;
static const double gravity = 14;
static const double longest_dash = 3;
static const double longest_life = 30;
static const double longest_linger = 2;

static aabb_vec near_machine(game *play) {
    aabb_box box = play->solids->moving[rng_below(&play->random, MACHINES)];
    aabb_vec feet = aabb_box_center(box);
    feet.y = box.min.y;
    for (int axis = 0; axis < 3; axis += 2) {
        feet.axis[axis] += play->plan->height * rng_between(&play->random, -1, 1);
    }
    return feet;
}

static void set_landmark(const game *play, character *self) {
    self->landmark = aabb_box_center(self->box);
    self->landmark_time = play->now;
}

void character_spawn(game *play, character *self) {
    double height = play->plan->height;
    aabb_vec size = {{width * height, height, width * height}};
    aabb_item item = {.id = aabb_text_of(self->id), .layers = LAYER_CHARACTER};
    for (int tries = 0; tries < SPAWN_TRIES; tries++) {
        aabb_vec feet = rng_below(&play->random, 2) ? near_machine(play) : game_random_floor(play);
        if (game_place(play, &item, feet, size, LAYER_SOLID)) {
            self->box = item.box;
            self->velocity = aabb_vec_of(0, 0, 0);
            self->grounded = true;
            self->turns_at = play->now + rng_between(&play->random, 0, 1);
            self->leaves_at = play->now + rng_between(&play->random, 0, longest_life);
            set_landmark(play, self);
            game_require_no_fault(play, self, self->box, self->velocity,
                                  rules_judge_spawn(play->solids, self->box));
            play->counts.of[WALK_SPAWN]++;
            return;
        }
    }
    fatal("the level has no room for a character that is %g high", height);
}

static void count_slide(walk_counts *counts, const judged_slide *move) {
    double rise = move->end.min.y - move->start.min.y;
    counts->of[WALK_GROUNDED] += move->grounded;
    counts->of[WALK_CLIMB] += move->by.y <= 0 && rise > AABB_DEFAULT_SKIN;
    counts->of[WALK_SNAP] += move->by.y <= 0 && rise < move->by.y - AABB_DEFAULT_SKIN;
}

/* The snap grows with the move, so as to follow the steepest stairs that the tread allows. */
static void slide(game *play, character *self, aabb_vec by) {
    double height = play->plan->height;
    judged_slide move = {
        .start = self->box, .by = by, .step = step * height, .tread = tread * height};
    move.snap = fmax(move.step, hypot(by.x, by.z) * step / tread);
    aabb_mover mover = {.box = self->box, .by = by, .skin = AABB_DEFAULT_SKIN};
    aabb_slide_options options = {.step.y = move.step, .tread = move.tread, .snap.y = -move.snap};
    aabb_slide slid;
    fatal_unless_ok(aabb_query_slide_with(&play->blockers, &mover, &options, &slid), "a slide");
    move.end = slid.box;
    for (size_t i = 0; i < slid.stop_count; i++) {
        double up = slid.stop[i].normal.y;
        move.grounded |= up > 0;
        play->counts.of[WALK_WALL] += up == 0;
        self->velocity.y = up == 0 ? self->velocity.y : 0;
    }
    game_require_no_fault(play, self, move.end, by, rules_judge_slide(play->solids, &move));
    count_slide(&play->counts, &move);
    self->box = move.end;
    self->grounded = move.grounded;
    fatal_unless_ok(aabb_draft_move(play->draft, aabb_text_of(self->id), self->box), "a move");
}

/* It stands, creeps by about a skin a tick, or runs. Some headings lie along an axis. */
static void turn(game *play, character *self) {
    rng *random = &play->random;
    double run = run_speed * play->plan->height;
    const double speeds[] = {0, AABB_DEFAULT_SKIN / play->tick_seconds, run / 3, run, run, run};
    double speed = speeds[rng_below(random, sizeof speeds / sizeof *speeds)];
    double angle = rng_between(random, 0, 2 * M_PI);
    self->velocity.x = speed * cos(angle);
    self->velocity.z = speed * sin(angle);
    if (rng_below(random, 4) == 0) {
        self->velocity.axis[rng_below(random, 2) ? 0 : 2] = 0;
    }
    self->turns_at = play->now + rng_between(random, 0, 2);
}

static aabb_vec next_move(game *play, character *self) {
    double height = play->plan->height;
    if (play->now >= self->turns_at) {
        turn(play, self);
    }
    self->velocity.y -= gravity * height * play->tick_seconds;
    if (self->grounded && game_happens(play, 0.3)) {
        self->velocity.y = jump_speed * height;
        play->counts.of[WALK_JUMP]++;
    }
    /* Only a move that is longer than the character could cross a wall without ending in it. */
    double dash = game_happens(play, 0.2) ? longest_dash * height : 0;
    play->counts.of[WALK_DASH] += dash > 0;
    aabb_vec by;
    for (int axis = 0; axis < 3; axis++) {
        by.axis[axis] = self->velocity.axis[axis] * play->tick_seconds +
                        rng_between(&play->random, -dash, dash);
    }
    return by;
}

/* One that has stayed in a small space must be able to leave it by any way that is clear. Returns
 * false if there is none. */
static bool take_way_out(game *play, character *self) {
    uint32_t first = rng_below(&play->random, 4);
    for (uint32_t way = first; way < first + 4; way++) {
        int axis = way % 2 ? 0 : 2;
        aabb_vec by = {{0, 0, 0}};
        by.axis[axis] = (way % 4 < 2 ? width : -width) * play->plan->height;
        if (rules_is_clear(play->solids, self->box, by)) {
            character before = *self;
            slide(play, self, by);
            double missed = before.box.min.axis[axis] + by.axis[axis] - self->box.min.axis[axis];
            game_require_no_fault(play, &before, self->box, by,
                                  fabs(missed) > AABB_DEFAULT_SKIN ? "is stuck" : NULL);
            play->counts.of[WALK_WAY_OUT]++;
            set_landmark(play, self);
            return true;
        }
    }
    return false;
}

void character_act(game *play, character *self) {
    slide(play, self, next_move(play, self));
    if (aabb_box_distance(self->box, self->landmark) > width * play->plan->height / 2) {
        set_landmark(play, self);
    }
    bool fell = self->box.max.y < play->solids->bounds.min.y;
    bool lingers = play->now - self->landmark_time > longest_linger;
    play->counts.of[WALK_FALL] += fell;
    if (fell || play->now >= self->leaves_at || (lingers && !take_way_out(play, self))) {
        character_spawn(play, self);
    }
}
