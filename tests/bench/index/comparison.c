#include "tests/bench/index/comparison.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

void comparison_round(comparison *compared, size_t round, comparison_turn *turn, void *work) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[(round + i) % compared->entry_count];
        if (current->active) {
            current->seconds[round] = turn(current, work);
        }
    }
}

void comparison_verify(comparison *compared, const char *row, query_kind kind, const probe *probes,
                       size_t count) {
    const entry *ours = &compared->entries[0];
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        if (!current->active) {
            continue;
        }
        current->found = (tally){.summing = true};
        current->who->query[kind](current->index, probes, count, &current->found);
        if (current->found.hits != ours->found.hits ||
            current->found.checksum != ours->found.checksum) {
            fatal("%s: answers differ: %s has %" PRIu64 " hits, checksum %016" PRIx64
                  "; %s has %" PRIu64 ", checksum %016" PRIx64,
                  row, ours->name, ours->found.hits, ours->found.checksum, current->name,
                  current->found.hits, current->found.checksum);
        }
    }
}

void comparison_print_heading(const comparison *compared) {
    printf("%-10s %7s", "", compared->entries[0].name);
    for (size_t i = 1; i < compared->entry_count; i++) {
        printf(" %8s %7s", compared->entries[i].name, "");
    }
    printf(" %9s %s\n", "hits", "checksum");
}

double comparison_print_row(comparison *compared, const char *row, size_t operations) {
    double thousands = (double)operations / 1000;
    double our_rate = thousands / timing_median(compared->entries[0].seconds, compared->rounds);
    double best_rate = 0;
    printf("%-10s %7.0f", row, our_rate);
    for (size_t i = 1; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        if (!current->active) {
            printf(" %8s %7s", "-", "");
            continue;
        }
        double rate = thousands / timing_median(current->seconds, compared->rounds);
        printf(" %8.0f %6.2fx", rate, our_rate / rate);
        best_rate = fmax(best_rate, rate);
    }
    const tally *found = &compared->entries[0].found;
    printf(" %9" PRIu64 " %08" PRIx32 "\n", found->hits, (uint32_t)found->checksum);
    fflush(stdout);
    return best_rate > 0 ? our_rate / best_rate : 0;
}
