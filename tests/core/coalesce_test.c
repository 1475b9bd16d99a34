#include "core/memory/memory.h"
#include "core/set/version_internal.h"
#include "tests/core/scene.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <aabb/coalesce.h>

#define ROWS(table) ((int)(sizeof(table) / sizeof *(table)))
#define BOX(x0, x1, y0, y1, z0, z1)                                                                \
    {                                                                                              \
        .min = {{x0, y0, z0}}, .max = { {x1, y1, z1} }                                             \
    }

enum {
    SIDE = 6,             /* random boxes have whole coordinates from -SIDE/2 to SIDE/2 */
    CELLS = 2 * SIDE + 1, /* along an axis: each coordinate, and the open range between each two */
    KINDS = 4,
    MAX_ITEMS = 400,
    SEEDS = 60,
};

static const aabb_coalescing EVERYTHING = {0};

static const struct {
    uint32_t layers;
    const char *data;
} kinds[KINDS] = {{1, ""}, {3, ""}, {1, "granite, polished"}, {1, "granite, polisheD"}};

static void expect_no_leak(void) {
    ck_assert_uint_eq(aabb_memory_used(), 0);
}

/* A version's items in the order of their ids, borrowed from it. */
typedef struct content {
    aabb_item item[MAX_ITEMS];
    size_t count;
} content;

static bool add_item(void *context, const aabb_entry *entry) {
    content *items = context;
    items->item[items->count++] = aabb_entry_item(entry);
    return true;
}

static content content_of(const aabb_version *version) {
    content items = {0};
    ck_assert_uint_le(aabb_version_count(version), MAX_ITEMS);
    aabb_version_scan(version, aabb_text_of(""), add_item, &items);
    return items;
}

static int kind_of(const aabb_item *item) {
    int kind = 0;
    while (kind < KINDS && (kinds[kind].layers != item->layers ||
                            !aabb_text_equals(aabb_text_of(kinds[kind].data), item->data))) {
        kind++;
    }
    return kind;
}

/* Voxels for an even seed, and else also bars, slabs, flat boxes and points. */
static aabb_box random_box(rng *random, uint64_t seed) {
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        int size = seed % 2 == 0 ? 1 : (int)rng_below(random, 4);
        int min = (int)rng_below(random, (uint32_t)(SIDE + 1 - size)) - SIDE / 2;
        box.min.axis[axis] = min == 0 && rng_below(random, 2) ? -0.0 : min;
        box.max.axis[axis] = min + size;
    }
    return box;
}

static aabb_set *random_set(uint64_t seed) {
    rng random = {seed};
    aabb_set *set = aabb_set_new(0);
    aabb_draft *draft = aabb_draft_begin(set);
    for (uint32_t left = seed % 5 == 0 ? 20 : MAX_ITEMS; left > 0; left--) {
        numbered_id id;
        uint32_t kind = seed % 3 == 0 ? 0 : rng_below(&random, KINDS);
        const aabb_item item = {.id = numbered_id_of(&id, rng_below(&random, 1000)),
                                .box = random_box(&random, seed),
                                .layers = kinds[kind].layers,
                                .data = aabb_text_of(kinds[kind].data),
                                .expires_at_ms = rng_below(&random, 30) == 0 ? 99 : 0};
        ck_assert_int_eq(aabb_draft_put(draft, &item), AABB_OK);
    }
    aabb_draft_commit(draft);
    return set;
}

static void coalesce(aabb_set *set, const aabb_coalescing *asked, aabb_work *work) {
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_coalesce(draft, asked, work), AABB_OK);
    aabb_draft_commit(draft);
    ck_assert(aabb_set_is_sound(set));
}

/* Which kinds cover each cell, as bits. */
typedef struct cell_grid {
    uint8_t cell[CELLS][CELLS][CELLS];
} cell_grid;

static int cell_at(double coordinate) {
    return (int)(2 * coordinate) + SIDE;
}

static cell_grid cell_grid_of(const content *items) {
    cell_grid drawn = {0};
    for (const aabb_item *item = items->item; item < items->item + items->count; item++) {
        const aabb_box box = item->box;
        const uint8_t bit = (uint8_t)(1 << (kind_of(item) + (item->expires_at_ms ? KINDS : 0)));
        for (int x = cell_at(box.min.x); x <= cell_at(box.max.x); x++) {
            for (int y = cell_at(box.min.y); y <= cell_at(box.max.y); y++) {
                for (int z = cell_at(box.min.z); z <= cell_at(box.max.z); z++) {
                    drawn.cell[x][y][z] |= bit;
                }
            }
        }
    }
    return drawn;
}

