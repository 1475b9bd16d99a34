/* What watches cost the writes that do not concern them. Of two equal sets one is watched, by
 * spheres that lie among the moving boxes but clear of them. Writes are pipelined and not durable,
 * so that neither a round trip nor the disk hides the cost. */
#include "tests/bench/live/comparison.h"
#include "tests/bench/live/measures.h"
#include "tests/support/fatal.h"

#include <stdio.h>

#define OPTIONS "{\"durable\":false}"
#define STRIDE 0.125

enum {
    WATCHES = 1000,
    MOVERS = 100,
};

static bool is_clear_of_movers(const scene *boxes, aabb_sphere region) {
    double reach = region.radius + 2 * STRIDE;
    aabb_box around = aabb_box_from_half_extent(region.center, aabb_vec_of(reach, reach, reach));
    for (size_t i = 0; i < MOVERS; i++) {
        if (aabb_box_intersects(around, boxes->boxes[i])) {
            return false;
        }
    }
    return true;
}

static void open_watches(world *place, http_client **watchers) {
    const scene *boxes = place->boxes;
    for (size_t i = MOVERS, opened = 0; opened < WATCHES; i++) {
        if (i == boxes->count) {
            fatal("there is no room for the watches");
        }
        aabb_sphere region = {aabb_box_center(boxes->boxes[i]), boxes->reach};
        if (is_clear_of_movers(boxes, region)) {
            watchers[opened++] = world_watch(place, region);
        }
    }
}

/* Shows that each was alive throughout, and had no other event. */
static void close_watches(world *place, http_client **watchers) {
    world_call(place, "put",
               TEXT("{\"items\":[{\"id\":\"all\",\"center\":[0,0,0],\"size\":[1e6,1e6,1e6]}]}"));
    for (size_t i = 0; i < WATCHES; i++) {
        world_confirm_event(place, http_client_next_event(watchers[i]),
                            "\"entered\":[{\"id\":\"all\"}],\"exited\":[],\"changed\":[]");
        http_client_free(watchers[i]);
    }
}

/* The writes take every mover there and back a whole number of times. */
static variant back_and_forth(world *place, size_t writes, size_t moves_in_write) {
    variant side = {.place = place, .moves_in_write = moves_in_write};
    for (size_t moved = 0; side.requests.count < writes;) {
        buffer body = {0};
        for (size_t i = 0; i < moves_in_write; i++, moved++) {
            write_move(&body, place->boxes->ids[moved % MOVERS],
                       moved / MOVERS % 2 ? -STRIDE : STRIDE);
        }
        buffer_printf(&body, "]}");
        http_pipeline_add(&side.requests, world_line(place, "move"), buffer_text(&body));
        buffer_free(&body);
    }
    return side;
}

void measure_idle_watches(const test_daemon *daemon, size_t rounds) {
    static const struct {
        const char *title;
        size_t writes, moves;
    } kinds[] = {{"one move", 200, 1}, {"a tick of 100 moves", 10, MOVERS}};

    world watched = world_open(daemon->port, "watched", OPTIONS, SMALL_SET_BOXES);
    world ignored = world_open(daemon->port, "ignored", OPTIONS, SMALL_SET_BOXES);
    http_client *watchers[WATCHES];
    open_watches(&watched, watchers);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        comparison compared = {
            .units = kinds[i].writes,
            .subject = back_and_forth(&watched, kinds[i].writes, kinds[i].moves),
            .baseline = back_and_forth(&ignored, kinds[i].writes, kinds[i].moves),
        };
        snprintf(compared.title, sizeof compared.title, "%s beside %d watches, beside none",
                 kinds[i].title, WATCHES);
        comparison_run(&compared, daemon, rounds);
    }
    close_watches(&watched, watchers);
    world_close(&ignored);
    world_close(&watched);
}
