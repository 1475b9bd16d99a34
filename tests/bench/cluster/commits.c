/* Durable writes a second, each beside as many writers and sets on the embedded store. */
#include "tests/bench/cluster/measures.h"
#include "tests/bench/cluster/writers.h"
#include "tests/bench/common/timing.h"

#include <stdio.h>

static const arrangement plans[] = {
    {.writer_count = 1, .set_count = 1, .daemon_count = 1},
    {.writer_count = 2, .set_count = 1, .daemon_count = 2},
    {.writer_count = 32, .set_count = 1, .daemon_count = 1},
    {.writer_count = 32, .set_count = 1, .daemon_count = 2},
    {.writer_count = 32, .set_count = 32, .daemon_count = 1},
    {.writer_count = 32, .set_count = 32, .daemon_count = 2},
};

enum {
    PLAN_COUNT = sizeof plans / sizeof *plans
};

/* On new sets, so that no daemon follows what an earlier plan left in its memory. */
static double writes_per_second(arrangement plan, test_daemon *const *daemons, double seconds) {
    static int serial;
    char prefix[32];
    snprintf(prefix, sizeof prefix, "commits-%d", serial++);
    writers team;
    writers_begin(&team, prefix, plan, daemons);
    double rate = crowd_run(&team.members, seconds);
    writers_end(&team, 0);
    return rate;
}

void measure_commits(const stage *on) {
    double shared[PLAN_COUNT][MAX_ROUNDS];
    double embedded[PLAN_COUNT][MAX_ROUNDS];
    for (size_t round = 0; round < on->rounds; round++) {
        for (size_t i = 0; i < PLAN_COUNT; i++) {
            arrangement alone = plans[i];
            alone.daemon_count = 1;
            embedded[i][round] = writes_per_second(alone, &on->embedded, on->round_seconds);
            shared[i][round] = writes_per_second(plans[i], on->shared, on->round_seconds);
        }
    }
    printf("| writers | sets | daemons | writes a second | times one writer | embedded, a second | "
           "times embedded |\n|---|---|---|---|---|---|---|\n");
    double one_writer = timing_median(shared[0], on->rounds);
    for (size_t i = 0; i < PLAN_COUNT; i++) {
        double rate = timing_median(shared[i], on->rounds);
        double baseline = timing_median(embedded[i], on->rounds);
        printf("| %zu | %zu | %zu | %.0f | %.1f | %.0f | %.2f |\n", plans[i].writer_count,
               plans[i].set_count, plans[i].daemon_count, rate, rate / one_writer, baseline,
               rate / baseline);
    }
}
