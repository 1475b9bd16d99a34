/* What `at` adds to a query. One batch has a segment through each of many moving targets, since a
 * round trip would hide the cost of a lone one. Rewound, the segments name one past revision, or
 * many in turn, and each must get the answer that it got when its revision was the current one. */
#include "tests/bench/live/comparison.h"
#include "tests/bench/live/measures.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

#define OPTIONS "{\"durable\":false,\"history\":32}"
#define STRIDE (1.0 / 128)

enum {
    QUERIES = 1000,
    TICKS = 32,
};

typedef struct query {
    buffer members;
    buffer result; /* the latest, without the opening brace */
    uint64_t revision;
} query;

static void write_segment(query *self, aabb_box target) {
    aabb_vec at = aabb_box_center(target);
    buffer_printf(&self->members, "\"from\":[%g,%g,%g],\"to\":[%g,%g,%g]", at.x - 4, at.y, at.z,
                  at.x + 4, at.y, at.z);
}

static void record_answer(query *self, world *place) {
    char body[256];
    snprintf(body, sizeof body, "{%.*s}", TEXT_ARGS(buffer_text(&self->members)));
    const char *result = world_call(place, "segment", aabb_text_of(body));
    if (!strstr(result, "\"id\"")) {
        fatal("a segment missed: %s", body);
    }
    self->result.length = 0;
    buffer_append(&self->result, (aabb_text){result, strcspn(result, "\n")});
    self->revision = place->revision;
}

static void move_targets(world *place) {
    buffer body = {0};
    for (size_t i = 0; i < QUERIES; i++) {
        write_move(&body, place->boxes->ids[i], STRIDE);
    }
    buffer_printf(&body, "]}");
    world_call(place, "move", buffer_text(&body));
    buffer_free(&body);
}

static variant segment_batch(world *place, const query *queries) {
    variant side = {.place = place};
    buffer body = {0};
    buffer_printf(&body, "{\"ops\":[");
    buffer_printf(&side.answer, "{\"revision\":%" PRIu64 ",\"results\":[", place->revision);
    for (size_t i = 0; i < QUERIES; i++) {
        const char *after = i + 1 < QUERIES ? "," : "]}\n";
        buffer_printf(&body, "{\"op\":\"segment\",%.*s",
                      TEXT_ARGS(buffer_text(&queries[i].members)));
        if (queries[i].revision != place->revision) {
            buffer_printf(&body, ",\"at\":%" PRIu64, queries[i].revision);
        }
        buffer_printf(&body, "}%s", after);
        buffer_printf(&side.answer, "{%.*s%s", TEXT_ARGS(buffer_text(&queries[i].result)), after);
    }
    http_pipeline_add(&side.requests, world_line(place, "batch"), buffer_text(&body));
    buffer_free(&body);
    return side;
}

static void compare(const test_daemon *daemon, size_t rounds, world *place, size_t revisions) {
    query queries[QUERIES] = {0};
    for (size_t tick = 0; tick < TICKS; tick++) {
        for (size_t i = tick; tick < revisions && i < QUERIES; i += revisions) {
            write_segment(&queries[i], place->boxes->boxes[i]);
            record_answer(&queries[i], place);
        }
        move_targets(place);
    }
    comparison compared = {.units = QUERIES, .subject = segment_batch(place, queries)};
    for (size_t i = 0; i < QUERIES; i++) {
        record_answer(&queries[i], place);
    }
    compared.baseline = segment_batch(place, queries);
    snprintf(compared.title, sizeof compared.title,
             "a segment in %zu boxes at %zu past revision%s, now", place->boxes->count, revisions,
             revisions > 1 ? "s" : "");
    comparison_run(&compared, daemon, rounds);
    for (size_t i = 0; i < QUERIES; i++) {
        buffer_free(&queries[i].members);
        buffer_free(&queries[i].result);
    }
}

void measure_rewind(const test_daemon *daemon, size_t rounds, size_t box_count) {
    world place = world_open(daemon->port, "rewound", OPTIONS, box_count);
    compare(daemon, rounds, &place, 1);
    compare(daemon, rounds, &place, TICKS);
    world_close(&place);
}
