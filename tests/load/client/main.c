/* Replays requests to a server on loopback. One client serves for aabbd and for every peer, and it
 * does little but send and receive, so that the server is what gets measured. */
#include "tests/bench/common/arguments.h"
#include "tests/load/client/drive.h"
#include "tests/support/fatal.h"

#include <getopt.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "usage: load-client PROTOCOL PORT SCRIPT [--preamble SCRIPT] [--connections 1] [--ms 1000] "   \
    "[--depth 1 | --rate N | --once N]"

typedef struct options {
    const char *preamble; /* what each connection sends first */
    size_t connections, ms, depth, rate, once;
} options;

static options read_options(int argc, char **argv) {
    static const struct option flags[] = {
        {"preamble", required_argument, NULL, 'g'},
        {"connections", required_argument, NULL, 'c'},
        {"ms", required_argument, NULL, 'm'},
        {"depth", required_argument, NULL, 'd'},
        {"rate", required_argument, NULL, 'r'},
        {"once", required_argument, NULL, 'o'},
        {0},
    };
    options chosen = {.connections = 1, .ms = 1000, .depth = 1};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'g') {
            chosen.preamble = optarg;
        } else if (flag == 'c') {
            chosen.connections = argument_count(optarg, 1, 1000);
        } else if (flag == 'm') {
            chosen.ms = argument_count(optarg, 1, 600000);
        } else if (flag == 'd') {
            chosen.depth = argument_count(optarg, 1, 256);
        } else if (flag == 'r') {
            chosen.rate = argument_count(optarg, 1, 1000000);
        } else if (flag == 'o') {
            chosen.once = argument_count(optarg, 1, 1000000);
        } else {
            fatal(USAGE);
        }
    }
    if (optind != argc - 3) {
        fatal(USAGE);
    }
    return chosen;
}

static void send_preamble(channel *to, const char *path) {
    script preamble = script_read(path);
    for (size_t i = 0; i < preamble.count; i++) {
        channel_call(to, script_take(&preamble, 1));
    }
    script_free(&preamble);
    to->sent_count = to->answered_count = 0;
}

int main(int argc, char **argv) {
    options chosen = read_options(argc, argv);
    protocol *frame = protocol_named(argv[optind]);
    int port = (int)argument_count(argv[optind + 1], 1, UINT16_MAX);
    drive run = {
        .requests = script_read(argv[optind + 2]),
        .channels = fatal_if_null(calloc(chosen.connections, sizeof(channel))),
        .channel_count = chosen.connections,
        .seconds = (double)chosen.ms / 1000,
    };
    for (size_t i = 0; i < run.channel_count; i++) {
        run.channels[i] = channel_open(port, frame);
        if (chosen.preamble) {
            send_preamble(&run.channels[i], chosen.preamble);
        }
    }
    if (chosen.once > 0) {
        drive_once(&run, chosen.once);
    } else if (chosen.rate > 0) {
        drive_at_rate(&run, chosen.rate);
    } else {
        drive_flat_out(&run, chosen.depth);
    }
    for (size_t i = 0; i < run.channel_count; i++) {
        channel_close(&run.channels[i]);
    }
    free(run.channels);
    script_free(&run.requests);
    return EXIT_SUCCESS;
}
