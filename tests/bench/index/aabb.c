/* Our index, through the library's public functions. Only the bare build reaches inside. */
#include "core/index/bvh.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/index/contender.h"
#include "tests/support/fatal.h"

#include <aabb/draft.h>
#include <aabb/pairs.h>
#include <aabb/rows.h>

#include <stdlib.h>

enum {
    MOVES_PER_COMMIT = 1000
};

typedef struct our_index {
    const scene *boxes;
    aabb_set *set;
    const aabb_version *version; /* pinned, but while moving */
    aabb_scope scope;
    aabb_hits hits;
    aabb_hits row_hits[AABB_ROWS_PER_CALL];
} our_index;

static double time_bare_build(const scene *boxes) {
    aabb_heap heap = {0};
    aabb_edit edit = {.heap = &heap, .stamp = 1};
    aabb_entry **entries = fatal_if_null(calloc(boxes->count, sizeof *entries));
    for (size_t i = 0; i < boxes->count; i++) {
        aabb_item item = {.id = boxes->ids[i], .box = boxes->boxes[i], .layers = 1};
        entries[i] = fatal_if_null(aabb_entry_new(&edit, &item));
    }
    aabb_bvh tree = {0};
    aabb_bvh_writer writer = {0};
    aabb_bvh_editor editor = {
        .tree = &tree, .writer = &writer, .edit = &edit, .max_rebuild_boxes = SIZE_MAX};

    double start = timing_cpu_seconds();
    fatal_unless_ok(aabb_bvh_build(&editor, entries, boxes->count), "building");
    double seconds = timing_cpu_seconds() - start;

    aabb_bvh_clear(&editor);
    aabb_bvh_writer_free(&writer);
    for (size_t i = 0; i < boxes->count; i++) {
        aabb_edit_retire(&edit, &entries[i]->block);
    }
    free(entries);
    return seconds;
}

static void *build(const scene *boxes, double *index_seconds) {
    if (index_seconds) {
        *index_seconds = time_bare_build(boxes);
    }
    our_index *ours = fatal_if_null(calloc(1, sizeof *ours));
    ours->boxes = boxes;
    ours->set = scene_to_set(boxes);
    ours->version = aabb_set_pin(ours->set);
    ours->scope = (aabb_scope){.versions = &ours->version, .version_count = 1};
    return ours;
}

static void destroy(void *index) {
    our_index *ours = index;
    aabb_hits_free(&ours->hits);
    for (size_t row = 0; row < AABB_ROWS_PER_CALL; row++) {
        aabb_hits_free(&ours->row_hits[row]);
    }
    aabb_version_unpin(ours->version);
    aabb_set_free(ours->set);
    free(ours);
}

static void move_some(aabb_draft *draft, const scene *boxes, const box_move *moves, size_t count) {
    aabb_move rows[AABB_ROWS_PER_CALL];
    for (size_t i = 0; i < count; i++) {
        rows[i] = (aabb_move){.id = boxes->ids[moves[i].index], .box = moves[i].to};
    }
    size_t made;
    fatal_unless_ok(aabb_draft_move_rows(draft, rows, count, &made), "moving");
}

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static void move(void *index, const box_move *moves, size_t count) {
    our_index *ours = index;
    aabb_version_unpin(ours->version);
    for (size_t first = 0; first < count; first += MOVES_PER_COMMIT) {
        aabb_draft *draft = fatal_if_null(aabb_draft_begin(ours->set));
        size_t end = at_most(count, first + MOVES_PER_COMMIT);
        for (size_t i = first; i < end; i += AABB_ROWS_PER_CALL) {
            move_some(draft, ours->boxes, &moves[i], at_most(end - i, AABB_ROWS_PER_CALL));
        }
        aabb_draft_commit(draft);
    }
    ours->version = aabb_set_pin(ours->set);
}

typedef struct visit {
    tally *found;
    size_t probe_number;
} visit;

static bool tally_hit(void *context, const aabb_hit *hit) {
    const visit *current = context;
    aabb_text id = aabb_id_of(hit->entry);
    tally_id(current->found, current->probe_number, &id);
    return true;
}

