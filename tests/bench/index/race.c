#include "tests/bench/index/race.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

void race_round(race *field, size_t round, race_turn *turn, void *work) {
    for (size_t i = 0; i < field->lane_count; i++) {
        lane *runner = &field->lanes[(round + i) % field->lane_count];
        if (runner->running) {
            runner->seconds[round] = turn(runner, work);
        }
    }
}

void race_verify(race *field, const char *row, query_kind kind, const probe *probes, size_t count) {
    const lane *ours = &field->lanes[0];
    for (size_t i = 0; i < field->lane_count; i++) {
        lane *runner = &field->lanes[i];
        if (!runner->running) {
            continue;
        }
        runner->found = (tally){.summing = true};
        runner->who->query[kind](runner->index, probes, count, &runner->found);
        if (runner->found.hits != ours->found.hits ||
            runner->found.checksum != ours->found.checksum) {
            fatal("%s: answers differ: %s has %" PRIu64 " hits, checksum %016" PRIx64
                  "; %s has %" PRIu64 ", checksum %016" PRIx64,
                  row, ours->name, ours->found.hits, ours->found.checksum, runner->name,
                  runner->found.hits, runner->found.checksum);
        }
    }
}

void race_print_heading(const race *field) {
    printf("%-10s %7s", "", field->lanes[0].name);
    for (size_t i = 1; i < field->lane_count; i++) {
        printf(" %8s %7s", field->lanes[i].name, "");
    }
    printf(" %9s %s\n", "hits", "checksum");
}

double race_print_row(race *field, const char *row, size_t operations) {
    double thousands = (double)operations / 1000;
    double our_rate = thousands / timing_median(field->lanes[0].seconds, field->rounds);
    double best_rate = 0;
    printf("%-10s %7.0f", row, our_rate);
    for (size_t i = 1; i < field->lane_count; i++) {
        lane *runner = &field->lanes[i];
        if (!runner->running) {
            printf(" %8s %7s", "-", "");
            continue;
        }
        double rate = thousands / timing_median(runner->seconds, field->rounds);
        printf(" %8.0f %6.2fx", rate, our_rate / rate);
        best_rate = fmax(best_rate, rate);
    }
    const tally *found = &field->lanes[0].found;
    printf(" %9" PRIu64 " %08" PRIx32 "\n", found->hits, (uint32_t)found->checksum);
    fflush(stdout);
    return best_rate > 0 ? our_rate / best_rate : 0;
}
