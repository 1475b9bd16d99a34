/* There are two ways to the answer: test each change against the region, or ask both versions and
 * compare. Which is cheaper is not known beforehand, so they take turns, with an allowance that
 * grows fourfold each round. The total stays within a small factor of the cheaper. */
#include "core/query/search.h"
#include "core/query/shortlist.h"
#include "core/set/version_internal.h"

#include <aabb/changes.h>

enum {
    FIRST_ALLOWANCE = 256,
    STEPS_PER_CHANGE = 4,
};

void aabb_changes_free(aabb_changes *changes) {
    aabb_hits_free(&changes->entered);
    aabb_hits_free(&changes->exited);
    aabb_hits_free(&changes->changed);
}

typedef struct comparison {
    const aabb_scope *scope;
    const aabb_region *was, *is;
    aabb_changes *changes;
    size_t allowance; /* of changes or matches still to be looked at */
    aabb_work trial;  /* of a search that may be given up */
    aabb_status status;
} comparison;

static void restart(comparison *self, size_t allowance) {
    aabb_changes *changes = self->changes;
    changes->entered.count = changes->exited.count = changes->changed.count = 0;
    self->allowance = allowance;
}

/* Either is NULL if it is not in its answer. */
static bool file_change(comparison *self, const aabb_entry *before, const aabb_entry *after) {
    aabb_changes *changes = self->changes;
    aabb_hits *list = !before ? &changes->entered : after ? &changes->changed : &changes->exited;
    aabb_hit hit = {.entry = after ? after : before, .source = after != NULL};
    if (!aabb_entries_are_same(before, after) && !aabb_hits_append(list, hit)) {
        self->status = AABB_NO_MEMORY;
    } else if (!aabb_work_spend(self->scope->work, STEPS_PER_CHANGE)) {
        self->status = AABB_INTERRUPTED;
    }
    return self->status == AABB_OK;
}

static const aabb_entry *if_it_matches(const comparison *self, const aabb_entry *entry) {
    const aabb_scope *scope = self->scope;
    bool matches = entry && (!scope->masked || entry->layers & scope->mask) &&
                   aabb_region_matches(self->is, entry->box) && !scope_excludes(scope, entry);
    return matches ? entry : NULL;
}

static bool test_change(void *context, const aabb_entry *before, const aabb_entry *after) {
    comparison *self = context;
    return file_change(self, if_it_matches(self, before), if_it_matches(self, after)) &&
           --self->allowance > 0;
}

static aabb_scope only_version(const aabb_scope *both, size_t index) {
    aabb_scope one = *both;
    one.versions += index;
    one.version_count = 1;
    return one;
}

static bool use_allowance(comparison *self, size_t amount) {
    self->allowance -= amount < self->allowance ? amount : self->allowance;
    return self->allowance > 0;
}

static bool count_match(void *context, const aabb_hit *hit) {
    (void)hit;
    return use_allowance(context, 1);
}

/* A search can be long and find nothing, so its steps count too. */
static bool count_steps(void *context) {
    comparison *self = context;
    uint64_t steps = self->trial.steps;
    self->trial.steps = self->trial.asked_at = 0;
    if (!aabb_work_spend(self->scope->work, steps)) {
        self->status = AABB_INTERRUPTED;
    }
    return self->status == AABB_OK && use_allowance(self, steps / STEPS_PER_CHANGE);
}

static bool is_quick_to_search(comparison *self) {
    aabb_scope scope = *self->scope;
    scope.work = &self->trial;
    self->trial = (aabb_work){.keep_going = count_steps, .context = self};
    return aabb_visit_region(&scope, self->is, count_match, self) == AABB_OK && count_steps(self);
}

static void ask(comparison *self, size_t version, const aabb_region *region, aabb_hits *answer) {
    aabb_scope scope = only_version(self->scope, version);
    if (region && self->status == AABB_OK) {
        self->status = aabb_query_region(&scope, region, (aabb_text){0}, SIZE_MAX, answer);
    }
}

static void compare_answers(comparison *self) {
    aabb_hits old = {0};
    aabb_hits new = {0};
    ask(self, 0, self->was, &old);
    ask(self, 1, self->is, &new);
    for (size_t i = 0, j = 0; self->status == AABB_OK && (i < old.count || j < new.count);) {
        int order = (i == old.count) - (j == new.count);
        if (order == 0) {
            order = aabb_text_compare(aabb_id_of(old.hit[i].entry), aabb_id_of(new.hit[j].entry));
        }
        const aabb_entry *before = order <= 0 ? old.hit[i++].entry : NULL;
        const aabb_entry *after = order >= 0 ? new.hit[j++].entry : NULL;
        file_change(self, before, after);
    }
    aabb_hits_free(&old);
    aabb_hits_free(&new);
}

static bool are_equal(const aabb_region *a, const aabb_region *b) {
    if (!a || !b || a->relation != b->relation || a->shape != b->shape) {
        return false;
    }
    if (a->shape == AABB_SHAPE_PLANES) {
        return a->planes == b->planes && a->plane_count == b->plane_count;
    }
    if (a->shape == AABB_SHAPE_BOX) {
        return aabb_box_equals(a->box, b->box);
    }
    aabb_vec p = a->sphere.center;
    aabb_vec q = b->sphere.center;
    return a->sphere.radius == b->sphere.radius && p.x == q.x && p.y == q.y && p.z == q.z;
}

/* Returns whether it is settled, for good or ill, without comparing answers. */
static bool test_changes(comparison *self) {
    const aabb_version *const *versions = self->scope->versions;
    for (size_t allowance = FIRST_ALLOWANCE;; allowance *= 4) {
        restart(self, allowance);
        if (aabb_id_map_diff(&versions[0]->ids, &versions[1]->ids, test_change, self) ||
            self->status != AABB_OK) {
            return true;
        }
        restart(self, allowance);
        if (is_quick_to_search(self) || self->status != AABB_OK) {
            return false;
        }
    }
}

aabb_status aabb_query_changes(const aabb_scope *scope, const aabb_region *was,
                               const aabb_region *is, aabb_changes *changes) {
    comparison self = {.scope = scope, .was = was, .is = is, .changes = changes};
    if (scope->version_count != 2 || scope->interpolation) {
        return AABB_INVALID;
    }
    restart(&self, 0);
    if (are_equal(was, is)) {
        /* A search of no versions checks the region. */
        self.status = aabb_visit_region(&(aabb_scope){0}, is, count_match, &self);
        if (self.status != AABB_OK || test_changes(&self)) {
            return self.status;
        }
    }
    compare_answers(&self);
    return self.status;
}
