#include "tests/bench/index/rows.h"

#include "tests/bench/common/timing.h"
#include "tests/bench/index/comparison.h"
#include "tests/bench/index/workload.h"
#include "tests/support/fatal.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Enough to show that a build or a run of moves left every index with the same boxes. */
enum {
    CONTENT_PROBES = 10000
};

static const contender *const peers[] = {&contender_embree, &contender_boost, &contender_bullet};

typedef struct query_row {
    const char *name;
    probe_maker *make; /* NULL if a round is one query of the whole scene */
    query_kind kind;
    bool in_mean;
    bool many_at_once;
} query_row;

static const query_row query_rows[] = {
    {"point", probe_point, QUERY_POINT, .in_mean = true},
    {"point-rows", probe_point, QUERY_POINT, .many_at_once = true},
    {"overlap", probe_overlap, QUERY_OVERLAP, .in_mean = true},
    {"overlap-rows", probe_overlap, QUERY_OVERLAP, .many_at_once = true},
    {"nearest1", probe_nearest_1, QUERY_NEAREST, .in_mean = true},
    {"nearest1-rows", probe_nearest_1, QUERY_NEAREST, .many_at_once = true},
    {"nearest10", probe_nearest_10, QUERY_NEAREST, .in_mean = true},
    {"nearest10-rows", probe_nearest_10, QUERY_NEAREST, .many_at_once = true},
    {"segment", probe_segment, .kind = QUERY_SEGMENT},
    {"segment-rows", probe_segment, QUERY_SEGMENT, .many_at_once = true},
    {"sweep", probe_sweep, .kind = QUERY_SWEEP},
    {"sweep-rows", probe_sweep, QUERY_SWEEP, .many_at_once = true},
    {"slide", probe_slide, .kind = QUERY_SLIDE},
    {"slide-rows", probe_slide, QUERY_SLIDE, .many_at_once = true},
    {"pairs", NULL, .kind = QUERY_PAIRS},
};

static void add_entry(comparison *compared, const char *name, const contender *who) {
    compared->entries[compared->entry_count++] =
        (entry){.name = name, .who = who, .active = true, .way_count = 1};
}

static comparison comparison_of(const options *chosen) {
    comparison compared = {.rounds = chosen->rounds};
    add_entry(&compared, contender_aabb.name, &contender_aabb);
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        if (options_pick(chosen->peers, peers[i]->name)) {
            add_entry(&compared, peers[i]->name, peers[i]);
        }
    }
    return compared;
}

static void free_index(entry *current) {
    if (current->index) {
        current->who->destroy(current->index);
        current->index = NULL;
    }
}

static void free_indexes(comparison *compared) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        free_index(&compared->entries[i]);
    }
}

static void prepare_entry(entry *current, const scene *boxes, bool able) {
    current->active = able;
    if (!able || current->index) {
        return;
    }
    current->index = current->who->build(boxes, NULL);
    if (current->who->tune) {
        current->who->tune(current->index);
    }
}

/* In a row of many at once we use only our call for that, and a peer uses every way that it has. */
static void choose_ways(comparison *compared, query_kind kind, bool many_at_once) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        entry *current = &compared->entries[i];
        const query_way *many = current->who->many[kind];
        current->ways[0] = (query_way){"lone calls", current->who->query[kind]};
        current->way_count = many_at_once && current->who == &contender_aabb ? 0 : 1;
        for (size_t way = 0; many_at_once && way < WAYS_MAX - 1 && many[way].run; way++) {
            current->ways[current->way_count++] = many[way];
        }
    }
}

static void verify_content(comparison *compared, const char *row, const scene *boxes) {
    probe *probes = workload_probes(boxes, probe_overlap, CONTENT_PROBES);
    choose_ways(compared, QUERY_OVERLAP, false);
    comparison_verify(compared, row, probes, CONTENT_PROBES);
    free(probes);
}

/* Queries */

typedef struct query_work {
    const probe *probes;
    size_t count;
} query_work;

static double query_turn(entry *current, size_t way, void *work) {
    const query_work *queries = work;
    tally found = {0};
    double start = timing_cpu_seconds();
    current->ways[way].run(current->index, queries->probes, queries->count, &found);
    double seconds = timing_cpu_seconds() - start;
    if (found.hits != current->found.hits) {
        fatal("%s answers differently when timed", current->name);
    }
    return seconds;
}

static double compare_queries(comparison *compared, const scene *boxes, const query_row *row,
                              size_t count) {
    for (size_t i = 0; i < compared->entry_count; i++) {
        prepare_entry(&compared->entries[i], boxes,
                      compared->entries[i].who->query[row->kind] != NULL);
    }
    probe *probes = row->make ? workload_probes(boxes, row->make, count) : NULL;
    choose_ways(compared, row->kind, row->many_at_once);
    comparison_verify(compared, row->name, probes, count);
    for (size_t round = 0; round < compared->rounds; round++) {
        comparison_round(compared, round, query_turn, &(query_work){probes, count});
    }
    free(probes);
    return comparison_print_row(compared, row->name, row->make ? count : boxes->count);
}

