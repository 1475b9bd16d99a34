#include "tests/bench/index/options.h"

#include "tests/bench/index/comparison.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define QUERY_ROWS "point,overlap,nearest1,nearest10,segment,sweep,slide"
#define MANY_ROWS                                                                                  \
    "point-rows,overlap-rows,nearest1-rows,nearest10-rows,segment-rows,sweep-rows,slide-rows"
#define OTHER_ROWS "pairs,build,load,move,teleport,churn"
#define ROWS QUERY_ROWS "," MANY_ROWS "," OTHER_ROWS
#define PEERS "embree,boost,bullet,none"

enum {
    COUNT_MAX = 100000000
};

static const char usage[] =
    "Usage: index [OPTION]... [SCENE]...\n"
    "Measures the index beside its peers, and fails if their answers differ.\n"
    "A scene is uniform, clustered (the default is both) or a bulk file, plain or gzip.\n"
    "\n"
    "  --boxes N    in a generated scene (100000)\n"
    "  --ops N      queries or moves in a round (100000)\n"
    "  --rounds N   of which the median counts (5)\n"
    "  --churn N    moves for each box before the churn rows (100)\n"
    "  --rows A,B   of " QUERY_ROWS ", each also with -rows after it,\n"
    "               and " OTHER_ROWS "\n"
    "  --peers A,B  of " PEERS "\n";

static const struct option flags[] = {
    {"boxes", required_argument, NULL, 'b'},  {"ops", required_argument, NULL, 'o'},
    {"rounds", required_argument, NULL, 'n'}, {"churn", required_argument, NULL, 'c'},
    {"rows", required_argument, NULL, 'r'},   {"peers", required_argument, NULL, 'p'},
    {"help", no_argument, NULL, 'h'},         {0},
};

static aabb_text first_name(const char *list) {
    return (aabb_text){list, strcspn(list, ",")};
}

/* NULL after the last. */
static const char *later_names(const char *list) {
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

static bool is_listed(const char *list, aabb_text name) {
    while (list && !aabb_text_equals(first_name(list), name)) {
        list = later_names(list);
    }
    return list != NULL;
}

bool options_pick(const char *list, const char *name) {
    return !list || is_listed(list, aabb_text_of(name));
}

static const char *parse_list(const char *flag, const char *list, const char *known) {
    for (const char *rest = list; rest; rest = later_names(rest)) {
        aabb_text name = first_name(rest);
        if (!is_listed(known, name)) {
            fatal("%s: \"%.*s\" is not one of %s", flag, (int)name.length, name.bytes, known);
        }
    }
    return list;
}

static size_t parse_count(const char *flag, const char *text, long most) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > most) {
        fatal("%s: \"%s\" is not a whole number from 1 to %ld", flag, text, most);
    }
    return (size_t)count;
}

static void apply_flag(options *chosen, int flag, const char *value) {
    switch (flag) {
    case 'b':
        chosen->boxes = parse_count("--boxes", value, COUNT_MAX);
        break;
    case 'o':
        chosen->operations = parse_count("--ops", value, COUNT_MAX);
        break;
    case 'n':
        chosen->rounds = parse_count("--rounds", value, ROUNDS_MAX);
        break;
    case 'c':
        chosen->churn_moves = parse_count("--churn", value, COUNT_MAX);
        break;
    case 'r':
        chosen->rows = parse_list("--rows", value, ROWS);
        break;
    case 'p':
        chosen->peers = parse_list("--peers", value, PEERS);
        break;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        fatal("see --help");
    }
}

options options_parse(int argc, char **argv) {
    static const char *const generated[] = {"uniform", "clustered"};
    options chosen = {
        .boxes = 100000,
        .operations = 100000,
        .rounds = 5,
        .churn_moves = 100,
        .scenes = generated,
        .scene_count = sizeof generated / sizeof *generated,
    };
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        apply_flag(&chosen, flag, optarg);
    }
    if (optind < argc) {
        chosen.scenes = (const char *const *)&argv[optind];
        chosen.scene_count = (size_t)(argc - optind);
    }
    return chosen;
}