static bool holds(aabb_box outer, aabb_box inner) {
    return aabb_box_equals(aabb_box_include(outer, inner), outer);
}

static bool has_multiple_inside(aabb_vec grid, aabb_box box) {
    bool has = false;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = -CELLS; k <= CELLS && grid.axis[axis] > 0; k++) {
            const double multiple = k * grid.axis[axis];
            has |= box.min.axis[axis] < multiple && multiple < box.max.axis[axis];
        }
    }
    return has;
}

/* No grid for the first half of the seeds. */
static aabb_vec random_grid(uint64_t seed) {
    static const double sizes[] = {0, 1, 1.5, 2, 2, 3, 3, 100};
    rng random = {seed};
    aabb_vec grid;
    for (int axis = 0; axis < 3; axis++) {
        grid.axis[axis] = seed < SEEDS / 2 ? 0 : sizes[rng_below(&random, ROWS(sizes))];
    }
    return grid;
}

static bool could_join(const aabb_item *a, const aabb_item *b, aabb_vec grid) {
    int equal_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        equal_axes += a->box.min.axis[axis] == b->box.min.axis[axis] &&
                      a->box.max.axis[axis] == b->box.max.axis[axis];
    }
    return kind_of(a) == kind_of(b) && !a->expires_at_ms && !b->expires_at_ms &&
           (holds(a->box, b->box) || (equal_axes >= 2 && aabb_box_intersects(a->box, b->box))) &&
           !has_multiple_inside(grid, aabb_box_include(a->box, b->box));
}

static void expect_nothing_left_to_join(const content *items, aabb_vec grid) {
    size_t pairs = 0;
    for (size_t a = 0; a < items->count; a++) {
        for (size_t b = 0; b < items->count; b++) {
            pairs += a != b && could_join(&items->item[a], &items->item[b], grid);
        }
    }
    ck_assert_uint_eq(pairs, 0);
}

static bool stop_at_any(void *context, const aabb_entry *before, const aabb_entry *after) {
    (void)context, (void)before, (void)after;
    return false;
}

static bool is_untouched(const aabb_version *before, const aabb_version *after) {
    return aabb_version_diff(before, after, stop_at_any, NULL);
}

START_TEST(it_covers_the_same_cells_and_leaves_nothing_to_join) {
    aabb_set *set = random_set((uint64_t)_i);
    const aabb_version *before = aabb_set_pin(set);
    const aabb_coalescing asked = {.grid = random_grid((uint64_t)_i)};
    coalesce(set, &asked, NULL);
    const aabb_version *after = aabb_set_pin(set);
    const content old_items = content_of(before);
    const content new_items = content_of(after);
    const cell_grid old_cells = cell_grid_of(&old_items);
    const cell_grid new_cells = cell_grid_of(&new_items);
    ck_assert_mem_eq(&old_cells, &new_cells, sizeof old_cells);
    expect_nothing_left_to_join(&new_items, asked.grid);

    coalesce(set, &asked, NULL);
    const aabb_version *again = aabb_set_pin(set);
    ck_assert(is_untouched(after, again));
    aabb_version_unpin(again);
    aabb_version_unpin(after);
    aabb_version_unpin(before);
    aabb_set_free(set);
}
END_TEST

START_TEST(how_the_set_was_built_does_not_matter) {
    aabb_set *put = random_set((uint64_t)_i);
    const aabb_version *start = aabb_set_pin(put);
    aabb_set *loaded = freshly_loaded(start);
    aabb_version_unpin(start);
    const aabb_coalescing asked = {.grid = random_grid((uint64_t)_i * SEEDS / 6)};
    coalesce(put, &asked, NULL);
    coalesce(loaded, &asked, NULL);
    const aabb_version *versions[] = {aabb_set_pin(put), aabb_set_pin(loaded)};
    const content a = content_of(versions[0]);
    const content b = content_of(versions[1]);
    ck_assert_uint_eq(a.count, b.count);
    for (size_t i = 0; i < a.count; i++) {
        ck_assert(aabb_text_equals(a.item[i].id, b.item[i].id));
        ck_assert_mem_eq(&a.item[i].box, &b.item[i].box, sizeof(aabb_box));
    }
    aabb_version_unpin(versions[0]);
    aabb_version_unpin(versions[1]);
    aabb_set_free(put);
    aabb_set_free(loaded);
}
END_TEST

