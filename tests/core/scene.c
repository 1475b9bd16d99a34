#include "tests/core/scene.h"

#include <check.h>
#include <stdio.h>

const scene SCENES[SCENE_COUNT] = {
    {.origin = -50, .side = 100, .max_size = 12},
    {.origin = -6, .side = 12, .max_size = 3, .grid = 1},
    /* A map grid, where floats are half a metre apart. */
    {.origin = 4.8e6, .side = 60, .max_size = 6},
    {.origin = 4.8e6, .side = 3, .max_size = 0.5, .grid = 0.1},
    /* At the limit: far below a float's step, and then a few steps wide. */
    {.origin = 1e15 - 16, .side = 16, .max_size = 4, .grid = 0.125},
    {.origin = -1e15, .side = 2e9, .max_size = 2e8},
    {.origin = -1e15, .side = 2e15, .max_size = 3e14},
    /* Squares underflow in floats, and segments are too short for a reciprocal. */
    {.origin = -1e-21, .side = 2e-21, .max_size = 4e-22},
};

static double snapped(const scene *place, double offset) {
    offset = fmin(fmax(offset, 0), place->side);
    return place->origin + (place->grid > 0 ? round(offset / place->grid) * place->grid : offset);
}

aabb_vec scene_point(const scene *place, rng *random) {
    aabb_vec point;
    for (int axis = 0; axis < 3; axis++) {
        point.axis[axis] = snapped(place, rng_between(random, 0, place->side));
    }
    return point;
}

aabb_box scene_box(const scene *place, rng *random, double scale) {
    double max_size = rng_below(random, 300) == 0 ? place->side : place->max_size * scale;
    aabb_box box;
    for (int axis = 0; axis < 3; axis++) {
        double size = rng_below(random, 12) == 0 ? 0 : rng_between(random, 0, max_size);
        double start = rng_between(random, 0, place->side) - size / 2;
        box.min.axis[axis] = snapped(place, start);
        box.max.axis[axis] = snapped(place, start + size);
    }
    return box;
}

static aabb_box nudged(const scene *place, rng *random, aabb_box box) {
    for (int axis = 0; axis < 3; axis++) {
        double by = rng_between(random, -0.25, 0.25) * place->max_size;
        box.min.axis[axis] = snapped(place, box.min.axis[axis] - place->origin + by);
        box.max.axis[axis] = snapped(place, box.max.axis[axis] - place->origin + by);
    }
    return box;
}

aabb_text numbered_id_of(numbered_id *storage, uint32_t number) {
    static const char *const prefixes[] = {"", "player-", "\xc3\xa9"};
    snprintf(storage->bytes, sizeof storage->bytes, "%s%u", prefixes[number % 3], number);
    return aabb_text_of(storage->bytes);
}

static aabb_item random_item(const scene *place, rng *random, aabb_text id) {
    aabb_item item = {.id = id, .box = scene_box(place, random, 1)};
    item.layers = rng_below(random, 50) == 0 ? 1U << 31 : rng_below(random, 8);
    return item;
}

aabb_status scene_edit(const scene *place, rng *random, aabb_draft *draft, uint32_t id_count) {
    numbered_id storage;
    aabb_text id = numbered_id_of(&storage, rng_below(random, id_count));
    const aabb_entry *entry = aabb_version_find(aabb_draft_version(draft), id);
    switch (entry ? rng_below(random, 4) : 0) {
    case 0: {
        aabb_item item = random_item(place, random, id);
        return aabb_draft_put(draft, &item);
    }
    case 1:
        return aabb_draft_delete(draft, id);
    default:
        return aabb_draft_move(draft, id, nudged(place, random, aabb_entry_box(entry)));
    }
}

void numbered_put(aabb_draft *draft, uint32_t number, aabb_box box) {
    numbered_id storage;
    aabb_item item = {.id = numbered_id_of(&storage, number), .box = box, .layers = 1};
    if (aabb_draft_put(draft, &item) != AABB_OK) {
        ck_abort_msg("cannot put box %u", number);
    }
}

static aabb_set *set_from(aabb_load *load) {
    aabb_set *set = aabb_set_new(1);
    ck_assert_ptr_nonnull(set);
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_replace(draft, load), AABB_OK);
    aabb_draft_commit(draft);
    aabb_load_free(load);
    return set;
}

aabb_set *scene_set(const scene *place, rng *random, uint32_t count) {
    aabb_load *load = aabb_load_new();
    for (uint32_t number = 0; number < count; number++) {
        numbered_id storage;
        aabb_item item = random_item(place, random, numbered_id_of(&storage, number));
        if (aabb_load_add(load, &item, number) != AABB_OK) {
            ck_abort_msg("cannot load box %u", number);
        }
    }
    return set_from(load);
}

static bool add_to_load(void *load, const aabb_entry *entry) {
    aabb_item item = aabb_entry_item(entry);
    return aabb_load_add(load, &item, 0) == AABB_OK;
}

aabb_set *freshly_loaded(const aabb_version *version) {
    aabb_load *load = aabb_load_new();
    ck_assert(aabb_version_scan(version, (aabb_text){0}, add_to_load, load));
    return set_from(load);
}
