#include "tests/core/walker.h"

#include <aabb/movement.h>

#include <check.h>

enum {
    LEVEL,
    PEN,
    SETS
};

static const double skin = AABB_DEFAULT_SKIN;

typedef struct walker {
    const walk_setup *place;
    rng *random;
    aabb_scope scope, renamed_scope;
    aabb_box pen;
    aabb_mover mover;
    aabb_slide slide; /* of this tick */
    aabb_vec velocity;
    bool grounded;
} walker;

static void require(bool holds, const walker *self, const char *fault) {
    if (!holds) {
        const aabb_vec *at = &self->mover.box.min;
        const aabb_vec *by = &self->mover.by;
        ck_abort_msg("%s, from %.17g %.17g %.17g by %.17g %.17g %.17g", fault, at->x, at->y, at->z,
                     by->x, by->y, by->z);
    }
}

static double overlap(aabb_box a, aabb_box b, int axis) {
    return fmin(a.max.axis[axis] - b.min.axis[axis], b.max.axis[axis] - a.min.axis[axis]);
}

static bool overlaps_across(aabb_box a, aabb_box b, int axis) {
    return overlap(a, b, (axis + 1) % 3) > skin && overlap(a, b, (axis + 2) % 3) > skin;
}

static bool is_deep(aabb_box a, aabb_box b) {
    return overlap(a, b, 0) > skin && overlaps_across(a, b, 0);
}

static aabb_box at_top_of_step(const walker *self) {
    return aabb_box_translate(self->mover.box, aabb_vec_of(0, self->place->step + skin, 0));
}

/* All that the tick's path can have covered. */
static aabb_box reach_of(const walker *self) {
    return aabb_box_include(aabb_box_include(self->mover.box, self->slide.box),
                            at_top_of_step(self));
}

/* Whether the box was squarely ahead for the whole tick, and yet the player got past its face. */
static bool passed_through(const walker *self, aabb_box box, int axis) {
    aabb_box start = self->mover.box;
    aabb_box end = self->slide.box;
    double min = box.min.axis[axis];
    double max = box.max.axis[axis];
    bool crossed = (start.max.axis[axis] - min <= skin && end.max.axis[axis] - min > skin) ||
                   (max - start.min.axis[axis] <= skin && max - end.min.axis[axis] > skin);
    return crossed && overlaps_across(start, box, axis) && overlaps_across(end, box, axis) &&
           overlaps_across(at_top_of_step(self), box, axis);
}

static bool check_box(void *context, const aabb_hit *hit) {
    const walker *self = context;
    aabb_box box = aabb_entry_box(hit->entry);
    require(!is_deep(self->slide.box, box), self, "ended deeper than the skin");
    for (int axis = 0; axis < 3; axis++) {
        require(!passed_through(self, box, axis), self, "passed through a box");
    }
    return true;
}

static void check_stop(const walker *self, const aabb_stop *stop, int axis) {
    aabb_box box = aabb_entry_box(stop->entry);
    bool at_min = stop->normal.axis[axis] < 0;
    double face = (at_min ? box.min : box.max).axis[axis];
    double start = (at_min ? self->mover.box.max : self->mover.box.min).axis[axis];
    double end = (at_min ? self->slide.box.max : self->slide.box.min).axis[axis];
    require(overlaps_across(reach_of(self), box, axis), self, "caught on a seam");
    /* A leg that follows a stop or a climb may itself start within the skin of the face. */
    double past = at_min ? end - face : face - end;
    bool climbed = self->mover.by.y <= 0 && self->slide.box.min.y > self->mover.box.min.y;
    bool later_leg = climbed || stop != self->slide.stop;
    require(past >= 0 && past <= skin && (later_leg || past == 0 || end == start), self,
            "stopped off the face");
    require((climbed && axis == 1) || (at_min ? end >= start : end <= start), self, "pushed back");
}

static void check_tick(walker *self) {
    aabb_box unhindered = aabb_box_translate(self->mover.box, self->mover.by);
    for (int axis = 0; axis < 3; axis++) {
        bool stopped = false;
        for (size_t i = 0; i < self->slide.stop_count; i++) {
            if (self->slide.stop[i].normal.axis[axis] != 0) {
                check_stop(self, &self->slide.stop[i], axis);
                stopped = true;
            }
        }
        require(stopped || self->slide.box.min.axis[axis] == unhindered.min.axis[axis], self,
                "fell short for no reason");
    }
    aabb_region near = {.box = reach_of(self)};
    require(aabb_visit_region(&self->scope, &near, check_box, self) == AABB_OK, self, "no answer");
    require(aabb_box_contains_point(self->pen, aabb_box_center(self->slide.box)), self,
            "left the pen");
}

