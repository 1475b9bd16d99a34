/* The versions of one set, by revision. It neither pins nor unpins them, and the first few take no
 * memory. One thread at a time. */
#ifndef SERVER_ENGINE_CALLS_VERSION_TABLE_H
#define SERVER_ENGINE_CALLS_VERSION_TABLE_H

#include <aabb/version.h>

enum {
    VERSION_TABLE_FIRST_SLOTS = 32
};

/* It must not move. */
typedef struct version_table {
    const aabb_version **slots; /* NULL where there is none */
    size_t slot_count;          /* 0 or a power of two */
    size_t count;
    const aabb_version *first_slots[VERSION_TABLE_FIRST_SLOTS];
} version_table;

static inline void version_table_init(version_table *self) {
    self->slots = self->first_slots;
    self->slot_count = self->count = 0;
}

void version_table_destroy(version_table *self);

/* NULL if it has none of that revision. */
const aabb_version *version_table_find(const version_table *self, uint64_t revision);
/* Makes sure that one more fits. False without memory. */
bool version_table_make_room(version_table *self);
/* There must be room, and no version of the same revision. */
void version_table_add(version_table *self, const aabb_version *version);

#endif
