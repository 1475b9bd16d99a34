/* Only a box that changed can make or break a pair. So for each, the pairs that it is in on one
 * side are looked up, and kept if they are no pair on the other. */
#include "core/pairs/pair_list.h"
#include "core/pairs/pairing.h"
#include "core/set/version_internal.h"

#include <aabb/changes.h>

enum {
    STEPS_TO_LOOK_UP = 4
};

void aabb_pair_changes_free(aabb_pair_changes *changes) {
    aabb_pairs_free(&changes->entered);
    aabb_pairs_free(&changes->exited);
    changes->truncated = false;
}

typedef struct comparison {
    const aabb_version *before, *after;
    const aabb_pairing *pairing;
    size_t room;
    aabb_work *work;
    aabb_pair_changes *changes;
    aabb_status status;
} comparison;

/* One changed box, as it is on one side. */
typedef struct side {
    comparison *whole;
    const aabb_entry *entry;
    const aabb_entry *counterpart; /* its namesake on the other side, if any */
    const aabb_version *other;
    aabb_pairs *only_here;
} side;

static bool is_placed_alike(const aabb_entry *a, const aabb_entry *b) {
    return a && b && a->layers == b->layers && aabb_box_equals(a->box, b->box);
}

static bool keep_if_only_here(void *context, const aabb_pair *pair) {
    const side *self = context;
    comparison *whole = self->whole;
    bool is_a = pair->a == self->entry;
    const aabb_entry *partner = is_a ? pair->b : pair->a;
    const aabb_entry *partner_there =
        whole->pairing->other ? partner : aabb_version_find(self->other, aabb_id_of(partner));
    if (!aabb_work_spend(whole->work, STEPS_TO_LOOK_UP)) {
        whole->status = AABB_INTERRUPTED;
        return false;
    }
    /* If both changed, both come by here, and a's visit speaks for the pair. */
    if (!is_a && !is_placed_alike(partner, partner_there)) {
        return true;
    }
    if (self->counterpart && partner_there &&
        aabb_pairing_matches(whole->pairing, is_a ? self->counterpart : partner_there,
                             is_a ? partner_there : self->counterpart)) {
        return true;
    }
    whole->changes->truncated = whole->room-- == 0;
    if (!whole->changes->truncated && !aabb_pairs_append(self->only_here, *pair)) {
        whole->status = AABB_NO_MEMORY;
    }
    return whole->status == AABB_OK && !whole->changes->truncated;
}

static bool look_around(const aabb_version *version, side here) {
    comparison *whole = here.whole;
    aabb_status status = here.entry ? aabb_visit_pairs_of(version, whole->pairing, here.entry,
                                                          whole->work, keep_if_only_here, &here)
                                    : AABB_OK;
    whole->status = status != AABB_OK ? status : whole->status;
    return whole->status == AABB_OK && !whole->changes->truncated;
}

static bool follow_change(void *context, const aabb_entry *before, const aabb_entry *after) {
    comparison *self = context;
    aabb_pair_changes *changes = self->changes;
    if (!aabb_work_spend(self->work, STEPS_TO_LOOK_UP)) {
        self->status = AABB_INTERRUPTED;
        return false;
    }
    return is_placed_alike(before, after) ||
           (look_around(self->before, (side){self, before, after, self->after, &changes->exited}) &&
            look_around(self->after, (side){self, after, before, self->before, &changes->entered}));
}

aabb_status aabb_query_pair_changes(const aabb_version *before, const aabb_version *after,
                                    const aabb_pairing *pairing, size_t limit, aabb_work *work,
                                    aabb_pair_changes *changes) {
    if (!pairing_is_valid(pairing)) {
        return AABB_INVALID;
    }
    changes->entered.count = changes->exited.count = 0;
    changes->truncated = false;
    comparison self = {before, after, pairing, limit, work, changes, AABB_OK};
    if (!aabb_id_map_diff(&before->ids, &after->ids, follow_change, &self)) {
        return self.status;
    }
    aabb_status status = aabb_pairs_sort(&changes->entered, work);
    return status == AABB_OK ? aabb_pairs_sort(&changes->exited, work) : status;
}
