/* Plans on copies of the boxes, one kind (layers and data) at a time, and edits the draft only once
 * the plan is whole, so that an interruption leaves it as it was. */
#include "core/coalesce/grid.h"
#include "core/coalesce/stages.h"
#include "core/memory/memory.h"
#include "core/set/id_head.h"
#include "core/set/prune.h"

#include <aabb/coalesce.h>

enum {
    STEPS_TO_FIND = 4
};

typedef struct plan {
    const aabb_coalescing *asked;
    const aabb_entry **entries; /* those that may join, by number */
    size_t count;
    workspace space;
    uint32_t *trial_parent;
    uint32_t *by_kind; /* the numbers, those of one kind side by side */
    bool *reshaped;    /* whether a head's box has changed */
    aabb_load *grown;  /* what those become */
} plan;

/* The arrays share one block, the most strictly aligned first. */
#define BYTES_PER_NUMBER                                                                           \
    (2 * sizeof(word_key) + sizeof(aabb_entry *) + 3 * sizeof(uint32_t) + sizeof(bool))

static void lay_out(plan *next, void *block, size_t capacity) {
    next->space.keys = block;
    next->space.spare_keys = next->space.keys + capacity;
    next->entries = (const aabb_entry **)(next->space.spare_keys + capacity);
    next->space.parent = (uint32_t *)(next->entries + capacity);
    next->trial_parent = next->space.parent + capacity;
    next->by_kind = next->trial_parent + capacity;
    next->reshaped = (bool *)(next->by_kind + capacity);
}

static bool has_grid(const aabb_coalescing *asked) {
    return asked->grid.x > 0 || asked->grid.y > 0 || asked->grid.z > 0;
}

/* A box that the grid divides would pass that on to any hull. */
static bool may_join(const aabb_coalescing *asked, const aabb_entry *entry) {
    return entry->expires_at_ms == 0 && (!asked->masked || entry->layers & asked->mask) &&
           !(has_grid(asked) && aabb_grid_divides(&asked->grid, &entry->box)) &&
           (!asked->filter || asked->filter(asked->filter_context, entry));
}

static bool add_candidate(void *context, const aabb_entry *entry) {
    plan *next = context;
    if (may_join(next->asked, entry)) {
        uint32_t number = (uint32_t)next->count++;
        next->entries[number] = entry;
        next->space.parent[number] = next->trial_parent[number] = number;
        next->reshaped[number] = false;
    }
    return aabb_work_spend(next->space.work, 1);
}

static aabb_status gather(plan *next, const aabb_version *version) {
    const aabb_coalescing *asked = next->asked;
    if (!asked->listed) {
        return aabb_version_scan(version, (aabb_text){0}, add_candidate, next) ? AABB_OK
                                                                               : AABB_INTERRUPTED;
    }
    for (size_t i = 0; i < asked->id_count; i++) {
        if (i > 0 && aabb_text_compare(asked->ids[i - 1], asked->ids[i]) >= 0) {
            return AABB_INVALID;
        }
        const aabb_entry *entry = aabb_version_find(version, asked->ids[i]);
        if (!entry) {
            return AABB_NOT_FOUND;
        }
        if (!add_candidate(next, entry) || !aabb_work_spend(next->space.work, STEPS_TO_FIND)) {
            return AABB_INTERRUPTED;
        }
    }
    return AABB_OK;
}

static aabb_text data_of(const aabb_entry *entry) {
    return (aabb_text){entry->text + entry->id_length, entry->data_length};
}

static bool same_kind(const aabb_entry *a, const aabb_entry *b) {
    return a->layers == b->layers && aabb_text_equals(data_of(a), data_of(b));
}

/* The layers and the data's length, and then the data. */
static bool read_kind(const void *things, word_key *keys, size_t count, size_t depth) {
    const aabb_entry *const *entries = things;
    const size_t start = depth > 0 ? (depth - 1) * AABB_HEAD_BYTES : 0;
    if (depth > 0 && start >= entries[keys[0].index]->data_length) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const aabb_entry *entry = entries[keys[i].index];
        keys[i].word = depth > 0 ? aabb_id_head(data_of(entry), start)
                                 : (uint64_t)entry->layers << 32 | entry->data_length;
    }
    return true;
}

static bool read_parent(const void *things, word_key *keys, size_t count, size_t depth) {
    const uint32_t *parent = things;
    for (size_t i = 0; i < count && depth == 0; i++) {
        keys[i].word = parent[keys[i].index];
    }
    return depth == 0;
}

/* Leaves all the numbers in the workspace's keys. False if interrupted. */
static bool sort_numbers(const plan *next, word_reader *read, const void *things) {
    const word_sorter sorter = {read, things, next->space.spare_keys, next->space.work};
    word_keys_number(next->space.keys, next->count);
    return aabb_sort_by_words(&sorter, next->space.keys, next->count);
}

