/* Where a tick's time goes. Three copies of a set are given the same ticks: one through the engine,
 * one through a request's steps and one through the library. The product has no timers inside, so
 * the parts that cannot be called alone are differences. */
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/tick/tick.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "usage: tick [--rounds 31] [--boxes 100000]"

enum {
    MAX_ROUNDS = 999,
    /* Each copy plays these in a row, so that it has the caches as a daemon would. */
    ROUND_TICKS = 20,
};

typedef struct copies {
    harness server;
    aabb_set *stepped, *bare;
} copies;

static void tick_fill(tick *self, const scene *boxes, rng *random) {
    buffer *body = &self->body;
    for (size_t i = 0; i < TICK_MOVES; i++) {
        self->nudges[i] = traffic_nudge(boxes, random);
    }
    buffer_append(body, TEXT("{\"ops\":[{\"op\":\"move\""));
    traffic_write_nudges(body, self->nudges, TICK_MOVES);
    for (size_t i = 0; i < TICK_SEGMENTS; i++) {
        self->segments[i] = traffic_segment(boxes, random);
        buffer_append(body, TEXT("},{\"op\":\"segment\""));
        traffic_write_segment(body, &self->segments[i]);
    }
    buffer_append(body, TEXT("}]}"));
    http_pipeline_add(&self->request, "POST /v1/sets/world/batch", buffer_text(body));
}

static void copies_start(copies *all, const scene *boxes) {
    buffer body = {0};
    traffic_write_scene(&body, boxes);
    buffer_append_char(&body, '\0');
    harness_init(&all->server);
    if (body.failed || !harness_start(&all->server) ||
        harness_request(&all->server, "PUT /v1/sets/world/boxes", NULL, body.bytes) != 200) {
        fatal("cannot start an engine with the boxes");
    }
    buffer_free(&body);
    all->stepped = scene_to_set(boxes);
    all->bare = scene_to_set(boxes);
}

static void play_round(copies *all, const scene *boxes, rng *random, double seconds[PART_COUNT]) {
    tick *ticks = fatal_if_null(calloc(ROUND_TICKS, sizeof *ticks));
    size_t whole_hits = 0, stepped_hits = 0, bare_hits = 0;
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        tick_fill(&ticks[i], boxes, random);
    }
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        whole_hits += tick_time_whole(&ticks[i], &all->server, seconds);
    }
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        stepped_hits += tick_time_steps(&ticks[i], all->stepped, seconds);
    }
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        bare_hits += tick_time_index(&ticks[i], all->bare, seconds);
    }
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        tick_time_parse(&ticks[i], seconds);
        buffer_free(&ticks[i].body);
        buffer_free(&ticks[i].request.bytes);
    }
    free(ticks);
    if (whole_hits != bare_hits || stepped_hits != bare_hits) {
        fatal("the copies differ: %zu, %zu and %zu hits", whole_hits, stepped_hits, bare_hits);
    }
}

static void print_parts(const double us[PART_COUNT]) {
    double index = us[PART_MOVES] + us[PART_SEGMENTS] + us[PART_COMMIT];
    const struct {
        const char *name;
        double us;
    } rows[] = {
        {"HTTP", us[PART_HTTP]},
        {"JSON in", us[PART_DECODE]},
        {"  parsing", us[PART_PARSE]},
        {"  checking and decoding*", us[PART_DECODE] - us[PART_PARSE]},
        {"index", index},
        {"  moves", us[PART_MOVES]},
        {"  segments", us[PART_SEGMENTS]},
        {"  commit and freeing", us[PART_COMMIT]},
        {"JSON out, and stepping through ops*", us[PART_RUN] - index},
        {"the engine and the rest*",
         us[PART_WHOLE] - us[PART_HTTP] - us[PART_DECODE] - us[PART_RUN]},
        {"whole", us[PART_WHOLE]},
    };
    printf("%-36s %8s %6s\n", "* a difference", "us", "share");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        printf("%-36s %8.0f %5.0f%%\n", rows[i].name, rows[i].us,
               100 * rows[i].us / us[PART_WHOLE]);
    }
}

static void measure(size_t rounds, size_t box_count) {
    static double samples[PART_COUNT][MAX_ROUNDS];
    scene *boxes = scene_new("uniform", box_count);
    rng random = {1};
    copies all;
    copies_start(&all, boxes);
    for (size_t round = 0; round < rounds; round++) {
        double seconds[PART_COUNT] = {0};
        play_round(&all, boxes, &random, seconds);
        for (part each = 0; each < PART_COUNT; each++) {
            samples[each][round] = seconds[each] * 1e6 / ROUND_TICKS;
        }
    }
    double us[PART_COUNT];
    for (part each = 0; each < PART_COUNT; each++) {
        us[each] = timing_median(samples[each], rounds);
    }
    printf("Processor time of %d moves and %d segments among %zu boxes; medians of %zu\n",
           TICK_MOVES, TICK_SEGMENTS, box_count, rounds);
    print_parts(us);
    harness_stop(&all.server);
    aabb_set_free(all.stepped);
    aabb_set_free(all.bare);
    scene_free(boxes);
}

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"boxes", required_argument, NULL, 'b'},
        {0},
    };
    size_t rounds = 31;
    size_t box_count = 100000;
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'b') {
            box_count = argument_count(optarg, 1, 10000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc) {
        fatal(USAGE);
    }
    measure(rounds, box_count);
    return EXIT_SUCCESS;
}
