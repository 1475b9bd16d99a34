#include "tests/core/brute_force.h"

#include <check.h>
#include <stdlib.h>

typedef bool box_judge(const void *question, aabb_box box, double *key);

/* Every hit of one query. */
typedef struct hit_list {
    const aabb_scope *scope;
    box_judge *judge;
    const void *question;
    aabb_text after;
    uint32_t source;
    aabb_hit *hit;
    size_t count, capacity;
} hit_list;

static hit_list hit_list_new(const aabb_scope *scope) {
    hit_list all = {.scope = scope};
    for (size_t i = 0; i < scope->version_count; i++) {
        all.capacity += aabb_version_count(scope->versions[i]);
    }
    all.hit = malloc((all.capacity + 1) * sizeof *all.hit);
    if (!all.hit) {
        abort();
    }
    return all;
}

static bool record(void *context, const aabb_hit *hit) {
    hit_list *all = context;
    if (all->count == all->capacity) {
        ck_abort_msg("more hits than boxes");
    }
    all->hit[all->count++] = *hit;
    return true;
}

static bool is_in_scope(const aabb_scope *scope, const aabb_entry *entry) {
    aabb_item item = aabb_entry_item(entry);
    for (size_t i = 0; i < scope->exclude_count; i++) {
        if (aabb_text_equals(scope->exclude[i], item.id)) {
            return false;
        }
    }
    return (!scope->masked || (item.layers & scope->mask) != 0) &&
           (!scope->filter || scope->filter(scope->filter_context, entry));
}

static bool consider(void *context, const aabb_entry *entry) {
    hit_list *all = context;
    aabb_item item = aabb_entry_item(entry);
    aabb_hit hit = {.entry = entry, .source = all->source};
    if (all->judge(all->question, item.box, &hit.key) && is_in_scope(all->scope, entry) &&
        aabb_text_compare(item.id, all->after) > 0) {
        record(all, &hit);
    }
    return true;
}

static int compare_hits(const void *first, const void *second) {
    const aabb_hit *a = first;
    const aabb_hit *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    int order = aabb_text_compare(aabb_entry_id(a->entry), aabb_entry_id(b->entry));
    return order != 0 ? order : (int)a->source - (int)b->source;
}

static hit_list find_all(const aabb_scope *scope, box_judge *judge, const void *question,
                         aabb_text after) {
    hit_list all = hit_list_new(scope);
    all.judge = judge;
    all.question = question;
    all.after = after;
    for (; all.source < scope->version_count; all.source++) {
        aabb_version_scan(scope->versions[all.source], (aabb_text){0}, consider, &all);
    }
    qsort(all.hit, all.count, sizeof *all.hit, compare_hits);
    return all;
}

static void expect_first(const hit_list *all, size_t limit, const aabb_hit *found, size_t count) {
    size_t expected = all->count < limit ? all->count : limit;
    ck_assert_uint_eq(count, expected);
    for (size_t i = 0; i < count && i < expected; i++) {
        const aabb_hit *right = &all->hit[i];
        if (found[i].entry != right->entry || found[i].source != right->source ||
            found[i].key != right->key || signbit(found[i].key) != signbit(right->key)) {
            ck_abort_msg("hit %zu, with key %a, is not the one with key %a", i, found[i].key,
                         right->key);
        }
    }
}

/* Frees `visited`. */
static void expect_visits(const hit_list *all, hit_list *visited) {
    qsort(visited->hit, visited->count, sizeof *visited->hit, compare_hits);
    expect_first(all, SIZE_MAX, visited->hit, visited->count);
    free(visited->hit);
}

/* Frees both, and returns the number of hits. */
static size_t expect_list(hit_list *all, size_t limit, aabb_hits *hits) {
    expect_first(all, limit, hits->hit, hits->count);
    size_t count = hits->count;
    aabb_hits_free(hits);
    free(all->hit);
    return count;
}

