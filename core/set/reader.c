/* Pins as hazard pointers. A reader writes a version into a slot of its own and then checks that
 * it is still current; a collector takes a version out of reach and then looks at every slot. Both
 * are sequentially consistent, so at least one of the two sees the other. */
#include "core/memory/memory.h"
#include "core/set/set_internal.h"

#include <assert.h>

enum {
    SLOTS = 8,
    FIRST_COUNTED_CAPACITY = 32,
};

struct aabb_reader {
    aabb_link link;
    char gap_before[AABB_CACHE_LINE_BYTES];
    _Atomic(aabb_version_record *) slot[SLOTS];
    size_t used_slots;
    const aabb_version **counted; /* the pins that found no slot */
    size_t counted_count, counted_capacity;
    char gap_after[AABB_CACHE_LINE_BYTES];
};

/* Taken after a set's lock, never before. */
static pthread_mutex_t readers_lock = PTHREAD_MUTEX_INITIALIZER;
static aabb_list readers;

aabb_reader *aabb_reader_new(void) {
    aabb_reader *reader = aabb_alloc_zeroed(sizeof *reader);
    if (reader) {
        pthread_mutex_lock(&readers_lock);
        aabb_list_push_back(&readers, &reader->link);
        pthread_mutex_unlock(&readers_lock);
    }
    return reader;
}

void aabb_reader_free(aabb_reader *reader) {
    if (reader) {
        aabb_reader_release(reader);
        pthread_mutex_lock(&readers_lock);
        aabb_list_remove(&reader->link);
        pthread_mutex_unlock(&readers_lock);
        aabb_free(reader, sizeof *reader);
    }
}

static bool is_in_slots(const aabb_reader *reader, size_t slots,
                        const aabb_version_record *record) {
    for (size_t i = 0; i < slots; i++) {
        if (atomic_load(&reader->slot[i]) == record) {
            return true;
        }
    }
    return false;
}

bool aabb_readers_hold(const aabb_version_record *record) {
    bool held = false;
    pthread_mutex_lock(&readers_lock);
    for (aabb_link *link = aabb_list_first(&readers); link && !held;
         link = aabb_list_next(&readers, link)) {
        held = is_in_slots(AABB_CONTAINER_OF(link, aabb_reader, link), SLOTS, record);
    }
    pthread_mutex_unlock(&readers_lock);
    return held;
}

/* Makes sure that one more pin fits. */
static bool make_room(aabb_reader *reader) {
    size_t capacity = reader->counted_capacity;
    if (reader->used_slots < SLOTS || reader->counted_count < capacity) {
        return true;
    }
    size_t wider = capacity > 0 ? 2 * capacity : FIRST_COUNTED_CAPACITY;
    const aabb_version **counted =
        aabb_realloc(reader->counted, capacity * sizeof *counted, wider * sizeof *counted);
    if (counted) {
        reader->counted = counted;
        reader->counted_capacity = wider;
    }
    return counted != NULL;
}

const aabb_version *aabb_reader_pin(aabb_reader *reader, aabb_set *set) {
    aabb_version_record *record = atomic_load(&set->current);
    if (is_in_slots(reader, reader->used_slots, record)) {
        return &record->version;
    }
    if (reader->used_slots == SLOTS) {
        if (!make_room(reader)) {
            return NULL;
        }
        return reader->counted[reader->counted_count++] = aabb_set_pin(set);
    }
    _Atomic(aabb_version_record *) *slot = &reader->slot[reader->used_slots++];
    assert(!atomic_load(slot));
    const aabb_version_record *announced;
    do {
        announced = record;
        atomic_store(slot, record);
        record = atomic_load(&set->current);
    } while (record != announced);
    return &record->version;
}

aabb_status aabb_reader_pin_at(aabb_reader *reader, aabb_set *set, uint64_t revision,
                               const aabb_version **version) {
    if (!make_room(reader)) {
        return AABB_NO_MEMORY;
    }
    pthread_mutex_lock(&set->lock);
    aabb_version_record *record = aabb_set_find_revision(set, revision);
    if (record && !is_in_slots(reader, reader->used_slots, record)) {
        if (reader->used_slots < SLOTS) {
            /* The lock orders this before any collector's look. */
            atomic_store_explicit(&reader->slot[reader->used_slots++], record,
                                  memory_order_release);
        } else {
            assert(reader->counted_count < reader->counted_capacity);
            record->pins++;
            reader->counted[reader->counted_count++] = &record->version;
        }
    }
    pthread_mutex_unlock(&set->lock);
    if (!record) {
        return AABB_NOT_FOUND;
    }
    *version = &record->version;
    return AABB_OK;
}

void aabb_reader_release(aabb_reader *reader) {
    while (reader->used_slots > 0) {
        atomic_store_explicit(&reader->slot[--reader->used_slots], NULL, memory_order_release);
    }
    if (reader->counted) {
        while (reader->counted_count > 0) {
            aabb_version_unpin(reader->counted[--reader->counted_count]);
        }
        aabb_free(reader->counted, reader->counted_capacity * sizeof *reader->counted);
        reader->counted = NULL;
        reader->counted_capacity = 0;
    }
}
