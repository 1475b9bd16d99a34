/* What `at` adds to a query. One batch has a shot at each of many moving targets, since a round
 * trip would hide the cost of a lone one. Rewound, the shots name one past revision, or many in
 * turn, and each must get the answer that it got when its revision was the current one. */
#include "tests/bench/live/duel.h"
#include "tests/bench/live/measures.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

#define OPTIONS "{\"durable\":false,\"history\":32}"
#define STRIDE (1.0 / 128)

enum {
    SHOTS = 1000,
    TICKS = 32,
};

typedef struct shot {
    buffer members;
    buffer result; /* the latest, without the opening brace */
    uint64_t revision;
} shot;

static void aim(shot *self, aabb_box target) {
    aabb_vec at = aabb_box_center(target);
    buffer_printf(&self->members, "\"from\":[%g,%g,%g],\"to\":[%g,%g,%g]", at.x - 4, at.y, at.z,
                  at.x + 4, at.y, at.z);
}

static void fire(shot *self, world *place) {
    char body[256];
    snprintf(body, sizeof body, "{%.*s}", TEXT_ARGS(buffer_text(&self->members)));
    const char *result = world_call(place, "segment", aabb_text_of(body));
    if (!strstr(result, "\"id\"")) {
        fatal("a shot missed: %s", body);
    }
    self->result.length = 0;
    buffer_append(&self->result, (aabb_text){result, strcspn(result, "\n")});
    self->revision = place->revision;
}

static void move_targets(world *place) {
    buffer body = {0};
    for (size_t i = 0; i < SHOTS; i++) {
        write_move(&body, place->boxes->ids[i], STRIDE);
    }
    buffer_printf(&body, "]}");
    world_call(place, "move", buffer_text(&body));
    buffer_free(&body);
}

static duellist volley(world *place, const shot *shots) {
    duellist side = {.place = place};
    buffer body = {0};
    buffer_printf(&body, "{\"ops\":[");
    buffer_printf(&side.answer, "{\"revision\":%" PRIu64 ",\"results\":[", place->revision);
    for (size_t i = 0; i < SHOTS; i++) {
        const char *after = i + 1 < SHOTS ? "," : "]}\n";
        buffer_printf(&body, "{\"op\":\"segment\",%.*s", TEXT_ARGS(buffer_text(&shots[i].members)));
        if (shots[i].revision != place->revision) {
            buffer_printf(&body, ",\"at\":%" PRIu64, shots[i].revision);
        }
        buffer_printf(&body, "}%s", after);
        buffer_printf(&side.answer, "{%.*s%s", TEXT_ARGS(buffer_text(&shots[i].result)), after);
    }
    http_pipeline_add(&side.requests, world_line(place, "batch"), buffer_text(&body));
    buffer_free(&body);
    return side;
}

static void compare(const test_daemon *daemon, size_t rounds, world *place, size_t revisions) {
    shot shots[SHOTS] = {0};
    for (size_t tick = 0; tick < TICKS; tick++) {
        for (size_t i = tick; tick < revisions && i < SHOTS; i += revisions) {
            aim(&shots[i], place->boxes->boxes[i]);
            fire(&shots[i], place);
        }
        move_targets(place);
    }
    duel match = {.units = SHOTS, .subject = volley(place, shots)};
    for (size_t i = 0; i < SHOTS; i++) {
        fire(&shots[i], place);
    }
    match.baseline = volley(place, shots);
    snprintf(match.title, sizeof match.title, "a segment in %zu boxes at %zu past revision%s, now",
             place->boxes->count, revisions, revisions > 1 ? "s" : "");
    duel_run(&match, daemon, rounds);
    for (size_t i = 0; i < SHOTS; i++) {
        buffer_free(&shots[i].members);
        buffer_free(&shots[i].result);
    }
}

void measure_rewind(const test_daemon *daemon, size_t rounds, size_t box_count) {
    world place = world_open(daemon->port, "rewound", OPTIONS, box_count);
    compare(daemon, rounds, &place, 1);
    compare(daemon, rounds, &place, TICKS);
    world_close(&place);
}