static void point(void *index, const probe *probes, size_t count, tally *found) {
    const our_index *ours = index;
    aabb_region region = {.relation = AABB_CONTAINING, .shape = AABB_SHAPE_BOX};
    for (size_t i = 0; i < count; i++) {
        region.box.min = probes[i].point;
        region.box.max = probes[i].point;
        fatal_unless_ok(aabb_visit_region(&ours->scope, &region, tally_hit, &(visit){found, i}),
                        "a point query");
    }
}

static void overlap(void *index, const probe *probes, size_t count, tally *found) {
    const our_index *ours = index;
    aabb_region region = {.relation = AABB_INTERSECTING, .shape = AABB_SHAPE_BOX};
    for (size_t i = 0; i < count; i++) {
        region.box = probes[i].box;
        fatal_unless_ok(aabb_visit_region(&ours->scope, &region, tally_hit, &(visit){found, i}),
                        "an overlap query");
    }
}

static void nearest(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    for (size_t i = 0; i < count; i++) {
        fatal_unless_ok(aabb_query_nearest(&ours->scope, probes[i].point, INFINITY, probes[i].limit,
                                           &ours->hits),
                        "a nearest query");
        for (size_t rank = 0; rank < ours->hits.count; rank++) {
            tally_distance(found, i, ours->hits.hit[rank].key);
        }
    }
}

static void segment(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    for (size_t i = 0; i < count; i++) {
        aabb_segment path = {.from = probes[i].point, .to = probes[i].to};
        fatal_unless_ok(aabb_query_segment(&ours->scope, &path, 1, &ours->hits), "a segment query");
        if (ours->hits.count > 0) {
            tally_hit(&(visit){found, i}, &ours->hits.hit[0]);
        }
    }
}

static void sweep(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    for (size_t i = 0; i < count; i++) {
        fatal_unless_ok(aabb_query_sweep(&ours->scope, &probes[i].mover, 1, &ours->hits),
                        "a sweep");
        if (ours->hits.count > 0) {
            tally_hit(&(visit){found, i}, &ours->hits.hit[0]);
        }
    }
}

static void tally_stops(const aabb_slide *end, visit current) {
    for (size_t stop = 0; stop < end->stop_count; stop++) {
        tally_hit(&current, &(aabb_hit){.entry = end->stop[stop].entry});
    }
}

static void slide(void *index, const probe *probes, size_t count, tally *found) {
    const our_index *ours = index;
    for (size_t i = 0; i < count; i++) {
        aabb_slide end;
        aabb_vec step = {{0, probes[i].step, 0}};
        fatal_unless_ok(aabb_query_slide(&ours->scope, &probes[i].mover, step, &end), "a slide");
        tally_stops(&end, (visit){found, i});
    }
}

/* Rows */

static aabb_rows rows_of(const our_index *ours, size_t remaining) {
    return (aabb_rows){at_most(remaining, AABB_ROWS_PER_CALL), .scope = &ours->scope};
}

/* The context is the visit of the call's first row. */
static bool tally_row_hit(void *context, size_t row, const aabb_hit *hit) {
    const visit *first = context;
    return tally_hit(&(visit){first->found, first->probe_number + row}, hit);
}

static void tally_first_hits(const our_index *ours, const aabb_rows *rows, visit first) {
    for (size_t row = 0; row < rows->count; row++) {
        if (ours->row_hits[row].count > 0) {
            tally_row_hit(&first, row, ours->row_hits[row].hit);
        }
    }
}

static void region_rows(const our_index *ours, aabb_relation relation, const probe *probes,
                        size_t count, tally *found) {
    aabb_region regions[AABB_ROWS_PER_CALL] = {0};
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        aabb_rows rows = rows_of(ours, count - first);
        for (size_t row = 0; row < rows.count; row++) {
            const probe *asked = &probes[first + row];
            regions[row].relation = relation;
            regions[row].box.min = *(relation == AABB_CONTAINING ? &asked->point : &asked->box.min);
            regions[row].box.max = *(relation == AABB_CONTAINING ? &asked->point : &asked->box.max);
        }
        fatal_unless_ok(
            aabb_visit_region_rows(&rows, regions, tally_row_hit, &(visit){found, first}),
            "rows of regions");
    }
}

