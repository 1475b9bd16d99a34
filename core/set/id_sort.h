/* Sorting many entries by id, reading each id about once. */
#ifndef CORE_SET_ID_SORT_H
#define CORE_SET_ID_SORT_H

#include "core/block/entry.h"

/* Entries of one id end up side by side, in no set order. False without memory, and the array is
 * then as it was. */
bool aabb_sort_by_id(aabb_entry **entries, size_t count);

#endif
