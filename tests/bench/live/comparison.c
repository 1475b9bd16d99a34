#include "tests/bench/live/comparison.h"

#include "tests/bench/common/timing.h"
#include "tests/bench/live/measures.h"

#include <stdio.h>
#include <unistd.h>

/* A daemon that spends less than this during a pause has nothing left to do. */
#define IDLE_SECONDS 200e-6

enum {
    EXCHANGES_IN_TURN = 10,
    /* Longer than the kernel's tick, by which a running thread's clock may lag. */
    PAUSE_US = 12000,
};

typedef struct record {
    double waited[MAX_ROUNDS];
    double spent[MAX_ROUNDS];
} record;

static double cpu_seconds_once_idle(const test_daemon *daemon) {
    double now = timing_cpu_seconds_of(daemon->pid);
    double before;
    do {
        before = now;
        usleep(PAUSE_US);
        now = timing_cpu_seconds_of(daemon->pid);
    } while (now - before > IDLE_SECONDS);
    return now;
}

static double seconds_to_exchange(variant *side) {
    double began = timing_wall_seconds();
    const char *replies = http_client_pipeline(side->place->client, &side->requests);
    double seconds = timing_wall_seconds() - began;
    if (side->moves_in_write > 0) {
        world_confirm_moves(side->place, replies, side->requests.count, side->moves_in_write);
    } else {
        require_answer(replies, &side->answer);
    }
    return seconds;
}

/* The daemon is idle before and after. */
static void take_turn(variant *side, const test_daemon *daemon, record *times, size_t round) {
    double began = timing_cpu_seconds_of(daemon->pid);
    times->waited[round] = 0;
    for (int i = 0; i < EXCHANGES_IN_TURN; i++) {
        times->waited[round] += seconds_to_exchange(side);
    }
    times->spent[round] = cpu_seconds_once_idle(daemon) - began;
}

static void free_variant(variant *side) {
    buffer_free(&side->requests.bytes);
    buffer_free(&side->answer);
}

void comparison_print_heading(void) {
    printf("| what, against what | µs | against µs | ratio | ratio of the daemon's CPU time |\n"
           "|---|---|---|---|---|\n");
}

void comparison_run(comparison *self, const test_daemon *daemon, size_t rounds) {
    record subject;
    record baseline;
    cpu_seconds_once_idle(daemon);
    for (size_t round = 0; round < rounds; round++) {
        take_turn(&self->baseline, daemon, &baseline, round);
        take_turn(&self->subject, daemon, &subject, round);
    }
    double to_us = 1e6 / (double)(EXCHANGES_IN_TURN * self->units);
    double subject_us = timing_median(subject.waited, rounds) * to_us;
    double baseline_us = timing_median(baseline.waited, rounds) * to_us;
    printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", self->title, subject_us, baseline_us,
           subject_us / baseline_us,
           timing_median(subject.spent, rounds) / timing_median(baseline.spent, rounds));
    fflush(stdout);
    free_variant(&self->subject);
    free_variant(&self->baseline);
}
