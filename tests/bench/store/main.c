#include "tests/bench/common/arguments.h"
#include "tests/bench/common/workspace.h"
#include "tests/bench/store/measures.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdlib.h>

#define USAGE "usage: store AABBD [--rounds 5] [--boxes 1000000]"

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"boxes", required_argument, NULL, 'b'},
        {0},
    };
    size_t rounds = 5;
    size_t box_count = 1000000;
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'b') {
            box_count = argument_count(optarg, 1, 10000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc - 1) {
        fatal(USAGE);
    }
    workspace_enter(argv[optind]);
    measure_writers(rounds);
    measure_restarts(rounds, box_count);
    return EXIT_SUCCESS;
}
