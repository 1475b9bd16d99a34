/* Writing to a set. A draft is a private next version: readers see all of it or none.
 *
 * A set has one draft at a time, used by one thread at a time. After AABB_NO_MEMORY a draft can
 * only be dropped; after any other failure it is as it was. */
#ifndef AABB_DRAFT_H
#define AABB_DRAFT_H

#include <aabb/set.h>

AABB_BEGIN_DECLS

typedef struct aabb_draft aabb_draft;

/* Starts from the newest version. NULL without memory. */
aabb_draft *aabb_draft_begin(aabb_set *set);
/* Ends the draft and makes it the current version, one revision later. Cannot fail. */
void aabb_draft_commit(aabb_draft *draft);
/* Ends the draft and leaves the set as it was. Cannot fail. Accepts NULL. */
void aabb_draft_drop(aabb_draft *draft);

/* The draft as it stands, for any query. It cannot be pinned. An edit ends the life of the entries
 * that it replaces or deletes, and of no others. */
const aabb_version *aabb_draft_version(const aabb_draft *draft);

/* Adds a copy of the item, replacing its namesake. Its text may be borrowed from any entry.
 * AABB_INVALID if it breaks a rule of aabb_item. */
aabb_status aabb_draft_put(aabb_draft *draft, const aabb_item *item);
/* Gives an item a new box and keeps the rest. AABB_NOT_FOUND, AABB_INVALID. */
aabb_status aabb_draft_move(aabb_draft *draft, aabb_text id, aabb_box box);
/* AABB_NOT_FOUND if there is none. */
aabb_status aabb_draft_delete(aabb_draft *draft, aabb_text id);
/* Deletes the items whose deadline is `now_ms` or earlier, and says how many. The cost follows
 * those, and the ones whose deadline was put off, not the set's size. */
aabb_status aabb_draft_expire(aabb_draft *draft, int64_t now_ms, size_t *count);
/* Gives the set a clock of its own, or moves that on. Later versions keep the time until it is set
 * again. Expires nothing. AABB_INVALID unless it is finite, and not below the draft's time. */
aabb_status aabb_draft_set_time(aabb_draft *draft, double time_ms);
/* Makes the items and the clock what they are in `past`, a pinned version of the draft's set, and
 * counts the ids whose items differed in any bit. The others are not rewritten. The cost follows
 * the items that were written since `past`, not the set's size. `work` may be NULL. AABB_INVALID
 * for any other version. After AABB_INTERRUPTED some of the items may have been restored. */
aabb_status aabb_draft_restore(aabb_draft *draft, const aabb_version *past, aabb_work *work,
                               size_t *count);

typedef enum aabb_move_kind {
    AABB_MOVE_TO_BOX,
    AABB_MOVE_BY,        /* aabb_box_translate */
    AABB_MOVE_TO_CENTER, /* aabb_box_from_half_extent, with the box's own */
} aabb_move_kind;

typedef struct aabb_move {
    aabb_text id;
    aabb_move_kind kind; /* says which of the next two counts */
    aabb_box box;
    aabb_vec vec;
    int64_t expires_at_ms; /* 0 keeps the item's deadline */
    /* Optional, for AABB_MOVE_TO_CENTER: an id. `vec` is then an offset from that box's center. */
    aabb_text anchor;
} aabb_move;

/* Where a move without an anchor takes a box. The result may be invalid. */
aabb_box aabb_move_destination(const aabb_move *move, aabb_box box);

/* Makes the moves in order, each from where the earlier ones left its box and its anchor, and
 * sooner than one call for each. It stops at the first that fails as aabb_draft_move does, or whose
 * anchor is AABB_NOT_FOUND. `made` counts those before it, which stay made. No id may be borrowed
 * from an entry of the draft. */
aabb_status aabb_draft_move_rows(aabb_draft *draft, const aabb_move *moves, size_t count,
                                 size_t *made);

/* Marks the state that aabb_draft_revert returns to, in place of any earlier mark. Entries read
 * from the draft before either call must be looked up again. Neither can fail. */
void aabb_draft_mark(aabb_draft *draft);
/* Undoes the edits since the mark, or all of them if there is none. */
void aabb_draft_revert(aabb_draft *draft);

/* Many items, gathered away from any set so that its writer is free meanwhile. Loading them builds
 * the index in one pass, several times faster than putting each. One thread at a time. */
typedef struct aabb_load aabb_load;

/* NULL without memory. */
aabb_load *aabb_load_new(void);
/* Accepts NULL. */
void aabb_load_free(aabb_load *load);
/* Adds a copy. `tag` is the caller's name for where it came from, such as a line number.
 * AABB_INVALID, AABB_NO_MEMORY; both leave the load as it was. */
aabb_status aabb_load_add(aabb_load *load, const aabb_item *item, uint32_t tag);
size_t aabb_load_count(const aabb_load *load);

typedef struct aabb_duplicate {
    aabb_text id; /* borrowed from the load */
    uint32_t first_tag, second_tag;
} aabb_duplicate;

/* Sorts by id. On AABB_DUPLICATE, fills `duplicate` (unless NULL) with the repeat whose second tag
 * is least. AABB_NO_MEMORY leaves the load as it was. Optional: the two calls below do it if need
 * be, but in the writer's time. */
aabb_status aabb_load_sort(aabb_load *load, aabb_duplicate *duplicate);

/* These make the load's items the whole content, or put each of them. They take the items, so that
 * whatever the outcome the load can then only be freed. AABB_DUPLICATE, AABB_NO_MEMORY. */
aabb_status aabb_draft_replace(aabb_draft *draft, aabb_load *load);
aabb_status aabb_draft_upsert(aabb_draft *draft, aabb_load *load);

AABB_END_DECLS

#endif
