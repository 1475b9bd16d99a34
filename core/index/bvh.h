/* A wide, dynamic, copy-on-write bounding volume hierarchy over entries.
 *
 * A tree is a small value: copy it into a draft and edit the copy, and the original stays whole for
 * its readers. The tree points at entries but never allocates, retires or frees one.
 *
 * Only the newest tree of a line may be edited, through the line's one aabb_bvh_writer. After
 * AABB_NO_MEMORY the tree is fit only to be rolled back. */
#ifndef CORE_INDEX_BVH_H
#define CORE_INDEX_BVH_H

#include "core/block/edit.h"
#include "core/block/entry.h"
#include "core/block/group.h"

typedef struct aabb_bvh_node aabb_bvh_node;

/* Zero is the empty tree. */
typedef struct aabb_bvh {
    aabb_bvh_node *root;
} aabb_bvh;

/* Where each node is and which node is above it, so that an edit climbs from an entry rather than
 * searching for it. Readers never see it. Zero it to start. */
typedef struct aabb_bvh_writer {
    struct aabb_bvh_record *records; /* by node number */
    uint32_t last_number, record_capacity;
    uint32_t first_spare;           /* the head of the list of unused numbers; 0 for none */
    struct aabb_bvh_strays *strays; /* of the node that was last regrouped; NULL before any was */
} aabb_bvh_writer;

size_t aabb_bvh_writer_bytes(const aabb_bvh_writer *writer);
/* Frees what it has itself, and no node. */
void aabb_bvh_writer_free(aabb_bvh_writer *writer);

/* All that one change needs, borrowed for the call. */
typedef struct aabb_bvh_editor {
    aabb_bvh *tree;
    aabb_bvh_writer *writer;
    aabb_edit *edit;
    size_t max_rebuild_boxes; /* larger rebuilds are put off; SIZE_MAX for never */
} aabb_bvh_editor;

aabb_status aabb_bvh_insert(const aabb_bvh_editor *editor, aabb_entry *entry);
aabb_status aabb_bvh_remove(const aabb_bvh_editor *editor, const aabb_entry *entry);
/* `successor` takes the place of `entry`, whose box and layers are not read: the two are the same
 * when an entry was changed in place. Call it before retiring `entry`. */
aabb_status aabb_bvh_replace(const aabb_bvh_editor *editor, const aabb_entry *entry,
                             aabb_entry *successor);

typedef struct aabb_bvh_change {
    const aabb_entry *entry;
    aabb_entry *successor;
} aabb_bvh_change;

/* The same for up to AABB_GROUP_MAX, in order, and sooner. Their entries may have been retired but
 * not freed. A successor may come again, but only as changed in place. */
aabb_status aabb_bvh_replace_group(const aabb_bvh_editor *editor, const aabb_bvh_change *changes,
                                   size_t count);
/* A hint that up to AABB_GROUP_MAX of the tree's entries will soon be replaced or removed. */
void aabb_bvh_prefetch(const aabb_bvh_editor *editor, const aabb_entry *const *entries,
                       size_t count);

/* Fills an empty tree in one pass. The array is only read. */
aabb_status aabb_bvh_build(const aabb_bvh_editor *editor, aabb_entry *const *entries, size_t count);
/* Retires every node and leaves the tree empty. Reads no entry, so they may be gone already. */
void aabb_bvh_clear(const aabb_bvh_editor *editor);

/* Whether a rebuild was put off. O(1). */
bool aabb_bvh_wants_rebuild(const aabb_bvh *tree);
/* Does a part of those that were, with the work and memory of a build of `max_boxes` at most.
 * Other edits may come between the parts. */
aabb_status aabb_bvh_rebuild_some(const aabb_bvh_editor *editor, size_t max_boxes);

/* Rolling back, in two steps that cannot fail. First readopt, in any order, each retired node that
 * the restored tree holds; this writes to its entries, which must not have been freed. */
void aabb_bvh_readopt(aabb_bvh_writer *writer, aabb_bvh_node *node);
/* Then free the nodes of the abandoned tree that were born after `stamp`. Reads no entry.
 * Retired nodes born after `stamp` are not in that tree, and need only be freed. */
void aabb_bvh_discard(aabb_bvh_writer *writer, aabb_heap *heap, aabb_bvh abandoned, uint64_t stamp);

/* For tests. NULL if the tree is sound and holds `count` entries, else what is wrong. `writer` is
 * NULL for any tree but the newest. */
const char *aabb_bvh_validate(const aabb_bvh *tree, const aabb_bvh_writer *writer, size_t count);
/* Levels of nodes on the longest path; 0 when empty. */
unsigned aabb_bvh_height(const aabb_bvh *tree);

#endif
