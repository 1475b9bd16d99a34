/* Each node of the id map has a bound that no deadline below it precedes. A write only ever lowers
 * bounds, so putting a deadline off costs nothing. The bound that it leaves too early is raised
 * here, by the first search that finds nothing due below it. */
#include "core/memory/memory.h"
#include "core/set/id_node.h"
#include "core/set/prune.h"
#include "core/set/set_internal.h"

/* Counts what is due, and lists it too unless `due` is NULL. */
static size_t find_due(aabb_id_node *node, int64_t now_ms, const aabb_entry **due) {
    if (!node || node->soonest_ms > now_ms) {
        return 0;
    }
    size_t count = 0;
    node->soonest_ms = INT64_MAX;
    for (unsigned slot = 0; slot < node->count; slot++) {
        const aabb_entry *entry = node->child[slot];
        if (node->level > 0) {
            count += find_due(node->child[slot], now_ms, due ? due + count : NULL);
        } else if (aabb_deadline_of(entry) <= now_ms && due) {
            due[count++] = entry;
        } else {
            count += aabb_deadline_of(entry) <= now_ms;
        }
        aabb_id_node_admit_deadline(node, aabb_id_node_soonest(node, slot));
    }
    return count;
}

/* Takes the slots that find_due would look at from `left`. False once there are too few. */
static bool afford_search(const aabb_id_node *node, int64_t now_ms, size_t *left) {
    if (!node || node->soonest_ms > now_ms) {
        return true;
    }
    if (node->count > *left) {
        return false;
    }
    *left -= node->count;
    for (unsigned slot = 0; node->level > 0 && slot < node->count; slot++) {
        if (!afford_search(node->child[slot], now_ms, left)) {
            return false;
        }
    }
    return true;
}

bool aabb_draft_expiry_is_quick(const aabb_draft *draft, int64_t now_ms) {
    enum {
        QUICK_SLOTS = 2048
    };
    return afford_search(draft->record->version.ids.root, now_ms, &(size_t){QUICK_SLOTS});
}

int64_t aabb_set_next_deadline(const aabb_set *set) {
    const aabb_id_node *root = set->tip->version.ids.root;
    return root ? root->soonest_ms : INT64_MAX;
}

aabb_status aabb_draft_expire(aabb_draft *draft, int64_t now_ms, size_t *count) {
    aabb_id_node *root = draft->record->version.ids.root;
    now_ms -= now_ms == INT64_MAX; /* which stands for no deadline */
    *count = find_due(root, now_ms, NULL);
    if (*count == 0) {
        return AABB_OK;
    }
    const aabb_entry **due = aabb_alloc(*count * sizeof *due);
    if (!due) {
        return AABB_NO_MEMORY;
    }
    aabb_status status = aabb_draft_prune(draft, due, find_due(root, now_ms, due));
    aabb_free(due, *count * sizeof *due);
    return status;
}
