#include "tests/bench/cluster/databases.h"
#include "tests/bench/cluster/measures.h"
#include "tests/bench/common/arguments.h"
#include "tests/bench/common/workspace.h"
#include "tests/support/fatal.h"
#include "tests/support/kept.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "usage: cluster AABBD RELEASED_AABBD [--rounds 9] [--ms 500] [--boxes 100000] [--sets 9000] "  \
    "[--restarts 6]"

static setup parse_flags(int argc, char **argv) {
    static const struct option flags[] = {
        {"rounds", required_argument, NULL, 'r'},   {"ms", required_argument, NULL, 'm'},
        {"boxes", required_argument, NULL, 'b'},    {"sets", required_argument, NULL, 's'},
        {"restarts", required_argument, NULL, 't'}, {0},
    };
    setup given = {
        .rounds = 9,
        .round_seconds = 0.5,
        .box_count = 100000,
        .set_count = 9000,
        .restart_count = 6,
    };
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'r') {
            given.rounds = argument_count(optarg, 1, MAX_ROUNDS);
        } else if (flag == 'm') {
            given.round_seconds = (double)argument_count(optarg, 10, 10000) / 1e3;
        } else if (flag == 'b') {
            given.box_count = argument_count(optarg, 100, 10000000);
        } else if (flag == 's') {
            given.set_count = argument_count(optarg, SET_COUNT_FACTOR, 10000);
        } else if (flag == 't') {
            given.restart_count = argument_count(optarg, 1, 100);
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

static const char *whole_path(const char *path) {
    char *whole = realpath(path, NULL);
    if (!whole) {
        fatal("cannot find %s", path);
    }
    return keep(whole);
}

static void start_all(setup *given, const char *binary, const char *released_binary) {
    workspace_enter(binary);
    setenv("AABBD", released_binary, true);
    given->released = start("--postgres", database_create("released"));
    setenv("AABBD", binary, true);
    const char *url = database_create("shared");
    given->embedded = start("--data", "embedded");
    given->shared[0] = start("--postgres", url);
    given->shared[1] = start("--postgres", url);
}

typedef struct results {
    double many_sets, one_writer, reads, handover, idle;
    restart_losses restarts;
} results;

static void print_targets(const setup *given, const results *got) {
    printf("\n| work | measured | target |\n|---|---|---|\n");
    printf("| 32 writers over 32 sets, against the embedded store | %.2f | at least 0.5 |\n",
           got->many_sets);
    printf("| one writer, against the release | %.2f | at least 0.9 |\n", got->one_writer);
    printf("| reads, against the embedded store | %.2f | at least 0.95 |\n", got->reads);
    printf("| handing over %d boxes, against loading them as JSON | %.2f | at most 3 |\n",
           MATCH_BOX_COUNT, got->handover);
    printf("| an idle daemon's database time with %zu sets, against %zu | %.2f | at most 3 |\n",
           given->set_count, given->set_count / SET_COUNT_FACTOR, got->idle);
    printf("| failed requests, and matches lost, in %zu rolling restarts | %zu of %zu; %zu of %zu "
           "| none |\n",
           given->restart_count, got->restarts.failed_count, got->restarts.request_count,
           got->restarts.lost_count, got->restarts.match_count);
}

int main(int argc, char **argv) {
    setup given = parse_flags(argc, argv);
    given.proxy_script = whole_path("tests/cluster/proxy.sh");
    setlinebuf(stdout);
    start_all(&given, whole_path(argv[optind]), whole_path(argv[optind + 1]));

    results got;
    got.many_sets = measure_commits(&given);
    got.one_writer = measure_one_writer(&given);
    daemon_stop(given.released);
    measure_lag(&given);
    got.reads = measure_reads(&given);
    daemon_stop(given.embedded);
    got.handover = measure_handover(&given);
    daemon_stop(given.shared[0]);
    daemon_stop(given.shared[1]);
    got.idle = measure_idle(&given);
    got.restarts = measure_restarts(&given);

    print_targets(&given, &got);
    return EXIT_SUCCESS;
}