static piece piece_of(const plan *next, uint32_t number) {
    piece single = {next->entries[number]->box, number};
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        /* -0 plus 0 is 0. */
        single.box.min.axis[axis] += 0.0;
        single.box.max.axis[axis] += 0.0;
    }
    return single;
}

static aabb_status note_growth(plan *next, const piece *whole) {
    aabb_item item = aabb_entry_item(next->entries[whole->head]);
    if (kernel_contains(&item.box, &whole->box)) {
        return AABB_OK;
    }
    item.box = whole->box;
    next->reshaped[whole->head] = true;
    return aabb_load_add(next->grown, &item, 0);
}

static aabb_status plan_kind(plan *next, const uint32_t *numbers, size_t count) {
    piece_list pieces = {0};
    if (!aabb_pieces_reserve(&pieces, count)) {
        return AABB_NO_MEMORY;
    }
    for (; pieces.count < count; pieces.count++) {
        pieces.at[pieces.count] = piece_of(next, numbers[pieces.count]);
    }
    aabb_status status =
        has_grid(next->asked)
            ? aabb_join_by_cells(&next->space, next->trial_parent, &next->asked->grid, &pieces)
            : aabb_join_by_passes(&next->space, next->trial_parent, &pieces);
    if (status == AABB_OK) {
        status = aabb_drop_nested(&next->space, &pieces);
    }
    for (size_t i = 0; i < pieces.count && status == AABB_OK; i++) {
        status = note_growth(next, &pieces.at[i]);
    }
    aabb_pieces_free(&pieces);
    return status;
}

/* Afterwards each number's parent is its head. */
static aabb_status plan_kinds(plan *next) {
    if (!sort_numbers(next, read_kind, next->entries)) {
        return AABB_INTERRUPTED;
    }
    uint32_t *numbers = next->by_kind;
    for (size_t i = 0; i < next->count; i++) {
        numbers[i] = next->space.keys[i].index;
    }
    for (size_t first = 0, end = 1; first < next->count; first = end++) {
        const aabb_entry *sample = next->entries[numbers[first]];
        while (end < next->count && same_kind(sample, next->entries[numbers[end]])) {
            end++;
        }
        aabb_status status =
            end - first > 1 ? plan_kind(next, numbers + first, end - first) : AABB_OK;
        if (status != AABB_OK) {
            return status;
        }
    }
    uint32_t *parent = next->space.parent;
    for (size_t number = 0; number < next->count; number++) {
        parent[number] = parent[parent[number]];
    }
    return AABB_OK;
}

static aabb_status report(const plan *next) {
    const uint32_t *parent = next->space.parent;
    const word_key *keys = next->space.keys;
    if (!sort_numbers(next, read_parent, parent)) {
        return AABB_INTERRUPTED;
    }
    for (size_t i = 0; i < next->count; i++) {
        uint32_t part = keys[i].index;
        uint32_t head = parent[part];
        bool joined = head != part || (i + 1 < next->count && parent[keys[i + 1].index] == head);
        if (joined &&
            !next->asked->visit(next->asked->context, next->entries[head], next->entries[part])) {
            return AABB_INTERRUPTED;
        }
    }
    return AABB_OK;
}

static aabb_status carry_out(plan *next, aabb_draft *draft) {
    size_t deleted = 0;
    for (size_t number = 0; number < next->count; number++) {
        if (next->space.parent[number] != number || next->reshaped[number]) {
            next->entries[deleted++] = next->entries[number];
        }
    }
    if (deleted == 0) {
        return AABB_OK;
    }
    aabb_status status = aabb_draft_prune(draft, next->entries, deleted);
    return status == AABB_OK ? aabb_draft_upsert(draft, next->grown) : status;
}

static aabb_status coalesce(plan *next, aabb_draft *draft) {
    aabb_status status = gather(next, aabb_draft_version(draft));
    if (status == AABB_OK) {
        status = plan_kinds(next);
    }
    if (status == AABB_OK && next->asked->visit) {
        status = report(next);
    }
    return status == AABB_OK ? carry_out(next, draft) : status;
}

aabb_status aabb_draft_coalesce(aabb_draft *draft, const aabb_coalescing *coalescing,
                                aabb_work *work) {
    if (!aabb_grid_is_valid(&coalescing->grid)) {
        return AABB_INVALID;
    }
    const size_t capacity =
        coalescing->listed ? coalescing->id_count : aabb_version_count(aabb_draft_version(draft));
    plan next = {.asked = coalescing, .space.work = work, .grown = aabb_load_new()};
    void *block = aabb_alloc(capacity * BYTES_PER_NUMBER);
    aabb_status status = AABB_NO_MEMORY;
    if (block && next.grown) {
        lay_out(&next, block, capacity);
        status = coalesce(&next, draft);
    }
    aabb_free(block, capacity * BYTES_PER_NUMBER);
    aabb_load_free(next.grown);
    return status;
}
