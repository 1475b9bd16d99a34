/* What the daemon holds of the machine, sampled through a run. Any failure is fatal. */
#ifndef TESTS_SOAK_GAUGES_H
#define TESTS_SOAK_GAUGES_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    GAUGE_SAMPLES = 100
};

/* Takes sample number `index`, from 0, and prints every tenth. */
void gauges_sample(int index, pid_t daemon, const char *data_folder);
/* After the last sample. Prints how each gauge moved since the warm-up, and returns whether all
 * stayed flat. */
bool gauges_check(void);

#endif