/* Its entries are those of a pinned version. */
typedef struct part_list {
    const aabb_entry *survivor[MAX_ITEMS], *part[MAX_ITEMS];
    size_t count;
} part_list;

static bool note_part(void *context, const aabb_entry *survivor, const aabb_entry *part) {
    part_list *parts = context;
    parts->survivor[parts->count] = survivor;
    parts->part[parts->count++] = part;
    return true;
}

static bool comes_before(const aabb_entry *a, const aabb_entry *b) {
    return aabb_text_compare(aabb_entry_id(a), aabb_entry_id(b)) < 0;
}

static void expect_made_of(const aabb_version *after, const aabb_entry *const *parts, size_t count,
                           aabb_vec grid) {
    ck_assert_uint_ge(count, 2);
    aabb_box hull = aabb_entry_box(parts[0]);
    for (size_t i = 1; i < count; i++) {
        ck_assert(comes_before(parts[i - 1], parts[i]));
        ck_assert_ptr_null(aabb_version_find(after, aabb_entry_id(parts[i])));
        hull = aabb_box_include(hull, aabb_entry_box(parts[i]));
    }
    const aabb_entry *whole = aabb_version_find(after, aabb_entry_id(parts[0]));
    ck_assert(whole && aabb_box_equals(aabb_entry_box(whole), hull));
    ck_assert(!has_multiple_inside(grid, hull));
    ck_assert((whole == parts[0]) == aabb_box_equals(aabb_entry_box(parts[0]), hull));
}

static void expect_parts(const aabb_version *before, const aabb_version *after,
                         const part_list *parts, aabb_vec grid) {
    size_t gone = 0;
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        while (end < parts->count && parts->survivor[end] == parts->survivor[first]) {
            end++;
        }
        ck_assert_ptr_eq(parts->part[first], parts->survivor[first]);
        ck_assert(first == 0 || comes_before(parts->survivor[first - 1], parts->survivor[first]));
        expect_made_of(after, parts->part + first, end - first, grid);
        gone += end - first - 1;
    }
    ck_assert_uint_eq(aabb_version_count(before) - gone, aabb_version_count(after));
}

START_TEST(only_the_chosen_join_and_each_box_is_its_parts_under_their_least_id) {
    aabb_set *set = random_set((uint64_t)_i);
    const aabb_version *before = aabb_set_pin(set);
    const content items = content_of(before);
    aabb_text ids[MAX_ITEMS];
    part_list parts = {0};
    aabb_coalescing asked = {.masked = _i % 7 == 1,
                             .mask = 2,
                             .listed = _i % 7 > 3,
                             .ids = ids,
                             .visit = note_part,
                             .context = &parts,
                             .grid = random_grid((uint64_t)_i)};
    for (size_t i = 0; i < items.count; i += 2) {
        ids[asked.id_count++] = items.item[i].id;
    }
    coalesce(set, &asked, NULL);
    const aabb_version *after = aabb_set_pin(set);
    expect_parts(before, after, &parts, asked.grid);

    content chosen = {0};
    for (size_t i = 0; i < items.count; i++) {
        const aabb_item *item = &items.item[i];
        const aabb_entry *now = aabb_version_find(after, item->id);
        if (item->expires_at_ms || (asked.masked && !(item->layers & 2)) ||
            (asked.listed && i % 2)) {
            ck_assert_ptr_eq(now, aabb_version_find(before, item->id));
        } else if (now) {
            add_item(&chosen, now);
        }
    }
    expect_nothing_left_to_join(&chosen, asked.grid);
    aabb_version_unpin(after);
    aabb_version_unpin(before);
    aabb_set_free(set);
}
END_TEST

typedef aabb_box box_maker(uint32_t number);

static aabb_set *set_of(box_maker *make, const aabb_box *boxes, uint32_t count) {
    aabb_load *load = aabb_load_new();
    bool added = true;
    for (uint32_t number = 0; number < count; number++) {
        const char id[] = {(char)(number >> 16), (char)(number >> 8), (char)number};
        const aabb_item item = {.id = {id, sizeof id}, .box = make ? make(number) : boxes[number]};
        added &= aabb_load_add(load, &item, 0) == AABB_OK;
    }
    aabb_set *set = aabb_set_new(0);
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert(added && aabb_draft_replace(draft, load) == AABB_OK);
    aabb_draft_commit(draft);
    aabb_load_free(load);
    return set;
}

