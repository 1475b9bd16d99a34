/* Loaded through LD_PRELOAD, it makes the wall clock show the Unix time in microseconds that the
 * file named by CLOCK_FILE holds. Two daemons then choose the same revisions and deadlines, and
 * nothing expires until the test moves the clock. The steady clocks run as usual. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    US_PER_SECOND = 1000000,
    NS_PER_US = 1000,
};

static _Atomic int64_t *now_us;

__attribute__((constructor)) static void map_clock(void) {
    const char *path = getenv("CLOCK_FILE");
    int file = path ? open(path, O_RDONLY) : -1;
    now_us = mmap(NULL, sizeof *now_us, PROT_READ, MAP_SHARED, file, 0);
    if (now_us == MAP_FAILED) {
        abort();
    }
    close(file);
}

/* A sanitizer's runtime may ask for the time before the constructor has run. */
int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    if (!now_us || (clock_id != CLOCK_REALTIME && clock_id != CLOCK_REALTIME_COARSE)) {
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    }
    int64_t us = *now_us;
    *tp = (struct timespec){us / US_PER_SECOND, us % US_PER_SECOND * NS_PER_US};
    return 0;
}
