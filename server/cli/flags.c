#include "server/cli/flags.h"

#include "server/cli/options.h"

#define AT(member) offsetof(options, member)
#define DAY_MS (UINT64_C(24) * 60 * 60 * 1000)
#define TIB (1024 * GIB)

const flag flags[] = {
    {"listen", "HOST:PORT", FLAG_LIST, AT(listen), "127.0.0.1:7411", 0,
     "where to serve, or unix:PATH; port 0 picks a free one; IPv6 as [::1]:7411"},
    {"data", "DIR", FLAG_STRING, AT(data), "./aabbd-data", 0, "the folder of the embedded store"},
    {"memory", NULL, FLAG_SWITCH, AT(memory), NULL, 0, "store nothing: sets end with the process"},
    {"postgres", "URL", FLAG_STRING, AT(postgres), NULL, 0,
     "share sets with other daemons through this database"},
    {"postgres-connections", "N", FLAG_COUNT, AT(postgres_connections), "16", 1000,
     "how many sets may be loaded or locked at once"},
    {"load", "NAME=FILE", FLAG_LIST, AT(loads), NULL, 0,
     "fill a set from a bulk file, plain or gzip, unless it exists"},
    {"threads", "N", FLAG_COUNT, AT(engine.loop_count), NULL, FLAG_MAX_THREADS,
     "event loops (default: the usable CPUs)"},
    {"log-level", "LEVEL", FLAG_STRING, AT(log_level), "info", 0, "debug, info, warn or error"},
    {"slow-request", "TIME", FLAG_DURATION, AT(engine.slow_request_ms), "100ms", DAY_MS,
     "log a request that takes longer, bulk work and watches aside"},

    {"token-file", "FILE", FLAG_STRING, AT(token_file), NULL, 0,
     "holds the bearer token that allows everything; or set AABBD_TOKEN"},
    {"read-token-file", "FILE", FLAG_STRING, AT(read_token_file), NULL, 0,
     "holds one that allows reading; or set AABBD_READ_TOKEN"},
    {"tokens-file", "FILE", FLAG_STRING, AT(tokens_file), NULL, 0,
     "holds named tokens, as JSON Lines; SIGHUP reads all token files again"},
    {"no-auth", NULL, FLAG_SWITCH, AT(no_auth), NULL, 0, "listen beyond loopback without a token"},
    {"allow-origin", "URL", FLAG_LIST, AT(origins), NULL, 0,
     "a site whose pages may call the daemon, or * for all"},

    {"max-memory", "SIZE", FLAG_SIZE, AT(max_memory_bytes), NULL, 64 * TIB,
     "sets, requests and buffers (default: 75% of the machine or cgroup)"},
    {"max-body", "SIZE", FLAG_SIZE, AT(engine.max_body_bytes), "16M", GIB, "a request's body"},
    {"max-bulk", "SIZE", FLAG_SIZE, AT(engine.max_bulk_bytes), "2G", TIB,
     "a bulk body, after inflating"},
    {"max-reply", "SIZE", FLAG_SIZE, AT(engine.max_reply_bytes), "64M", GIB,
     "a reply, export aside"},
    {"max-sets", "N", FLAG_COUNT, AT(engine.max_sets), "10000", 1000000, "sets at once"},
    {"max-connections", "N", FLAG_COUNT, AT(net.max_connections), "10000", 1000000,
     "connections at once, watches aside"},
    {"max-watches", "N", FLAG_COUNT, AT(engine.max_watches), "10000", 1000000, "watches at once"},
    {"request-timeout", "TIME", FLAG_DURATION, AT(engine.max_request_ms), "5s", DAY_MS,
     "one request's running time, bulk work aside"},
    {"head-timeout", "TIME", FLAG_DURATION, AT(net.head_timeout_ms), "10s", DAY_MS,
     "the wait for a request's head"},
    {"stall-timeout", "TIME", FLAG_DURATION, AT(net.stall_timeout_ms), "30s", DAY_MS,
     "a pause in a request's body or in taking a reply"},
    {"idle-timeout", "TIME", FLAG_DURATION, AT(net.idle_timeout_ms), "75s", DAY_MS,
     "a connection between requests"},
    {"drain-timeout", "TIME", FLAG_DURATION, AT(net.drain_timeout_ms), "10s", DAY_MS,
     "finishing requests after SIGTERM"},
    {"heartbeat", "TIME", FLAG_DURATION, AT(engine.heartbeat_ms), "15s", DAY_MS,
     "between a watch's comments, which keep proxies from closing it"},

    {"backup", "DIR", FLAG_STRING, AT(backup), NULL, 0,
     "copy the store in --data, in use or not, to a new folder, and exit"},
    {"check", NULL, FLAG_SWITCH, AT(check), NULL, 0,
     "read the whole store, name each damaged set, and exit 0 if it is sound"},
    {"salvage", "DIR", FLAG_STRING, AT(salvage), NULL, 0,
     "copy all that is sound to a new store in that folder, and exit"},
    {"healthcheck", NULL, FLAG_SWITCH, AT(healthcheck), NULL, 0,
     "exit 0 if the daemon is ready at every --listen, else 1"},
    {"version", NULL, FLAG_SWITCH, AT(version), NULL, 0, "print the version"},
    {"help", NULL, FLAG_SWITCH, AT(help), NULL, 0, "print this"},
};

const size_t flag_count = sizeof flags / sizeof *flags;
