#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/workspace.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "usage: cluster AABBD URL [--rounds 9] [--ms 500] [--boxes 100000]"

static setup parse_flags(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"ms", required_argument, NULL, 'm'},
        {"boxes", required_argument, NULL, 'b'},
        {0},
    };
    setup given = {.rounds = 9, .round_seconds = 0.5, .box_count = 100000};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            given.rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'm') {
            given.round_seconds = (double)argument_count(optarg, 10, 10000) / 1e3;
        } else if (flag == 'b') {
            given.box_count = argument_count(optarg, 100, 10000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc - 2) {
        fatal(USAGE);
    }
    return given;
}

/* With one event loop, so that the client has a core to outpace it. */
static test_daemon *start(const char *store_flag, const char *value) {
    return daemon_start(LIST(store_flag, value, "--threads", "1"), NULL);
}

int main(int argc, char **argv) {
    setup given = parse_flags(argc, argv);
    const char *url = argv[optind + 1];
    setlinebuf(stdout);
    workspace_enter(argv[optind]);
    given.embedded = start("--data", "embedded");
    given.shared[0] = start("--postgres", url);
    given.shared[1] = start("--postgres", url);

    measure_commits(&given);
    measure_lag(&given);
    measure_reads(&given);

    daemon_stop(given.embedded);
    daemon_stop(given.shared[0]);
    daemon_stop(given.shared[1]);
    return EXIT_SUCCESS;
}
