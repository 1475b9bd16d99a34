/* The time from sending a move to having its event, at the last of the watchers that it concerns.
 * One write is under way at a time. Every other one is timed to its reply instead, for scale. */
#include "tests/bench/common/timing.h"
#include "tests/bench/live/measures.h"
#include "tests/bench/live/world.h"

#include <stdio.h>

#define STRIDE 0.125

enum {
    SAMPLES_IN_ROUND = 40,
    MAX_SAMPLES = MAX_ROUNDS * SAMPLES_IN_ROUND,
    MAX_WATCHERS = 100,
};

typedef struct watch_group {
    const char *title;
    const char *options;
    size_t count;
    http_client *watchers[MAX_WATCHERS];
} watch_group;

typedef enum end_point {
    AT_REPLY,
    AT_EVENTS,
} end_point;

static double seconds_to(end_point finish, world *place, const watch_group *watching) {
    aabb_text id = place->boxes->ids[0];
    buffer body = {0};
    write_move(&body, id, finish == AT_REPLY ? STRIDE : -STRIDE);
    buffer_printf(&body, "]}");
    const char *line = world_line(place, "move");
    const char *events[MAX_WATCHERS];
    size_t count = watching->count;

    double began = timing_wall_seconds();
    http_client_send(place->client, line, buffer_text(&body));
    const char *reply = finish == AT_REPLY ? http_client_await(place->client) : NULL;
    double replied = timing_wall_seconds();
    for (size_t i = 0; i < count; i++) {
        events[i] = http_client_next_event(watching->watchers[i]);
    }
    double seconds = (finish == AT_REPLY ? replied : timing_wall_seconds()) - began;

    world_confirm_moves(place, reply ? reply : http_client_await(place->client), 1, 1);
    char lists[128];
    snprintf(lists, sizeof lists, "\"entered\":[],\"exited\":[],\"changed\":[{\"id\":\"%.*s\"}]",
             TEXT_ARGS(id));
    for (size_t i = 0; i < count; i++) {
        world_confirm_event(place, events[i], lists);
    }
    buffer_free(&body);
    return seconds;
}

static void measure_watch_group(const test_daemon *daemon, size_t samples, watch_group *watching) {
    static double to_reply[MAX_SAMPLES];
    static double to_events[MAX_SAMPLES];
    world place = world_open(daemon->port, "watched", watching->options, SMALL_SET_BOXES);
    aabb_sphere region = {aabb_box_center(place.boxes->boxes[0]), place.boxes->reach};
    for (size_t i = 0; i < watching->count; i++) {
        watching->watchers[i] = world_watch(&place, region);
    }
    for (size_t i = 0; i < samples; i++) {
        to_reply[i] = seconds_to(AT_REPLY, &place, watching);
        to_events[i] = seconds_to(AT_EVENTS, &place, watching);
    }
    for (size_t i = 0; i < watching->count; i++) {
        http_client_free(watching->watchers[i]);
    }
    world_close(&place);

    double reply = timing_median(to_reply, samples);
    double event = timing_median(to_events, samples);
    printf("| %s | %.0f | %.0f | %.0f | %.2f |\n", watching->title, event * 1e6,
           timing_percentile(to_events, samples, 99) * 1e6, reply * 1e6, event / reply);
}

void measure_delays(const test_daemon *daemon, size_t rounds) {
    watch_group watch_groups[] = {
        {.title = "one watcher", .options = "{\"durable\":false}", .count = 1},
        {.title = "the last of 100", .options = "{\"durable\":false}", .count = MAX_WATCHERS},
        {.title = "one watcher of a durable set", .options = "{\"durable\":true}", .count = 1},
    };
    printf("\n| from a move to its event at | p50 µs | p99 µs | its reply, p50 µs | "
           "times the reply |\n|---|---|---|---|---|\n");
    for (size_t i = 0; i < sizeof watch_groups / sizeof *watch_groups; i++) {
        measure_watch_group(daemon, rounds * SAMPLES_IN_ROUND, &watch_groups[i]);
    }
}
