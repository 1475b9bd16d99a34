/* Where a tick's time goes, in each form. Three copies of a set are given the same ticks: one
 * through the engine, one through a request's steps and one through the library. The product has no
 * timers inside, so the parts that cannot be called alone are differences. */
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/scene_source.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/tick/tick.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "usage: tick [--rounds 31] [--boxes 100000] [--form steps|rows|packed]"

enum {
    MAX_ROUNDS = 999,
    /* Each copy plays these in a row, so that it has the caches as a daemon would. */
    ROUND_TICKS = 20,
};

typedef struct copies {
    harness server;
    aabb_set *stepped, *bare;
} copies;

/* One for each form that is measured. */
typedef struct contender {
    const tick_form *form;
    copies sets;
    rng random;
    double samples_us[PART_COUNT][MAX_ROUNDS];
    double us[PART_COUNT]; /* their medians */
} contender;

typedef struct options {
    size_t rounds, box_count;
    const tick_form *forms;
    size_t form_count;
} options;

/* Packed rows can name only a box whose id is an integer. */
static scene *numbered_scene(size_t count) {
    char id[sizeof "4294967295"];
    scene *named = scene_new("uniform", count);
    scene *numbered = scene_with_room(count, count * sizeof id);
    for (size_t i = 0; i < count; i++) {
        snprintf(id, sizeof id, "%u", (unsigned)i);
        scene_append(numbered, aabb_text_of(id), named->boxes[i]);
    }
    scene_free(named);
    return numbered;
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

static void copies_stop(copies *all) {
    harness_stop(&all->server);
    aabb_set_free(all->stepped);
    aabb_set_free(all->bare);
}

/* Returns how many segments hit. */
static size_t play_round(contender *self, const scene *boxes, size_t round) {
    copies *all = &self->sets;
    double seconds[PART_COUNT] = {0};
    tick *ticks = fatal_if_null(calloc(ROUND_TICKS, sizeof *ticks));
    size_t whole_hits = 0, stepped_hits = 0, bare_hits = 0;
    for (size_t i = 0; i < ROUND_TICKS; i++) {
        tick_fill(&ticks[i], self->form, boxes, &self->random);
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
        tick_free(&ticks[i]);
    }
    free(ticks);
    if (whole_hits != bare_hits || stepped_hits != bare_hits) {
        fatal("the copies differ: %zu, %zu and %zu hits", whole_hits, stepped_hits, bare_hits);
    }
    for (part each = 0; each < PART_COUNT; each++) {
        self->samples_us[each][round] = seconds[each] * 1e6 / ROUND_TICKS;
    }
    return bare_hits;
}

#define PART(name) (1U << PART_##name)
#define INDEX_PARTS (PART(MOVES) | PART(SEGMENTS) | PART(COMMIT))

/* Each line of the table is the sum of some parts, less the sum of others. */
static const struct {
    const char *name;
    unsigned added, subtracted;
} lines[] = {
    {"HTTP", PART(HTTP), 0},
    {"decoding", PART(DECODE), 0},
    {"  parsing JSON, but for columns", PART(PARSE), 0},
    {"  checking, and columns*", PART(DECODE), PART(PARSE)},
    {"index", INDEX_PARTS, 0},
    {"  moves", PART(MOVES), 0},
    {"  segments", PART(SEGMENTS), 0},
    {"  commit and freeing", PART(COMMIT), 0},
    {"the reply, and stepping through ops*", PART(RUN), INDEX_PARTS},
    {"the engine and the rest*", PART(WHOLE), PART(HTTP) | PART(DECODE) | PART(RUN)},
    {"whole", PART(WHOLE), 0},
};

static double sum_us(const contender *self, unsigned parts) {
    double sum = 0;
    for (part each = 0; each < PART_COUNT; each++) {
        sum += parts & (1U << each) ? self->us[each] : 0;
    }
    return sum;
}

static void print_table(const contender *all, size_t count) {
    printf("%-36s", "in us; * is a difference");
    for (size_t i = 0; i < count; i++) {
        printf(" %8s share", all[i].form->name);
    }
    for (size_t line = 0; line < sizeof lines / sizeof *lines; line++) {
        printf("\n%-36s", lines[line].name);
        for (const contender *each = all; each < all + count; each++) {
            double us = sum_us(each, lines[line].added) - sum_us(each, lines[line].subtracted);
            printf(" %8.0f %4.0f%%", us, 100 * us / each->us[PART_WHOLE]);
        }
    }
    putchar('\n');
}

static void measure(options chosen) {
    scene *boxes = numbered_scene(chosen.box_count);
    contender *all = fatal_if_null(calloc(chosen.form_count, sizeof *all));
    for (size_t i = 0; i < chosen.form_count; i++) {
        all[i].form = &chosen.forms[i];
        all[i].random = (rng){1};
        copies_start(&all[i].sets, boxes);
    }
    for (size_t round = 0; round < chosen.rounds; round++) {
        size_t hits = play_round(&all[0], boxes, round);
        for (size_t i = 1; i < chosen.form_count; i++) {
            if (play_round(&all[i], boxes, round) != hits) {
                fatal("%s and %s have different hits", all[0].form->name, all[i].form->name);
            }
        }
    }
    for (size_t i = 0; i < chosen.form_count; i++) {
        for (part each = 0; each < PART_COUNT; each++) {
            all[i].us[each] = timing_median(all[i].samples_us[each], chosen.rounds);
        }
        copies_stop(&all[i].sets);
    }
    printf("Processor time of %d moves and %d segments among %zu boxes; medians of %zu\n",
           TICK_MOVES, TICK_SEGMENTS, chosen.box_count, chosen.rounds);
    print_table(all, chosen.form_count);
    free(all);
    scene_free(boxes);
}

static const tick_form *form_named(const char *name) {
    for (size_t i = 0; i < FORM_COUNT; i++) {
        if (strcmp(tick_forms[i].name, name) == 0) {
            return &tick_forms[i];
        }
    }
    fatal(USAGE);
}

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"boxes", required_argument, NULL, 'b'},
        {"form", required_argument, NULL, 'f'},
        {0},
    };
    options chosen = {
        .rounds = 31, .box_count = 100000, .forms = tick_forms, .form_count = FORM_COUNT};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            chosen.rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'b') {
            chosen.box_count = argument_count(optarg, 1, 10000000);
        } else if (flag == 'f') {
            chosen.forms = form_named(optarg);
            chosen.form_count = 1;
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc) {
        fatal(USAGE);
    }
    measure(chosen);
    return EXIT_SUCCESS;
}