static bool one_in(const walker *self, uint32_t count) {
    return rng_below(self->random, count) == 0;
}

static void turn(walker *self) {
    const walk_setup *place = self->place;
    bool on_grid = one_in(self, 2);
    double top_speed = place->player_size.x * (one_in(self, 10) ? 1e-4 : 0.4);
    for (int axis = 0; axis < 3; axis += 2) {
        self->velocity.axis[axis] = on_grid ? place->grid * (rng_below(self->random, 5) - 2.0)
                                            : rng_between(self->random, -top_speed, top_speed);
    }
}

static void steer(walker *self) {
    double height = self->place->player_size.y;
    if (one_in(self, 30)) {
        turn(self);
    }
    self->velocity.y -= height / 90;
    if (self->grounded && one_in(self, 60)) {
        self->velocity.y = height / 7;
    }
    self->mover.by = self->velocity;
    if (one_in(self, 100)) {
        double dash = height * pow(10, rng_between(self->random, 0, 6));
        for (int axis = 0; axis < 3; axis++) {
            self->mover.by.axis[axis] = rng_between(self->random, -dash, dash);
        }
    }
}

static void take_tick(walker *self) {
    aabb_vec step = {{0, self->place->step, 0}};
    aabb_slide renamed;
    require(aabb_query_slide(&self->scope, &self->mover, step, &self->slide) == AABB_OK &&
                aabb_query_slide(&self->renamed_scope, &self->mover, step, &renamed) == AABB_OK,
            self, "no answer");
    require(aabb_box_equals(self->slide.box, renamed.box), self, "ids changed the end");
}

static void settle(walker *self, walk_counts *counts) {
    self->grounded = false;
    for (size_t i = 0; i < self->slide.stop_count; i++) {
        const aabb_stop *stop = &self->slide.stop[i];
        if (stop->normal.y != 0) {
            self->velocity.y = 0;
            self->grounded = stop->normal.y > 0;
        } else {
            counts->wall_stops += stop->source == LEVEL;
            counts->pen_stops += stop->source == PEN;
        }
    }
    counts->ticks++;
    counts->grounded += self->grounded;
    counts->climbs += self->mover.by.y < 0 && self->slide.box.min.y > self->mover.box.min.y;
    self->mover.box = self->slide.box;
}

static small_set pen_walls(aabb_box pen) {
    aabb_box walls[6] = {pen, pen, pen, pen, pen, pen};
    for (int axis = 0; axis < 3; axis++) {
        walls[axis].max.axis[axis] = pen.min.axis[axis];
        walls[3 + axis].min.axis[axis] = pen.max.axis[axis];
    }
    return small_set_of(walls, 6, false);
}

static bool stop_if_deep(void *context, const aabb_hit *hit) {
    aabb_box *player = context;
    if (is_deep(*player, aabb_entry_box(hit->entry))) {
        *player = aabb_box_empty();
        return false;
    }
    return true;
}

static bool has_room(const aabb_scope *scope, aabb_box player) {
    ck_assert_int_eq(aabb_visit_region(scope, &(aabb_region){.box = player}, stop_if_deep, &player),
                     AABB_OK);
    return !aabb_box_is_empty(player);
}

bool walker_run(const walk_setup *place, aabb_vec center, long ticks, rng *random,
                walk_counts *counts) {
    aabb_box player = aabb_box_from_size(center, place->player_size);
    double pen_side = place->player_size.y * pow(10, rng_between(random, 0.8, 2.5));
    aabb_box pen =
        aabb_box_clamp(aabb_box_from_size(center, aabb_vec_of(pen_side, pen_side, pen_side)),
                       aabb_box_include(aabb_version_bounds(place->level.version), player));
    small_set walls = pen_walls(pen);
    walker self = {
        .place = place,
        .random = random,
        .scope = {.versions = (const aabb_version *[]){place->level.version, walls.version},
                  .version_count = SETS},
        .renamed_scope = {.versions =
                              (const aabb_version *[]){walls.version, place->renamed.version},
                          .version_count = SETS},
        .pen = pen,
        .mover = {.box = player, .skin = skin},
    };
    bool walks = has_room(&self.scope, player);
    for (long tick = 0; walks && tick < ticks; tick++) {
        steer(&self);
        take_tick(&self);
        check_tick(&self);
        settle(&self, counts);
    }
    small_set_free(&walls);
    return walks;
}
