/* Deleting many entries of a draft at once. */
#ifndef CORE_SET_PRUNE_H
#define CORE_SET_PRUNE_H

#include "core/block/entry.h"

#include <aabb/draft.h>

/* The entries are the draft's own, in the order of their ids. Fails only with AABB_NO_MEMORY. */
aabb_status aabb_draft_prune(aabb_draft *draft, const aabb_entry *const *deleted, size_t count);

#endif
