#include "tests/bench/index/rows.h"

#include "tests/bench/common/timing.h"
#include "tests/bench/index/race.h"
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
} query_row;

static const query_row query_rows[] = {
    {"point", probe_point, QUERY_POINT, true},
    {"overlap", probe_overlap, QUERY_OVERLAP, true},
    {"nearest1", probe_nearest_1, QUERY_NEAREST, true},
    {"nearest10", probe_nearest_10, QUERY_NEAREST, true},
    {"segment", probe_segment, QUERY_SEGMENT, false},
    {"sweep", probe_sweep, QUERY_SWEEP, false},
    {"slide", probe_slide, QUERY_SLIDE, false},
    {"pairs", NULL, QUERY_PAIRS, false},
};

static void add_lane(race *field, const char *name, const contender *who) {
    field->lanes[field->lane_count++] = (lane){.name = name, .who = who, .running = true};
}

static race field_of(const options *chosen) {
    race field = {.rounds = chosen->rounds};
    add_lane(&field, contender_aabb.name, &contender_aabb);
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        if (options_pick(chosen->peers, peers[i]->name)) {
            add_lane(&field, peers[i]->name, peers[i]);
        }
    }
    return field;
}

static void empty_lane(lane *runner) {
    if (runner->index) {
        runner->who->destroy(runner->index);
        runner->index = NULL;
    }
}

static void empty_field(race *field) {
    for (size_t i = 0; i < field->lane_count; i++) {
        empty_lane(&field->lanes[i]);
    }
}

static void enter_lane(lane *runner, const scene *boxes, bool able) {
    runner->running = able;
    if (!able || runner->index) {
        return;
    }
    runner->index = runner->who->build(boxes, NULL);
    if (runner->who->tune) {
        runner->who->tune(runner->index);
    }
}

static void verify_content(race *field, const char *row, const scene *boxes) {
    probe *probes = workload_probes(boxes, probe_overlap, CONTENT_PROBES);
    race_verify(field, row, QUERY_OVERLAP, probes, CONTENT_PROBES);
    free(probes);
}

/* Queries */

typedef struct query_work {
    query_kind kind;
    const probe *probes;
    size_t count;
} query_work;

static double query_turn(lane *runner, void *work) {
    const query_work *queries = work;
    tally found = {0};
    double start = timing_cpu_seconds();
    runner->who->query[queries->kind](runner->index, queries->probes, queries->count, &found);
    double seconds = timing_cpu_seconds() - start;
    if (found.hits != runner->found.hits) {
        fatal("%s answers differently when timed", runner->name);
    }
    return seconds;
}

static double race_queries(race *field, const scene *boxes, const query_row *row, size_t count) {
    for (size_t i = 0; i < field->lane_count; i++) {
        enter_lane(&field->lanes[i], boxes, field->lanes[i].who->query[row->kind] != NULL);
    }
    probe *probes = row->make ? workload_probes(boxes, row->make, count) : NULL;
    race_verify(field, row->name, row->kind, probes, count);
    for (size_t round = 0; round < field->rounds; round++) {
        race_round(field, round, query_turn, &(query_work){row->kind, probes, count});
    }
    free(probes);
    return race_print_row(field, row->name, row->make ? count : boxes->count);
}

static void run_queries(const scene *boxes, const options *chosen) {
    race field = field_of(chosen);
    double product = 1;
    int factors = 0;
    for (size_t i = 0; i < COUNT_OF(query_rows); i++) {
        const query_row *row = &query_rows[i];
        if (!options_pick(chosen->rows, row->name)) {
            continue;
        }
        double ratio = race_queries(&field, boxes, row, chosen->operations);
        if (row->in_mean && ratio > 0) {
            product *= ratio;
            factors++;
        }
    }
    if (factors > 1) {
        printf("  point, overlap and nearest: %.2fx the best peer, as a geometric mean\n",
               pow(product, 1.0 / factors));
    }
    empty_field(&field);
}

/* Builds */

typedef struct build_work {
    const scene *boxes;
    bool index_alone;
} build_work;

static double build_turn(lane *runner, void *work) {
    const build_work *build = work;
    empty_lane(runner);
    double index_seconds = 0;
    double start = timing_cpu_seconds();
    runner->index = runner->who->build(build->boxes, build->index_alone ? &index_seconds : NULL);
    return build->index_alone ? index_seconds : timing_cpu_seconds() - start;
}

static void run_builds(const char *row, build_work work, const options *chosen) {
    if (!options_pick(chosen->rows, row)) {
        return;
    }
    race field = field_of(chosen);
    for (size_t round = 0; round < field.rounds; round++) {
        race_round(&field, round, build_turn, &work);
    }
    verify_content(&field, row, work.boxes);
    race_print_row(&field, row, work.boxes->count);
    empty_field(&field);
}

/* Moves */

typedef struct move_work {
    box_move *moves;
    size_t count;
} move_work;

static double move_turn(lane *runner, void *work) {
    const move_work *batch = work;
    double start = timing_cpu_seconds();
    runner->who->move(runner->index, batch->moves, batch->count);
    return timing_cpu_seconds() - start;
}

static void run_moves(const char *row, move_maker *make, const scene *boxes,
                      const options *chosen) {
    if (!options_pick(chosen->rows, row)) {
        return;
    }
    race field = field_of(chosen);
    for (size_t i = 0; i < field.lane_count; i++) {
        enter_lane(&field.lanes[i], boxes, field.lanes[i].who->move != NULL);
    }
    crowd movers = crowd_start(boxes, make);
    move_work work = {fatal_if_null(calloc(chosen->operations, sizeof(box_move))),
                      chosen->operations};
    for (size_t round = 0; round < field.rounds; round++) {
        crowd_advance(&movers, work.moves, work.count);
        race_round(&field, round, move_turn, &work);
    }
    verify_content(&field, row, &movers.now);
    race_print_row(&field, row, work.count);
    free(work.moves);
    crowd_end(&movers);
    empty_field(&field);
}

/* Whether moves wear our tree down: it races a fresh build of the boxes where they ended up. */
static void run_churn(const scene *boxes, const options *chosen) {
    if (!options_pick(chosen->rows, "churn")) {
        return;
    }
    race field = {.rounds = chosen->rounds};
    add_lane(&field, "moved", &contender_aabb);
    add_lane(&field, "fresh", &contender_aabb);
    enter_lane(&field.lanes[0], boxes, true);

    crowd movers = crowd_start(boxes, move_step);
    box_move *moves = fatal_if_null(calloc(boxes->count, sizeof *moves));
    for (size_t pass = 0; pass < chosen->churn_moves; pass++) {
        crowd_advance(&movers, moves, boxes->count);
        contender_aabb.move(field.lanes[0].index, moves, boxes->count);
    }
    free(moves);

    printf("  after %zu moves a box:\n", chosen->churn_moves);
    race_print_heading(&field);
    for (size_t i = 0; i < COUNT_OF(query_rows); i++) {
        race_queries(&field, &movers.now, &query_rows[i], chosen->operations);
    }
    empty_field(&field);
    crowd_end(&movers);
}

void rows_run(const scene *boxes, const options *chosen) {
    race field = field_of(chosen);
    race_print_heading(&field);
    run_queries(boxes, chosen);
    run_builds("build", (build_work){boxes, .index_alone = true}, chosen);
    run_builds("load", (build_work){boxes, .index_alone = false}, chosen);
    run_moves("move", move_step, boxes, chosen);
    run_moves("teleport", move_teleport, boxes, chosen);
    run_churn(boxes, chosen);
}