static bool judge_region(const void *question, aabb_box box, double *key) {
    const aabb_region *region = question;
    bool within = region->relation == AABB_WITHIN;
    *key = 0;
    if (region->shape == AABB_SHAPE_SPHERE) {
        return (within ? aabb_box_within_sphere : aabb_box_intersects_sphere)(box, region->sphere);
    }
    if (region->shape == AABB_SHAPE_PLANES) {
        return (within ? aabb_box_within_planes : aabb_box_intersects_planes)(box, region->planes,
                                                                              region->plane_count);
    }
    static bool (*const relations[])(aabb_box, aabb_box) = {
        [AABB_INTERSECTING] = aabb_box_intersects,
        [AABB_OVERLAPPING] = aabb_box_overlaps,
        [AABB_CONTAINING] = aabb_box_contains,
        [AABB_WITHIN] = aabb_box_within,
    };
    return relations[region->relation](box, region->box);
}

size_t brute_force_region(const aabb_scope *scope, const aabb_region *region, aabb_text after,
                          size_t limit) {
    hit_list all = find_all(scope, judge_region, region, after);
    if (after.length == 0) {
        hit_list visited = hit_list_new(scope);
        ck_assert_int_eq(aabb_visit_region(scope, region, record, &visited), AABB_OK);
        expect_visits(&all, &visited);
    }
    aabb_hits hits = {0};
    ck_assert_int_eq(aabb_query_region(scope, region, after, limit, &hits), AABB_OK);
    ck_assert_int_eq(hits.truncated, all.count > limit);
    return expect_list(&all, limit, &hits);
}

static bool judge_segment(const void *question, aabb_box box, double *key) {
    const aabb_segment *segment = question;
    aabb_crossing crossing;
    if (!aabb_box_segment(box, segment->from, segment->to, &crossing)) {
        return false;
    }
    *key = crossing.t;
    bool at_an_end = crossing.t == crossing.t_exit && (crossing.t == 0 || crossing.t == 1);
    return !(segment->skip_inside && crossing.inside) && !(segment->skip_touching && at_an_end);
}

size_t brute_force_segment(const aabb_scope *scope, const aabb_segment *segment, size_t limit) {
    hit_list all = find_all(scope, judge_segment, segment, (aabb_text){0});
    hit_list visited = hit_list_new(scope);
    ck_assert_int_eq(aabb_visit_segment(scope, segment, record, &visited), AABB_OK);
    expect_visits(&all, &visited);
    aabb_hits hits = {0};
    ck_assert_int_eq(aabb_query_segment(scope, segment, limit, &hits), AABB_OK);
    return expect_list(&all, limit, &hits);
}

static bool judge_nearest(const void *question, aabb_box box, double *key) {
    const aabb_sphere *range = question;
    *key = aabb_box_distance(box, range->center);
    return *key <= range->radius;
}

size_t brute_force_nearest(const aabb_scope *scope, aabb_vec point, double max_distance,
                           size_t limit) {
    aabb_sphere range = {point, max_distance};
    hit_list all = find_all(scope, judge_nearest, &range, (aabb_text){0});
    aabb_hits hits = {0};
    ck_assert_int_eq(aabb_query_nearest(scope, point, max_distance, limit, &hits), AABB_OK);
    return expect_list(&all, limit, &hits);
}

static bool judge_furthest(const void *question, aabb_box box, double *key) {
    *key = -aabb_box_furthest_distance(box, *(const aabb_vec *)question);
    return true;
}

size_t brute_force_furthest(const aabb_scope *scope, aabb_vec point, size_t limit) {
    hit_list all = find_all(scope, judge_furthest, &point, (aabb_text){0});
    for (size_t i = 0; i < all.count; i++) {
        all.hit[i].key = -all.hit[i].key;
    }
    aabb_hits hits = {0};
    ck_assert_int_eq(aabb_query_furthest(scope, point, limit, &hits), AABB_OK);
    return expect_list(&all, limit, &hits);
}

static bool include_entry(void *context, const aabb_entry *entry) {
    aabb_box *hull = context;
    *hull = aabb_box_include(*hull, aabb_entry_box(entry));
    return true;
}

void brute_force_bounds(const aabb_version *version) {
    aabb_box hull = aabb_box_empty();
    aabb_version_scan(version, (aabb_text){0}, include_entry, &hull);
    ck_assert(aabb_box_equals(aabb_version_bounds(version), hull));
}
