/* The long walk: tests/walk/ on levels from bulk files, at each tick rate. */
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/scene.h"
#include "tests/support/fatal.h"
#include "tests/walk/walk.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "usage: walk [--height 1.75] [--ticks 100000] [--seed 1] LEVEL..."

static const size_t rates[] = {20, 60, 128};

enum {
    RATES = sizeof rates / sizeof *rates
};

static double read_height(const char *text) {
    char *end;
    double height = strtod(text, &end);
    if (*end != '\0' || !(height >= 0.1 && height <= 1e6)) {
        fatal("\"%s\" is not a height from 0.1 to 1000000", text);
    }
    return height;
}

static walk_plan read_plan(int argc, char **argv) {
    static const struct option flags[] = {
        {"height", required_argument, NULL, 'h'},
        {"ticks", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 's'},
        {0},
    };
    walk_plan plan = {.height = 1.75, .ticks = 100000, .seed = 1};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'h') {
            plan.height = read_height(optarg);
        } else if (flag == 't') {
            plan.ticks = argument_count(optarg, 1, 100000000);
        } else if (flag == 's') {
            plan.seed = argument_count(optarg, 0, UINT32_MAX);
        } else {
            fatal(USAGE);
        }
    }
    if (optind == argc) {
        fatal(USAGE);
    }
    return plan;
}

static void print_counts(const walk_counts counts[RATES]) {
    printf("%-32s", "ticks a second");
    for (size_t i = 0; i < RATES; i++) {
        printf("%10zu", rates[i]);
    }
    for (walk_event event = 0; event < WALK_EVENTS; event++) {
        printf("\n%-32s", walk_event_name(event));
        for (size_t i = 0; i < RATES; i++) {
            printf("%10zu", counts[i].of[event]);
        }
    }
    puts("\n");
}

static void walk_level(walk_plan plan, const char *path) {
    scene *level = scene_new(path, 1000);
    aabb_set *set = scene_to_set(level);
    plan.boxes = level->boxes;
    plan.box_count = level->count;
    plan.level = aabb_set_pin(set);
    printf("%s: %zu boxes, %d characters, %zu ticks\n", path, level->count, WALK_CHARACTERS,
           plan.ticks);
    walk_counts counts[RATES];
    for (size_t i = 0; i < RATES; i++) {
        plan.ticks_a_second = rates[i];
        counts[i] = walk_run(&plan);
    }
    print_counts(counts);
    for (size_t i = 0; i < RATES; i++) {
        walk_require_every_event(&counts[i]);
    }
    aabb_version_unpin(plan.level);
    aabb_set_free(set);
    scene_free(level);
}

int main(int argc, char **argv) {
    walk_plan plan = read_plan(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = optind; i < argc; i++) {
        walk_level(plan, argv[i]);
    }
    return EXIT_SUCCESS;
}
