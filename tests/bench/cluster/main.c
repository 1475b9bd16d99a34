#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/workspace.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE "usage: cluster AABBD URL [--rounds 9] [--ms 500] [--boxes 100000]"

static stage parse_flags(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},
        {"ms", required_argument, NULL, 'm'},
        {"boxes", required_argument, NULL, 'b'},
        {0},
    };
    stage on = {.rounds = 9, .round_seconds = 0.5, .box_count = 100000};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            on.rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'm') {
            on.round_seconds = (double)argument_count(optarg, 10, 10000) / 1e3;
        } else if (flag == 'b') {
            on.box_count = argument_count(optarg, 100, 10000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc - 2) {
        fatal(USAGE);
    }
    return on;
}

/* With one event loop, so that the client has a core to outpace it. */
static test_daemon *start(const char *store_flag, const char *value) {
    return daemon_start(LIST(store_flag, value, "--threads", "1"), NULL);
}

int main(int argc, char **argv) {
    stage on = parse_flags(argc, argv);
    const char *url = argv[optind + 1];
    setlinebuf(stdout);
    workspace_enter(argv[optind]);
    on.embedded = start("--data", "embedded");
    on.shared[0] = start("--postgres", url);
    on.shared[1] = start("--postgres", url);

    measure_commits(&on);
    measure_lag(&on);
    measure_reads(&on);

    daemon_stop(on.embedded);
    daemon_stop(on.shared[0]);
    daemon_stop(on.shared[1]);
    return EXIT_SUCCESS;
}