static void run_queries(const scene *boxes, const options *chosen) {
    comparison compared = comparison_of(chosen);
    double product = 1;
    int factors = 0;
    for (size_t i = 0; i < COUNT_OF(query_rows); i++) {
        const query_row *row = &query_rows[i];
        if (!options_pick(chosen->rows, row->name)) {
            continue;
        }
        double ratio = compare_queries(&compared, boxes, row, chosen->operations);
        if (row->in_mean && ratio > 0) {
            product *= ratio;
            factors++;
        }
    }
    if (factors > 1) {
        printf("  point, overlap and nearest: %.2fx the best peer, as a geometric mean\n",
               pow(product, 1.0 / factors));
    }
    free_indexes(&compared);
}

/* Builds */

typedef struct build_work {
    const scene *boxes;
    bool index_alone;
} build_work;

static double build_turn(entry *current, size_t way, void *work) {
    (void)way;
    const build_work *build = work;
    free_index(current);
    double index_seconds = 0;
    double start = timing_cpu_seconds();
    current->index = current->who->build(build->boxes, build->index_alone ? &index_seconds : NULL);
    return build->index_alone ? index_seconds : timing_cpu_seconds() - start;
}

static void run_builds(const char *row, build_work work, const options *chosen) {
    if (!options_pick(chosen->rows, row)) {
        return;
    }
    comparison compared = comparison_of(chosen);
    for (size_t round = 0; round < compared.rounds; round++) {
        comparison_round(&compared, round, build_turn, &work);
    }
    verify_content(&compared, row, work.boxes);
    comparison_print_row(&compared, row, work.boxes->count);
    free_indexes(&compared);
}

/* Moves */

typedef struct move_work {
    box_move *moves;
    size_t count;
} move_work;

static double move_turn(entry *current, size_t way, void *work) {
    (void)way;
    const move_work *batch = work;
    double start = timing_cpu_seconds();
    current->who->move(current->index, batch->moves, batch->count);
    return timing_cpu_seconds() - start;
}

static void run_moves(const char *row, move_maker *make, const scene *boxes,
                      const options *chosen) {
    if (!options_pick(chosen->rows, row)) {
        return;
    }
    comparison compared = comparison_of(chosen);
    for (size_t i = 0; i < compared.entry_count; i++) {
        prepare_entry(&compared.entries[i], boxes, compared.entries[i].who->move != NULL);
    }
    moving_scene movers = moving_scene_begin(boxes, make);
    move_work work = {fatal_if_null(calloc(chosen->operations, sizeof(box_move))),
                      chosen->operations};
    for (size_t round = 0; round < compared.rounds; round++) {
        moving_scene_advance(&movers, work.moves, work.count);
        comparison_round(&compared, round, move_turn, &work);
    }
    verify_content(&compared, row, &movers.now);
    comparison_print_row(&compared, row, work.count);
    free(work.moves);
    moving_scene_end(&movers);
    free_indexes(&compared);
}

/* Whether moves wear our tree down: it is compared with a fresh build of the boxes where they ended
 * up. */
static void run_churn(const scene *boxes, const options *chosen) {
    if (!options_pick(chosen->rows, "churn")) {
        return;
    }
    comparison compared = {.rounds = chosen->rounds};
    add_entry(&compared, "moved", &contender_aabb);
    add_entry(&compared, "fresh", &contender_aabb);
    prepare_entry(&compared.entries[0], boxes, true);

    moving_scene movers = moving_scene_begin(boxes, move_step);
    box_move *moves = fatal_if_null(calloc(boxes->count, sizeof *moves));
    for (size_t pass = 0; pass < chosen->churn_moves; pass++) {
        moving_scene_advance(&movers, moves, boxes->count);
        contender_aabb.move(compared.entries[0].index, moves, boxes->count);
    }
    free(moves);

    printf("  after %zu moves a box:\n", chosen->churn_moves);
    comparison_print_heading(&compared);
    for (size_t i = 0; i < COUNT_OF(query_rows); i++) {
        if (!query_rows[i].many_at_once) {
            compare_queries(&compared, &movers.now, &query_rows[i], chosen->operations);
        }
    }
    free_indexes(&compared);
    moving_scene_end(&movers);
}

void rows_run(const scene *boxes, const options *chosen) {
    comparison compared = comparison_of(chosen);
    comparison_print_heading(&compared);
    run_queries(boxes, chosen);
    run_builds("build", (build_work){boxes, .index_alone = true}, chosen);
    run_builds("load", (build_work){boxes, .index_alone = false}, chosen);
    run_moves("move", move_step, boxes, chosen);
    run_moves("teleport", move_teleport, boxes, chosen);
    run_churn(boxes, chosen);
}