static const struct {
    uint32_t count, count_after;
    aabb_box boxes[4], after[2];
} cases[] = {
    /* Their hull would fill the corners. */
    {2,
     2,
     {BOX(0, 4, 0, 1, 0, 1), BOX(1, 3, 1, 2, 0, 1)},
     {BOX(0, 4, 0, 1, 0, 1), BOX(1, 3, 1, 2, 0, 1)}},
    /* The least gap is a gap. */
    {2,
     2,
     {BOX(0, 0.3, 0, 1, 0, 1), BOX(0.1 + 0.2, 1, 0, 1, 0, 1)},
     {BOX(0, 0.3, 0, 1, 0, 1), BOX(0.1 + 0.2, 1, 0, 1, 0, 1)}},
    {2, 1, {BOX(-1, -0.0, -0.0, 1, 0, 1), BOX(0, 1, 0, 1, -0.0, 1)}, {BOX(-1, 1, 0, 1, 0, 1)}},
    /* A box that does not grow keeps its bits. */
    {2, 1, {BOX(-0.0, 4, 0, 4, 0, 4), BOX(0, 0, 4, 4, 1, 1)}, {BOX(-0.0, 4, 0, 4, 0, 4)}},
    {2, 1, {BOX(1, 2, 1, 2, 1, 2), BOX(0, 4, 0, 4, 0, 4)}, {BOX(0, 4, 0, 4, 0, 4)}},
    {2, 1, {BOX(0, 2, 5, 5, 0, 1), BOX(1, 3, 5, 5, 0, 1)}, {BOX(0, 3, 5, 5, 0, 1)}},
    {3,
     2,
     {BOX(0, 0, 0, 0, 0, 0), BOX(1, 1, 0, 0, 0, 0), BOX(0, 0, 0, 0, 0, 0)},
     {BOX(0, 0, 0, 0, 0, 0), BOX(1, 1, 0, 0, 0, 0)}},
    /* Inside neither, but inside what they become. */
    {3,
     1,
     {BOX(0, 2, 0, 4, 0, 4), BOX(2, 4, 0, 4, 0, 4), BOX(1, 3, 1, 2, 1, 2)},
     {BOX(0, 4, 0, 4, 0, 4)}},
    /* Joining along x first would leave three. */
    {4,
     2,
     {BOX(0, 1, 0, 1, 0, 1), BOX(0, 1, 1, 2, 0, 1), BOX(0, 1, 2, 3, 0, 1), BOX(1, 2, 1, 2, 0, 1)},
     {BOX(0, 1, 0, 3, 0, 1), BOX(1, 2, 1, 2, 0, 1)}},
    {.count = 0},
};

START_TEST(small_cases_come_out_bit_for_bit) {
    aabb_set *set = set_of(NULL, cases[_i].boxes, cases[_i].count);
    coalesce(set, &EVERYTHING, NULL);
    const aabb_version *after = aabb_set_pin(set);
    const content items = content_of(after);
    ck_assert_uint_eq(items.count, cases[_i].count_after);
    for (size_t i = 0; i < items.count; i++) {
        ck_assert_mem_eq(&items.item[i].box, &cases[_i].after[i], sizeof(aabb_box));
    }
    aabb_version_unpin(after);
    aabb_set_free(set);
}
END_TEST

/* Coalesces on a grid of that size along x, and returns how many boxes are left. */
static size_t count_on_grid(const aabb_box *boxes, uint32_t count, double size) {
    aabb_set *set = set_of(NULL, boxes, count);
    coalesce(set, &(aabb_coalescing){.grid.x = size}, NULL);
    const aabb_version *after = aabb_set_pin(set);
    const size_t left = aabb_version_count(after);
    aabb_version_unpin(after);
    aabb_set_free(set);
    return left;
}

