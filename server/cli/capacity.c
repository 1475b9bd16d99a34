#include "server/cli/capacity.h"

#include "server/base/log.h"
#include "server/cli/flags.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <uv.h>

/* About twice what an idle daemon holds, which leaves it room to take a write. */
#define BASE_BYTES (4 * MIB)
#define BYTES_PER_LOOP (2 * MIB)

enum {
    /* The standard streams, one listener, the acceptor's loop and the store. */
    BASE_FILES = 32,
    FILES_PER_LOOP = 7,
};

static uint64_t least_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t default_loop_count(uint64_t memory_bytes, uint64_t cpus) {
    /* Many CPUs must not spend a small allowance on their buffers. */
    uint64_t affordable = memory_bytes / 4 / BYTES_PER_LOOP;
    return affordable > 0 ? least_of(cpus, affordable) : 1;
}

bool capacity_fit(options *chosen, cgroup_limits limits) {
    uint64_t machine_bytes = least_of(uv_get_total_memory(), limits.memory_bytes);
    if (chosen->max_memory_bytes == 0) {
        chosen->max_memory_bytes = machine_bytes / 4 * 3;
    } else if (chosen->max_memory_bytes > machine_bytes) {
        log_line(LOG_WARN, "--max-memory is more than the %" PRIu64 "M of this machine or cgroup",
                 machine_bytes / MIB);
    }
    chosen->engine.core_count =
        least_of(least_of(uv_available_parallelism(), limits.cpus), FLAG_MAX_THREADS);
    uint64_t *loop_count = &chosen->engine.loop_count;
    if (*loop_count == 0) {
        *loop_count = default_loop_count(chosen->max_memory_bytes, chosen->engine.core_count);
    }
    uint64_t needed_bytes = BASE_BYTES + *loop_count * BYTES_PER_LOOP;
    if (chosen->max_memory_bytes < needed_bytes) {
        log_line(LOG_ERROR,
                 "--max-memory is %" PRIu64 " bytes; with --threads %" PRIu64
                 " it must be at least %" PRIu64 "M",
                 chosen->max_memory_bytes, *loop_count, needed_bytes / MIB);
        return false;
    }
    return true;
}

/* UINT64_MAX if the limit is not known. */
static uint64_t raise_file_limit(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) {
        return UINT64_MAX;
    }
    bool raised = setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0;
    return raised ? files.rlim_max : files.rlim_cur;
}

static void lower_to_fit(uint64_t *limit, const char *name, uint64_t room, uint64_t files) {
    if (room < *limit) {
        log_line(LOG_WARN,
                 "%s is lowered to %" PRIu64 ", since only %" PRIu64
                 " files may be open; raise that with ulimit -n",
                 name, room, files);
        *limit = room;
    }
}

void capacity_claim_files(options *chosen) {
    uint64_t files = raise_file_limit();
    uint64_t loop_count = chosen->engine.loop_count;
    uint64_t kept = BASE_FILES + spare_socket_count(loop_count) + loop_count * FILES_PER_LOOP;
    kept += chosen->listen.count > 1 ? chosen->listen.count - 1 : 0;
    uint64_t room = files > kept ? files - kept : 1;
    net_settings *net = &chosen->net;
    lower_to_fit(&net->max_connections, "--max-connections", room, files);
    uint64_t not_for_watches = least_of(net->max_connections, room / 4);
    lower_to_fit(&chosen->engine.max_watches, "--max-watches", room - not_for_watches, files);
    net->max_sockets = least_of(room, net->max_connections + chosen->engine.max_watches);
}
