#include "tests/bench/index/comparison.h"

#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

void comparison_round(comparison *compared, size_t round, comparison_turn *turn, void *work) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[(round + i) % compared->entry_count];
        for (size_t way = 0; current->active && way < current->way_count; way++) {
            current->seconds[way][round] = turn(current, way, work);
        }
    }
}

void comparison_verify(comparison *compared, const char *row, const probe *probes, size_t count) {
    const entry *ours = &compared->entries[0];
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        for (size_t way = 0; current->active && way < current->way_count; way++) {
            current->found = (tally){.summing = true};
            current->ways[way].run(current->index, probes, count, &current->found);
            if (current->found.hits != ours->found.hits ||
                current->found.checksum != ours->found.checksum) {
                fatal("%s: answers differ: %s has %" PRIu64 " hits, checksum %016" PRIx64
                      "; %s, by %s, has %" PRIu64 ", checksum %016" PRIx64,
                      row, ours->name, ours->found.hits, ours->found.checksum, current->name,
                      current->ways[way].name, current->found.hits, current->found.checksum);
            }
        }
    }
}

static double median_seconds(const comparison *compared, entry *current, size_t way) {
    return timing_median(current->seconds[way], compared->rounds);
}

static size_t quickest_way(const comparison *compared, entry *current) {
    size_t best = 0;
    for (size_t way = 1; way < current->way_count; way++) {
        if (median_seconds(compared, current, way) < median_seconds(compared, current, best)) {
            best = way;
        }
    }
    return best;
}

static double least_seconds(const comparison *compared, entry *current) {
    return median_seconds(compared, current, quickest_way(compared, current));
}

static void print_chosen_ways(comparison *compared) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        if (current->active && current->way_count > 1) {
            printf(" %s by %s", current->name, current->ways[quickest_way(compared, current)].name);
        }
    }
}

void comparison_print_heading(const comparison *compared) {
    printf("%-14s %7s", "", compared->entries[0].name);
    for (size_t i = 1; i < compared->entry_count; i++) {
        printf(" %8s %7s", compared->entries[i].name, "");
    }
    printf(" %9s %s\n", "hits", "checksum");
}

double comparison_print_row(comparison *compared, const char *row, size_t operations) {
    double thousands = (double)operations / 1000;
    double our_rate = thousands / least_seconds(compared, &compared->entries[0]);
    double best_rate = 0;
    printf("%-14s %7.0f", row, our_rate);
    for (size_t i = 1; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        if (!current->active) {
            printf(" %8s %7s", "-", "");
            continue;
        }
        double rate = thousands / least_seconds(compared, current);
        printf(" %8.0f %6.2fx", rate, our_rate / rate);
        best_rate = fmax(best_rate, rate);
    }
    const tally *found = &compared->entries[0].found;
    printf(" %9" PRIu64 " %08" PRIx32, found->hits, (uint32_t)found->checksum);
    print_chosen_ways(compared);
    putchar('\n');
    fflush(stdout);
    return best_rate > 0 ? our_rate / best_rate : 0;
}
