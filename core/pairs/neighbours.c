#include "core/pairs/neighbours.h"

#include "core/query/region_walk.h"

typedef struct neighbour_probe {
    probe_box box;
    pairing_reach reach;
} neighbour_probe;

ALWAYS_INLINE ints may_be_near(const void *probe, const aabb_bvh_node *node, int part) {
    const neighbour_probe *self = probe;
    return reach_may_span(&self->reach, &self->box, node, part);
}

/* No aabb_region has this shape, so the walk hands every candidate to visit_if_near. */
ALWAYS_INLINE ints pass_all(const void *probe, const aabb_bvh_node *node, int part) {
    (void)probe, (void)node, (void)part;
    return ints_all(-1);
}

typedef struct neighbour_visit {
    const aabb_neighbourhood *around;
    aabb_entry_visitor *visit;
    void *context;
} neighbour_visit;

static bool visit_if_near(void *context, const aabb_hit *hit) {
    const neighbour_visit *self = context;
    return !pairing_is_near(self->around->pairing, self->around->box, &hit->entry->box) ||
           self->visit(self->context, hit->entry);
}

aabb_status aabb_visit_neighbours(const aabb_neighbourhood *around, aabb_entry_visitor *visit,
                                  void *context) {
    static const region_tests tests = {may_be_near, pass_all};
    aabb_scope scope = {.versions = &around->version,
                        .version_count = 1,
                        .masked = around->filter.masked,
                        .mask = around->filter.mask,
                        .work = around->work};
    neighbour_probe probe = {probe_box_around(&around->box->min, &around->box->max),
                             pairing_reach_of(around->pairing)};
    neighbour_visit relay = {around, visit, context};
    return region_walk(
        &tests, &probe,
        &(region_search){
            .scope = &scope, .visit = visit_if_near, .context = &relay, .steps_per_node = 1});
}

typedef struct partner_visit {
    const aabb_pairing *pairing;
    const aabb_entry *entry;
    aabb_pair_visitor *visit;
    void *context;
} partner_visit;

static bool report_partner(void *context, const aabb_entry *partner) {
    const partner_visit *self = context;
    return aabb_pairing_report(self->pairing, self->entry, partner, self->visit, self->context);
}

static bool report_b(void *context, const aabb_entry *b) {
    const partner_visit *self = context;
    return self->visit(self->context, &(aabb_pair){self->entry, b});
}

aabb_status aabb_visit_pairs_of(const aabb_version *version, const aabb_pairing *pairing,
                                const aabb_entry *entry, aabb_work *work, aabb_pair_visitor *visit,
                                void *context) {
    if (!pairing_is_valid(pairing)) {
        return AABB_INVALID;
    }
    partner_visit partners = {pairing, entry, visit, context};
    if (!pairing->other) {
        aabb_neighbourhood around = {version, pairing, &entry->box,
                                     pairing_partner_filter(pairing, entry->layers), work};
        return aabb_visit_neighbours(&around, report_partner, &partners);
    }
    aabb_neighbourhood across = {pairing->other, pairing, &entry->box, pairing_b_filter(pairing),
                                 work};
    return filter_passes(pairing_a_filter(pairing), entry->layers)
               ? aabb_visit_neighbours(&across, report_b, &partners)
               : AABB_OK;
}
