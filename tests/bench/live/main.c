#include "tests/bench/common/arguments.h"
#include "tests/bench/common/workspace.h"
#include "tests/bench/live/comparison.h"
#include "tests/bench/live/measures.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdlib.h>

#define USAGE "usage: live AABBD [--rounds 51] [--boxes 1000000]"

int main(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"boxes", required_argument, NULL, 'b'},
        {0},
    };
    size_t rounds = 51;
    size_t box_count = 1000000;
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'b') {
            box_count = argument_count(optarg, SMALL_SET_BOXES, 10000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc - 1) {
        fatal(USAGE);
    }
    workspace_enter(argv[optind]);
    /* No heartbeat comes between the events that are checked. */
    test_daemon *daemon = daemon_start(LIST("--heartbeat", "1000m"), DEFAULT_THREADS);
    comparison_print_heading();
    measure_rewind(daemon, rounds, SMALL_SET_BOXES);
    measure_rewind(daemon, rounds, box_count);
    measure_since(daemon, rounds, box_count);
    measure_idle_watches(daemon, rounds);
    measure_delays(daemon, rounds);
    daemon_stop(daemon);
    return EXIT_SUCCESS;
}