/* Two boxes, by their ranges on x. */
static const struct {
    double size, a[2], b[2];
    bool join;
} neighbours[] = {
    {16, {-16, -1}, {-1, 0}, true},
    {16, {-1, -0.0}, {0, 1}, false},
    {16, {-17, -16}, {-16, -15}, false},
    /* A box across a multiple takes in nothing, not even its equal. */
    {16, {15, 17}, {15, 17}, false},
    {16, {15, 17}, {16, 16}, false},
    /* One that is flat on a multiple joins to either side. */
    {16, {15, 16}, {16, 16}, true},
    {16, {16, 17}, {16, 16}, true},
    /* The product counts: 3 * 0.1 is above 0.3. */
    {0.1, {0.25, 0.3}, {0.3, 3 * 0.1}, true},
    {0.1, {0.3, 3 * 0.1}, {3 * 0.1, 0.35}, false},
    {1e15, {0, 1}, {1, 1e15}, true},
    {1e308, {-1e15, -5e-324}, {-5e-324, 0}, true},
    {1e308, {-5e-324, 0}, {0, 5e-324}, false},
    /* Each double is a multiple of these, so only what lies between two neighbours joins. */
    {5e-324, {0, 5e-324}, {5e-324, 1e-323}, false},
    {5e-324, {1e15 - 0.125, 1e15}, {1e15, 1e15}, true},
    {1e-20, {1, 1 + 0x1p-52}, {1, 1 + 0x1p-52}, true},
    {1e-20, {1, 1 + 0x1p-51}, {1, 1}, false},
    {0x1p-53, {1 - 0x1p-53, 1}, {1, 1 + 0x1p-52}, false},
};

START_TEST(two_boxes_join_unless_a_multiple_is_inside_their_hull) {
    const aabb_box boxes[] = {BOX(neighbours[_i].a[0], neighbours[_i].a[1], 0, 1, 0, 1),
                              BOX(neighbours[_i].b[0], neighbours[_i].b[1], 0, 1, 0, 1)};
    ck_assert_uint_eq(count_on_grid(boxes, 2, neighbours[_i].size), neighbours[_i].join ? 1 : 2);
}
END_TEST

static const double voxel_sizes[] = {0.1, 0.3, 1.0 / 3, 1e-7, 1234.567};

/* A quotient puts many of these faces in the wrong cell. */
START_TEST(voxels_at_multiples_of_any_size_make_whole_chunks) {
    const double size = voxel_sizes[_i];
    aabb_box halves[MAX_ITEMS];
    for (int i = 0; i < MAX_ITEMS; i++) {
        const int k = i - MAX_ITEMS / 2;
        halves[i] = (aabb_box)BOX(k * (size / 2), (k + 1) * (size / 2), 0, 1, 0, 1);
    }
    ck_assert_uint_eq(count_on_grid(halves, MAX_ITEMS, size), MAX_ITEMS / 2);
    ck_assert_uint_eq(count_on_grid(halves, MAX_ITEMS, 4 * size), MAX_ITEMS / 8);
}
END_TEST

static aabb_box identical(uint32_t number) {
    (void)number;
    return (aabb_box)BOX(0, 1, 0, 1, 0, 1);
}

static aabb_box nested(uint32_t number) {
    double n = number;
    return (aabb_box)BOX(-n, n, -n, n, -n, n);
}

/* All overlap, none holds another, and floats cannot tell them apart. */
static aabb_box staggered(uint32_t number) {
    double n = 9e14 + number;
    return (aabb_box)BOX(n, n + 1e6, n, n + 1e6, n, n + 1e6);
}

/* Each is a slab on the next side of the block that all before it make, so it joins only then. */
static aabb_box spiral(uint32_t number) {
    aabb_box box = BOX(0, 1, 0, 1, 0, 1);
    for (uint32_t axis = 0; axis < 3 && number > 0; axis++) {
        uint32_t slabs = (number + 2 - axis) / 3;
        box.max.axis[axis] += slabs;
        box.min.axis[axis] = axis == (number - 1) % 3 ? slabs : 0;
    }
    return box;
}

enum {
    MANY = 1 << 14,
    LOG_MANY = 14,
};

static const struct {
    box_maker *make;
    size_t count_after;
} hostile[] = {{identical, 1}, {nested, 1}, {staggered, MANY}, {spiral, 1}};

START_TEST(hostile_sets_take_n_log_n_steps) {
    aabb_set *set = set_of(hostile[_i].make, NULL, MANY);
    const aabb_version *before = aabb_set_pin(set);
    aabb_work work = {0};
    coalesce(set, &EVERYTHING, &work);
    const aabb_version *after = aabb_set_pin(set);
    ck_assert_uint_le(work.steps, (uint64_t)10 * MANY * LOG_MANY);
    ck_assert_uint_eq(aabb_version_count(after), hostile[_i].count_after);
    ck_assert(aabb_box_equals(aabb_version_bounds(after), aabb_version_bounds(before)));
    aabb_version_unpin(after);
    aabb_version_unpin(before);
    aabb_set_free(set);
}
END_TEST

/* Between them these reach every stage. */
static aabb_set *sample_set(int which) {
    return which == 0 ? set_of(spiral, NULL, 200) : random_set((uint64_t)which);
}

