/* Whether the cost of `since` follows the changes or the set. Each tick moves its own boxes, drawn
 * from the whole set, to anywhere along x. The region is half of the world, so listing it would
 * cost far more than the changes. One batch asks about each tick in turn, so that neither a round
 * trip nor a cache that holds one tick's nodes hides the cost. */
#include "tests/bench/live/comparison.h"
#include "tests/bench/live/measures.h"
#include "tests/support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define OPTIONS "{\"durable\":false,\"history\":100}"

enum {
    TICKS = 100,
    CHANGES = 100,
};

_Static_assert(SMALL_SET_BOXES / CHANGES >= TICKS, "no box moves twice");

typedef struct change {
    aabb_text id;
    bool was_inside, is_inside;
} change;

static int compare_ids(const void *left, const void *right) {
    return aabb_text_compare(((const change *)left)->id, ((const change *)right)->id);
}

/* Fills `changes`, by id. The region is all that lies up to `border` on x. */
static void run_tick(world *place, size_t tick, double border, change *changes) {
    const scene *boxes = place->boxes;
    rng random = {tick};
    buffer body = {0};
    for (size_t i = 0; i < CHANGES; i++) {
        size_t index = (i * TICKS + tick) * (boxes->count / CHANGES / TICKS);
        double x = boxes->boxes[index].min.x;
        double by = rng_between(&random, boxes->bounds.min.x, boxes->bounds.max.x) - x;
        changes[i] = (change){boxes->ids[index], x <= border, x + by <= border};
        write_move(&body, changes[i].id, by);
    }
    buffer_printf(&body, "]}");
    world_call(place, "move", buffer_text(&body));
    buffer_free(&body);
    qsort(changes, CHANGES, sizeof *changes, compare_ids);
}

static void write_list(buffer *out, const char *opening, const change *changes, bool was_inside,
                       bool is_inside) {
    buffer_printf(out, "%s[", opening);
    const char *comma = "";
    for (const change *each = changes; each < changes + CHANGES; each++) {
        if (each->was_inside == was_inside && each->is_inside == is_inside) {
            buffer_printf(out, "%s{\"id\":\"%.*s\"}", comma, TEXT_ARGS(each->id));
            comma = ",";
        }
    }
    buffer_printf(out, "]");
}

static variant since_each_tick(world *place) {
    double border = aabb_box_center(place->boxes->bounds).x;
    variant side = {.place = place};
    buffer body = {0};
    buffer_printf(&body, "{\"ops\":[");
    buffer_printf(&side.answer, "{\"revision\":%" PRIu64 ",\"results\":[", place->revision + TICKS);
    for (size_t tick = 0; tick < TICKS; tick++) {
        const char *after = tick + 1 < TICKS ? "," : "]}\n";
        change changes[CHANGES];
        run_tick(place, tick, border, changes);
        buffer_printf(&body,
                      "{\"op\":\"intersecting\",\"since\":%" PRIu64 ",\"at\":%" PRIu64 ","
                      "\"box\":{\"min\":[-1e6,-1e6,-1e6],\"max\":[%.17g,1e6,1e6]}}%s",
                      place->revision - 1, place->revision, border, after);
        write_list(&side.answer, "{\"entered\":", changes, false, true);
        write_list(&side.answer, ",\"exited\":", changes, true, false);
        write_list(&side.answer, ",\"changed\":", changes, true, true);
        buffer_printf(&side.answer, "}%s", after);
    }
    http_pipeline_add(&side.requests, world_line(place, "batch"), buffer_text(&body));
    buffer_free(&body);
    return side;
}

void measure_since(const test_daemon *daemon, size_t rounds, size_t box_count) {
    world large = world_open(daemon->port, "large", OPTIONS, box_count);
    world small = world_open(daemon->port, "small", OPTIONS, SMALL_SET_BOXES);
    comparison compared = {
        .units = TICKS, .subject = since_each_tick(&large), .baseline = since_each_tick(&small)};
    snprintf(compared.title, sizeof compared.title, "since for %d changes in %zu boxes, in %d",
             CHANGES, box_count, SMALL_SET_BOXES);
    comparison_run(&compared, daemon, rounds);
    world_close(&small);
    world_close(&large);
}
