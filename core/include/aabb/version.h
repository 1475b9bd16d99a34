/* One revision of a set of boxes, as an immutable value.
 *
 * Any number of threads may read a version while it is pinned (see set.h). Entries and the text
 * they lend stay valid for as long as that. Nothing here allocates or fails. */
#ifndef AABB_VERSION_H
#define AABB_VERSION_H

#include <aabb/box.h>

AABB_BEGIN_DECLS

#define AABB_ID_MAX_BYTES 256
#define AABB_DATA_MAX_BYTES 16384

typedef struct aabb_version aabb_version;

/* A box with all that goes with it. The text is borrowed. */
typedef struct aabb_item {
    aabb_text id; /* 1 to AABB_ID_MAX_BYTES, of any bytes */
    aabb_box box; /* aabb_box_is_valid */
    uint32_t layers;
    aabb_text data;        /* up to AABB_DATA_MAX_BYTES, never interpreted */
    int64_t expires_at_ms; /* a deadline on the caller's clock; 0 for none */
} aabb_item;

/* An item as a version stores it. */
typedef struct aabb_entry aabb_entry;

aabb_item aabb_entry_item(const aabb_entry *entry);
aabb_text aabb_entry_id(const aabb_entry *entry);
aabb_box aabb_entry_box(const aabb_entry *entry);

uint64_t aabb_version_revision(const aabb_version *version);
/* Whether aabb_draft_set_time has given the set a clock of its own, and its time; otherwise 0. */
bool aabb_version_has_clock(const aabb_version *version);
double aabb_version_time_ms(const aabb_version *version);
size_t aabb_version_count(const aabb_version *version);
/* The exact hull of all boxes, with 0 for -0. A committed version knows it. For a draft it
 * takes a search, if a box on one of the hull's faces was moved or deleted. */
aabb_box aabb_version_bounds(const aabb_version *version);
/* NULL if there is none. */
const aabb_entry *aabb_version_find(const aabb_version *version, aabb_text id);

/* Returns false to stop. */
typedef bool aabb_entry_visitor(void *context, const aabb_entry *entry);

/* Visits, in order, the entries whose id is not below `first`. Returns false if stopped. */
bool aabb_version_scan(const aabb_version *version, aabb_text first, aabb_entry_visitor *visit,
                       void *context);

/* `before` is NULL for an added id and `after` for a deleted one. Returns false to stop. */
typedef bool aabb_change_visitor(void *context, const aabb_entry *before, const aabb_entry *after);

/* Visits, in id order, what was added, deleted or rewritten (even with equal values) between two
 * versions of one set. The cost follows the changes, not the set's size. Returns false if
 * stopped. */
bool aabb_version_diff(const aabb_version *before, const aabb_version *after,
                       aabb_change_visitor *visit, void *context);

AABB_END_DECLS

#endif