static void point_rows(void *index, const probe *probes, size_t count, tally *found) {
    region_rows(index, AABB_CONTAINING, probes, count, found);
}

static void overlap_rows(void *index, const probe *probes, size_t count, tally *found) {
    region_rows(index, AABB_INTERSECTING, probes, count, found);
}

static void nearest_rows(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    aabb_sphere reaches[AABB_ROWS_PER_CALL];
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        aabb_rows rows = rows_of(ours, count - first);
        for (size_t row = 0; row < rows.count; row++) {
            reaches[row] = (aabb_sphere){probes[first + row].point, INFINITY};
        }
        fatal_unless_ok(aabb_query_nearest_rows(&rows, reaches, probes->limit, ours->row_hits),
                        "rows of nearest queries");
        for (size_t row = 0; row < rows.count; row++) {
            for (size_t rank = 0; rank < ours->row_hits[row].count; rank++) {
                tally_distance(found, first + row, ours->row_hits[row].hit[rank].key);
            }
        }
    }
}

static void segment_rows(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    aabb_segment paths[AABB_ROWS_PER_CALL] = {0};
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        aabb_rows rows = rows_of(ours, count - first);
        for (size_t row = 0; row < rows.count; row++) {
            paths[row].from = probes[first + row].point;
            paths[row].to = probes[first + row].to;
        }
        fatal_unless_ok(aabb_query_segment_rows(&rows, paths, 1, ours->row_hits),
                        "rows of segments");
        tally_first_hits(ours, &rows, (visit){found, first});
    }
}

static void copy_movers(aabb_mover *movers, const probe *probes, size_t count) {
    for (size_t row = 0; row < count; row++) {
        movers[row] = probes[row].mover;
    }
}

static void sweep_rows(void *index, const probe *probes, size_t count, tally *found) {
    our_index *ours = index;
    aabb_mover movers[AABB_ROWS_PER_CALL];
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        aabb_rows rows = rows_of(ours, count - first);
        copy_movers(movers, &probes[first], rows.count);
        fatal_unless_ok(aabb_query_sweep_rows(&rows, movers, 1, ours->row_hits), "rows of sweeps");
        tally_first_hits(ours, &rows, (visit){found, first});
    }
}

static void slide_rows(void *index, const probe *probes, size_t count, tally *found) {
    aabb_mover movers[AABB_ROWS_PER_CALL];
    aabb_slide ends[AABB_ROWS_PER_CALL];
    aabb_vec step = {{0, probes->step, 0}};
    for (size_t first = 0; first < count; first += AABB_ROWS_PER_CALL) {
        aabb_rows rows = rows_of(index, count - first);
        copy_movers(movers, &probes[first], rows.count);
        fatal_unless_ok(
            aabb_query_slide_rows(&rows, movers, &(aabb_slide_options){.step = step}, ends),
            "rows of slides");
        for (size_t row = 0; row < rows.count; row++) {
            tally_stops(&ends[row], (visit){found, first + row});
        }
    }
}

/* Pairs */

static bool tally_our_pair(void *found, const aabb_pair *pair) {
    aabb_text a = aabb_id_of(pair->a);
    aabb_text b = aabb_id_of(pair->b);
    tally_pair(found, &a, &b);
    return true;
}

static void pairs(void *index, const probe *probes, size_t count, tally *found) {
    (void)probes;
    (void)count;
    const our_index *ours = index;
    fatal_unless_ok(
        aabb_visit_pairs(ours->version, &(aabb_pairing){0}, NULL, tally_our_pair, found),
        "pairing");
}

const contender contender_aabb = {
    "aabb",
    build,
    destroy,
    NULL,
    move,
    {point, overlap, nearest, segment, sweep, slide, pairs},
    .many =
        {
            [QUERY_POINT] = {{"rows", point_rows}},
            [QUERY_OVERLAP] = {{"rows", overlap_rows}},
            [QUERY_NEAREST] = {{"rows", nearest_rows}},
            [QUERY_SEGMENT] = {{"rows", segment_rows}},
            [QUERY_SWEEP] = {{"rows", sweep_rows}},
            [QUERY_SLIDE] = {{"rows", slide_rows}},
        },
};
