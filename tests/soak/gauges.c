#include "tests/soak/gauges.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES_PER_MIB 1048576.0

enum {
    /* The first fifth of a run is the warm-up. The second is compared with the last. */
    FIFTH = GAUGE_SAMPLES / 5
};

typedef struct gauge {
    const char *name;
    double slack_share; /* of the level after the warm-up */
    double samples[GAUGE_SAMPLES];
} gauge;

static gauge memory = {.name = "MiB resident", .slack_share = 0.05};
static gauge descriptors = {.name = "descriptors", .slack_share = 0.002};
/* Logs grow and are compacted in turn. */
static gauge disk = {.name = "MiB on disk", .slack_share = 0.2};

static double resident_mib(pid_t daemon) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", daemon);
    FILE *file = fopen(text, "r");
    if (!file || !fgets(text, sizeof text, file)) {
        fatal("cannot read the daemon's memory use");
    }
    fclose(file);
    double pages = strtod(text + strcspn(text, " "), NULL);
    return pages * (double)sysconf(_SC_PAGESIZE) / BYTES_PER_MIB;
}

typedef struct folder_total {
    double entries, mib;
} folder_total;

static folder_total total_of(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) {
        fatal("cannot list %s", path);
    }
    folder_total total = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        total.entries += entry->d_name[0] != '.';
        if (entry->d_type != DT_LNK && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0) {
            total.mib += (double)status.st_size / BYTES_PER_MIB;
        }
    }
    closedir(folder);
    return total;
}

void gauges_sample(int index, pid_t daemon, const char *data_folder) {
    char open_files[32];
    snprintf(open_files, sizeof open_files, "/proc/%d/fd", daemon);
    memory.samples[index] = resident_mib(daemon);
    descriptors.samples[index] = total_of(open_files).entries;
    disk.samples[index] = total_of(data_folder).mib;
    if ((index + 1) % 10 == 0) {
        printf("%3d%% %7.1f %s %6.0f %s %6.1f %s\n", 100 * (index + 1) / GAUGE_SAMPLES,
               memory.samples[index], memory.name, descriptors.samples[index], descriptors.name,
               disk.samples[index], disk.name);
        fflush(stdout);
    }
}

static bool is_flat(gauge *self) {
    double warm = timing_median(self->samples + FIFTH, FIFTH);
    double last = timing_median(self->samples + GAUGE_SAMPLES - FIFTH, FIFTH);
    bool flat = last <= warm * (1 + self->slack_share);
    printf("%s: %.1f after the warm-up, %.1f at the end: %s\n", self->name, warm, last,
           flat ? "flat" : "GROWING");
    return flat;
}

bool gauges_check(void) {
    bool flat = is_flat(&memory);
    flat &= is_flat(&descriptors);
    flat &= is_flat(&disk);
    return flat;
}
