/* Committing in steps, for a writer that must store a version before anyone may see it, and that
 * must not spend long in any one call. Not installed: the daemon is its only user.
 *
 * aabb_draft_commit is aabb_draft_seal, aabb_set_publish and aabb_set_collect in a row. */
#ifndef CORE_SET_STAGING_H
#define CORE_SET_STAGING_H

#include <aabb/draft.h>

/* Writer. The newest version, published or not: the one that the next draft starts from. Valid
 * until the writer next seals, unseals or collects. */
const aabb_version *aabb_set_tip(const aabb_set *set);

/* Writer. Ends the draft and makes it the tip, at `revision`, still unseen by readers. Further
 * drafts chain on it. `revision` is above the tip's by any amount, or equal to it when only the
 * index's shape changed; the version then stands in for the old one and uses up no history. Cannot
 * fail. The result stays valid at least until it is published or unsealed, and can be pinned. */
const aabb_version *aabb_draft_seal(aabb_draft *draft, uint64_t revision);

/* Any thread, even while the writer has a draft open. Makes a sealed version current. Versions are
 * published in the order that they were sealed. Cannot fail. */
void aabb_set_publish(aabb_set *set, const aabb_version *version);

/* Writer, with no draft open and no publish under way. Discards every unpublished version, none of
 * which may be pinned. Cannot fail. */
void aabb_set_unseal(aabb_set *set);

/* Writer. aabb_set_collect, but it frees about `max_blocks` at most. Returns whether more could be
 * freed at once. With nothing to free it costs O(1), however long the history. */
bool aabb_set_collect_some(aabb_set *set, size_t max_blocks);

/* Any thread. Whether versions outside the history remain, so that a later collection may free
 * something. */
bool aabb_set_has_garbage(const aabb_set *set);

/* Any thread, without a lock. All the counted memory that the set holds. What an open draft has
 * taken shows once that is sealed. */
size_t aabb_set_bytes(const aabb_set *set);
/* Any thread, without a lock. The part of that which only versions before the current one hold,
 * whether for the history or for a pin: about what would be freed without them. */
size_t aabb_set_history_bytes(const aabb_set *set);
/* Any thread. The oldest revision that aabb_set_pin_at finds. Later ones may have been skipped. */
uint64_t aabb_set_oldest_revision(aabb_set *set);

/* Any thread. Takes the older half of the past revisions, rounded up, out of the history, which
 * then fills again. Returns whether there were any. */
bool aabb_set_halve_history(aabb_set *set);

/* Writer. The version at `revision` if that is sealed but not yet published, else NULL. Valid like
 * the tip. */
const aabb_version *aabb_set_find_sealed(const aabb_set *set, uint64_t revision);

/* How many restores a set's clock has been through. A copy of the set needs it with the time. */
uint64_t aabb_version_rewind_count(const aabb_version *version);
/* aabb_draft_set_time, for such a copy. The count cannot fall, and if it rises the time may. */
aabb_status aabb_draft_set_clock(aabb_draft *draft, double time_ms, uint64_t rewind_count);

enum {
    AABB_PREFETCH_IDS = 32
};

/* A hint that the next edits are of these ids, of which it heeds the first AABB_PREFETCH_IDS. An
 * edit of a large set mostly waits for memory, and this fetches for all of them at once. */
void aabb_draft_prefetch(const aabb_draft *draft, const aabb_text *ids, size_t count);

/* Whether aabb_draft_expire would look at no more than a few thousand items. Telling is quick. */
bool aabb_draft_expiry_is_quick(const aabb_draft *draft, int64_t now_ms);
/* The same for aabb_draft_restore. */
bool aabb_draft_restore_is_quick(const aabb_draft *draft, const aabb_version *past);

/* Gives each item of a load the deadline that `revise` makes of its tag and its present one. */
typedef int64_t aabb_deadline_reviser(void *context, uint32_t tag, int64_t expires_at_ms);
void aabb_load_revise_deadlines(aabb_load *load, aabb_deadline_reviser *revise, void *context);

/* Makes the draft put off rebuilding any part of the index with more than `max_boxes`. */
void aabb_draft_postpone_rebuilds(aabb_draft *draft, size_t max_boxes);
/* Writer. Whether to take a step of upkeep.h, which rebuilds the index or repacks the memory. */
bool aabb_set_wants_step(const aabb_set *set);
/* Does all the rebuilds that were put off, in the same steps. No entry changes. */
aabb_status aabb_draft_rebuild(aabb_draft *draft);

#endif
