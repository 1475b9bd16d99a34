/* Durable writes a second, beside as many writers and sets on the embedded store or the release. */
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
    PLAN_COUNT = sizeof plans / sizeof *plans,
    PLAN_WITH_TARGET = 4,
    /* The two take turns this often within a round, so that a noisy moment falls on both. */
    SLICES_IN_ROUND = 10,
};

/* On new sets, so that no daemon follows what an earlier plan left in its memory. */
static double writes_per_second(arrangement plan, test_daemon *const *daemons, double seconds) {
    static int serial;
    char prefix[32];
    snprintf(prefix, sizeof prefix, "commits-%d", serial++);
    writers group;
    writers_begin(&group, prefix, plan, daemons);
    double rate = client_group_run(&group.members, seconds);
    writers_end(&group, 0);
    return rate;
}

double measure_commits(const setup *given) {
    double shared[PLAN_COUNT][MAX_ROUNDS];
    double embedded[PLAN_COUNT][MAX_ROUNDS];
    for (size_t round = 0; round < given->rounds; round++) {
        for (size_t i = 0; i < PLAN_COUNT; i++) {
            arrangement alone = plans[i];
            alone.daemon_count = 1;
            embedded[i][round] = writes_per_second(alone, &given->embedded, given->round_seconds);
            shared[i][round] = writes_per_second(plans[i], given->shared, given->round_seconds);
        }
    }
    printf("| writers | sets | daemons | writes a second | times one writer | embedded, a second | "
           "times embedded |\n|---|---|---|---|---|---|---|\n");
    double one_writer = timing_median(shared[0], given->rounds);
    for (size_t i = 0; i < PLAN_COUNT; i++) {
        double rate = timing_median(shared[i], given->rounds);
        double baseline = timing_median(embedded[i], given->rounds);
        printf("| %zu | %zu | %zu | %.0f | %.1f | %.0f | %.2f |\n", plans[i].writer_count,
               plans[i].set_count, plans[i].daemon_count, rate, rate / one_writer, baseline,
               rate / baseline);
    }
    return timing_median(shared[PLAN_WITH_TARGET], given->rounds) /
           timing_median(embedded[PLAN_WITH_TARGET], given->rounds);
}

double measure_one_writer(const setup *given) {
    writers sides[2];
    double rates[2][MAX_ROUNDS] = {0};
    writers_begin(&sides[0], "alone", plans[0], given->shared);
    writers_begin(&sides[1], "alone", plans[0], &given->released);
    for (size_t round = 0; round < given->rounds; round++) {
        for (size_t turn = round; turn < round + (size_t)2 * SLICES_IN_ROUND; turn++) {
            rates[turn % 2][round] +=
                client_group_run(&sides[turn % 2].members, given->round_seconds / SLICES_IN_ROUND) /
                SLICES_IN_ROUND;
        }
    }
    writers_end(&sides[0], 0);
    writers_end(&sides[1], 0);
    double rate = timing_median(rates[0], given->rounds);
    double baseline = timing_median(rates[1], given->rounds);
    printf("\n| writers | writes a second | the release, a second |\n|---|---|---|\n"
           "| 1 | %.0f | %.0f |\n",
           rate, baseline);
    return rate / baseline;
}
