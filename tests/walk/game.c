#include "tests/walk/game.h"

#include "tests/support/fatal.h"

#include <aabb/fit.h>

#include <stdio.h>

enum {
    FLOOR_TRIES = 20
};

bool game_happens(game *self, double times_a_second) {
    return rng_between(&self->random, 0, 1) < times_a_second * self->tick_seconds;
}

aabb_vec game_random_floor(game *self) {
    const walk_plan *plan = self->plan;
    for (int tries = 1;; tries++) {
        aabb_box box = plan->boxes[rng_below(&self->random, (uint32_t)plan->box_count)];
        aabb_vec point = {.y = box.max.y};
        point.x = rng_between(&self->random, box.min.x, box.max.x);
        point.z = rng_between(&self->random, box.min.z, box.max.z);
        aabb_box above = {point, point};
        above.max.y += plan->height / 100;
        if (tries == FLOOR_TRIES || !solids_block(self->solids, above, 0)) {
            return point;
        }
    }
}

bool game_place(game *self, aabb_item *item, aabb_vec feet, aabb_vec size, uint32_t avoided) {
    aabb_scope scope = self->blockers;
    scope.mask = avoided;
    aabb_mover mover = {
        .box = aabb_box_from_size(aabb_vec_of(feet.x, feet.y + size.y / 2, feet.z), size),
        .skin = AABB_DEFAULT_SKIN,
        .self = aabb_version_find(self->versions[0], item->id),
    };
    aabb_vec down = {{0, -1, 0}};
    aabb_fit fit;
    fatal_unless_ok(aabb_query_fit(&scope, &mover, self->plan->height, down, &fit), "a fit");
    if (fit.found) {
        item->box = fit.box;
        fatal_unless_ok(aabb_draft_put(self->draft, item), "a put");
    }
    return fit.found;
}

static void print_box(const char *name, aabb_box box) {
    fprintf(stderr, "%s [%.17g,%.17g,%.17g] to [%.17g,%.17g,%.17g]\n", name, box.min.x, box.min.y,
            box.min.z, box.max.x, box.max.y, box.max.z);
}

static bool print_solid(void *context, aabb_box solid) {
    (void)context;
    print_box("solid", solid);
    return false;
}

void game_require_no_fault(const game *self, const character *who, aabb_box end, aabb_vec by,
                           const char *fault) {
    if (!fault) {
        return;
    }
    aabb_box around =
        aabb_box_scale_from_center(aabb_box_include(who->box, end), aabb_vec_of(1.1, 1.1, 1.1));
    solids_search(self->solids, around, 0, print_solid, NULL);
    print_box("start", who->box);
    print_box("end", end);
    fatal("in tick %zu at %zu a second, character %s %s, in a move by [%.17g,%.17g,%.17g]",
          self->tick, self->plan->ticks_a_second, who->id, fault, by.x, by.y, by.z);
}
