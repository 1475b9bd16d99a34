#include "tests/core/small_set.h"

#include <check.h>
#include <stdio.h>

small_set small_set_of(const aabb_box *boxes, size_t count, bool reversed) {
    aabb_load *load = aabb_load_new();
    aabb_set *set = aabb_set_new(1);
    ck_assert(load && set);
    for (size_t i = 0; i < count; i++) {
        char id[24];
        snprintf(id, sizeof id, "%09zu", reversed ? count - 1 - i : i);
        aabb_item item = {.id = aabb_text_of(id), .box = boxes[i], .layers = 1};
        if (aabb_load_add(load, &item, 0) != AABB_OK) {
            ck_abort_msg("cannot load box %zu", i);
        }
    }
    aabb_draft *draft = aabb_draft_begin(set);
    ck_assert_int_eq(aabb_draft_replace(draft, load), AABB_OK);
    aabb_draft_commit(draft);
    aabb_load_free(load);
    return (small_set){set, aabb_set_pin(set)};
}

void small_set_free(small_set *boxes) {
    aabb_version_unpin(boxes->version);
    aabb_set_free(boxes->set);
}
