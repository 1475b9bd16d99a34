/* Counted memory. Everything that grows with input is allocated here, in every layer, so that one
 * number says what the process holds and one gate can refuse more.
 *
 * Safe on any thread. Callers pass sizes back when they free, so blocks need no header. */
#ifndef CORE_MEMORY_MEMORY_H
#define CORE_MEMORY_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* These return NULL if the gate or the system refuses; aabb_realloc then leaves the block alone. */
void *aabb_alloc(size_t bytes);
void *aabb_alloc_zeroed(size_t bytes);
void *aabb_realloc(void *block, size_t old_bytes, size_t new_bytes);
/* Doubles an array, or makes its first elements. `capacity` counts those, and changes on success.
 */
void *aabb_grow(void *array, size_t *capacity, size_t element_bytes);
/* Accepts NULL. */
void aabb_free(void *block, size_t bytes);

/* For memory that comes from elsewhere: asks the gate and counts it, or takes it off the count. */
bool aabb_memory_charge(size_t bytes);
void aabb_memory_refund(size_t bytes);

size_t aabb_memory_used(void);

/* Says whether `bytes` more may be taken. It runs on the allocating thread. */
typedef bool aabb_memory_gate(size_t bytes);

/* Set it while no other thread allocates. NULL, the default, admits everything. */
void aabb_memory_set_gate(aabb_memory_gate *gate);

/* Whether memory that was taken for one call may stay in a cache after it. */
bool aabb_memory_may_cache(void);
/* Sets what decides that, as above. NULL, the default, always allows it. */
void aabb_memory_set_cache_gate(bool (*gate)(void));

#endif