static aabb_coalescing sample_coalescing(int which) {
    return (aabb_coalescing){.grid.y = which < 4 ? 0 : 2};
}

START_TEST(every_allocation_may_fail) {
    const aabb_coalescing asked = sample_coalescing(_i);
    aabb_set *set = sample_set(_i);
    aabb_status status = AABB_NO_MEMORY;
    long spare = 0;
    for (; status != AABB_OK; spare++) {
        aabb_draft *draft = aabb_draft_begin(set);
        memory_fail_after(spare);
        status = aabb_draft_coalesce(draft, &asked, NULL);
        ck_assert_int_eq(status, memory_restore() ? AABB_NO_MEMORY : AABB_OK);
        aabb_draft_drop(draft);
        ck_assert(aabb_set_is_sound(set));
    }
    ck_assert_int_gt(spare, 5);
    aabb_set_free(set);
}
END_TEST

static bool count_down(void *asks_left) {
    return (*(int *)asks_left)-- > 0;
}

START_TEST(an_interruption_leaves_the_draft_as_it_was) {
    const aabb_coalescing asked = sample_coalescing(_i);
    aabb_set *set = sample_set(_i);
    const aabb_version *before = aabb_set_pin(set);
    aabb_draft *draft = aabb_draft_begin(set);
    int asks = 0;
    for (;; asks++) {
        int asks_left = asks;
        aabb_work work = {.keep_going = count_down, .context = &asks_left};
        aabb_status status = aabb_draft_coalesce(draft, &asked, &work);
        ck_assert_int_eq(status, asks_left < 0 ? AABB_INTERRUPTED : AABB_OK);
        ck_assert(is_untouched(before, aabb_draft_version(draft)) == (status != AABB_OK));
        if (status == AABB_OK) {
            break;
        }
    }
    ck_assert_int_gt(asks, 2);
    aabb_draft_drop(draft);
    aabb_version_unpin(before);
    aabb_set_free(set);
}
END_TEST

START_TEST(listed_ids_must_exist_and_ascend) {
    aabb_set *set = set_of(identical, NULL, 2);
    aabb_draft *draft = aabb_draft_begin(set);
    const aabb_text ids[] = {{"\0\0\1", 3}, {"\0\0\0", 3}, {"\0\0\2", 3}};
    aabb_coalescing asked = {.listed = true, .ids = ids, .id_count = 2};
    ck_assert_int_eq(aabb_draft_coalesce(draft, &asked, NULL), AABB_INVALID);
    asked.ids++;
    ck_assert_int_eq(aabb_draft_coalesce(draft, &asked, NULL), AABB_NOT_FOUND);
    ck_assert_uint_eq(aabb_version_count(aabb_draft_version(draft)), 2);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}
END_TEST

START_TEST(a_size_must_be_finite_and_not_negative) {
    const double sizes[] = {-1, INFINITY, NAN};
    aabb_set *set = set_of(identical, NULL, 2);
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_coalesce(draft, &(aabb_coalescing){.grid.z = sizes[_i]}, NULL),
                     AABB_INVALID);
    aabb_draft_drop(draft);
    aabb_set_free(set);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests;
    Suite *suite = suite_with_case("coalesce", &tests);
    tcase_add_checked_fixture(tests, NULL, expect_no_leak);
    tcase_add_loop_test(tests, small_cases_come_out_bit_for_bit, 0, ROWS(cases));
    tcase_add_loop_test(tests, it_covers_the_same_cells_and_leaves_nothing_to_join, 0, SEEDS);
    tcase_add_loop_test(tests, how_the_set_was_built_does_not_matter, 0, 6);
    tcase_add_loop_test(tests, only_the_chosen_join_and_each_box_is_its_parts_under_their_least_id,
                        0, SEEDS);
    tcase_add_loop_test(tests, hostile_sets_take_n_log_n_steps, 0, ROWS(hostile));
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 5);
    tcase_add_loop_test(tests, an_interruption_leaves_the_draft_as_it_was, 0, 5);
    tcase_add_test(tests, listed_ids_must_exist_and_ascend);
    tcase_add_loop_test(tests, two_boxes_join_unless_a_multiple_is_inside_their_hull, 0,
                        ROWS(neighbours));
    tcase_add_loop_test(tests, voxels_at_multiples_of_any_size_make_whole_chunks, 0,
                        ROWS(voxel_sizes));
    tcase_add_loop_test(tests, a_size_must_be_finite_and_not_negative, 0, 3);
    return suite;
}
