/* Reading the id map: lookups, scans and differences. */
#include "core/memory/cache.h"
#include "core/set/id_map.h"
#include "core/set/id_node.h"

#include <assert.h>

/* The slot where `id` belongs, given that it starts with the node's shared bytes: the last whose
 * least id is not above it, or else the first. In a leaf it may be the next, if that alone has the
 * head of `id`, since the caller compares the two anyway. */
__attribute__((always_inline)) static inline unsigned slot_for(const aabb_id_node *node,
                                                               aabb_text id) {
    uint64_t head = aabb_id_head(id, node->shared_bytes);
    unsigned slot = aabb_id_node_slot_by_head(node, head);
    return aabb_id_node_is_tie(node, slot, head) ? aabb_id_node_break_tie(node, id, slot) : slot;
}

/* How much of a child of a node at `level` a reader is sure to want. */
static size_t child_bytes(unsigned level) {
    return level > 0 ? sizeof(aabb_id_node) : sizeof(aabb_entry);
}

static void step(aabb_id_path *path, aabb_id_node *node, unsigned slot) {
    assert(node->level < AABB_ID_MAP_MAX_LEVELS && slot <= node->count);
    path->node[node->level] = node;
    path->slot[node->level] = (uint8_t)slot;
}

/* Shared bytes are skipped unseen: an id that is in the map has them, and one that is not fails the
 * comparison in the leaf wherever it lands. */
aabb_entry *aabb_id_map_find(const aabb_id_map *map, aabb_text id, aabb_id_path *path) {
    aabb_id_node *node = map->root;
    path->levels = node ? node->level + 1 : 0;
    if (!node) {
        return NULL;
    }
    while (node->level > 0) {
        unsigned slot = slot_for(node, id);
        step(path, node, slot);
        node = node->child[slot];
        aabb_prefetch_lines(node, sizeof *node);
    }
    unsigned slot = slot_for(node, id);
    step(path, node, slot);
    return aabb_ids_equal(aabb_id_of(node->child[slot]), id) ? node->child[slot] : NULL;
}

/* Leads the path to before the first entry below `node`, or past the last. */
static void follow_edge(aabb_id_path *path, aabb_id_node *node, bool to_end) {
    while (node->level > 0) {
        unsigned slot = to_end ? node->count - 1 : 0;
        step(path, node, slot);
        node = node->child[slot];
    }
    step(path, node, to_end ? node->count : 0);
}

/* The lookup went right as far as the first node whose shared bytes `id` lacks, and there `id` is
 * beyond one end. Any entry of the leaf that it reached has the shared bytes of the whole path. */
aabb_entry *aabb_id_map_seek(const aabb_id_map *map, aabb_text id, aabb_id_path *path) {
    aabb_entry *entry = aabb_id_map_find(map, id, path);
    if (entry || !map->root) {
        return entry;
    }
    aabb_text sample = aabb_id_of(path->node[0]->child[path->slot[0]]);
    size_t shared = aabb_ids_shared_bytes(id, sample);
    bool is_after = aabb_text_compare(id, sample) > 0;
    path->slot[0] += is_after;
    for (unsigned level = path->levels; level-- > 0;) {
        if (path->node[level]->shared_bytes > shared) {
            follow_edge(path, path->node[level], is_after);
            break;
        }
    }
    return NULL;
}

/* Stands on a child of the path's node at `level`: an entry at level 0, else a subtree. Past the
 * end, `level` is the path's `levels`. */
typedef struct cursor {
    aabb_id_path path;
    unsigned level;
} cursor;

static bool cursor_is_done(const cursor *at) {
    return at->level == at->path.levels;
}

static void *cursor_child(const cursor *at) {
    return at->path.node[at->level]->child[at->path.slot[at->level]];
}

/* Passes `children` of the current node, and climbs out of the nodes that this finishes. */
static void cursor_pass(cursor *at, unsigned children) {
    aabb_id_path *path = &at->path;
    while (!cursor_is_done(at)) {
        path->slot[at->level] += children;
        if (path->slot[at->level] < path->node[at->level]->count) {
            return;
        }
        at->level++;
        children = 1;
    }
}

static void cursor_enter(cursor *at) {
    assert(at->level > 0);
    step(&at->path, cursor_child(at), 0);
    at->level--;
}

static void cursor_start(cursor *at, const aabb_id_map *map) {
    at->level = at->path.levels = 0;
    if (map->root) {
        step(&at->path, map->root, 0);
        at->level = map->root->level;
        at->path.levels = at->level + 1;
    }
}

/* Passes the next entry and returns it, or NULL at the end. */
static const aabb_entry *cursor_take(cursor *at) {
    if (cursor_is_done(at)) {
        return NULL;
    }
    if (at->level > 0) {
        while (at->level > 0) {
            cursor_enter(at);
        }
        const aabb_id_node *leaf = at->path.node[0];
        for (unsigned slot = 0; slot < leaf->count; slot++) {
            aabb_prefetch(leaf->child[slot], sizeof(aabb_entry));
        }
    }
    const aabb_entry *entry = cursor_child(at);
    cursor_pass(at, 1);
    return entry;
}

bool aabb_id_map_scan(const aabb_id_map *map, aabb_text first, aabb_entry_visitor *visit,
                      void *context) {
    cursor at = {.level = 0};
    aabb_id_map_seek(map, first, &at.path);
    cursor_pass(&at, 0);
    for (const aabb_entry *entry; (entry = cursor_take(&at));) {
        if (!visit(context, entry)) {
            return false;
        }
    }
    return true;
}

/* How many children from here on are the same in both cursors' current nodes. */
static unsigned common_run(const cursor *a, const cursor *b) {
    const aabb_id_node *node_a = a->path.node[a->level];
    const aabb_id_node *node_b = b->path.node[b->level];
    unsigned slot_a = a->path.slot[a->level];
    unsigned slot_b = b->path.slot[b->level];
    unsigned run = 0;
    while (slot_a + run < node_a->count && slot_b + run < node_b->count &&
           node_a->child[slot_a + run] == node_b->child[slot_b + run]) {
        run++;
    }
    return run;
}

/* Enters two subtrees of one height, and asks for the children that seem to differ all at once. */
static void enter_both(cursor *a, cursor *b) {
    const aabb_id_node *node_a = cursor_child(a);
    const aabb_id_node *node_b = cursor_child(b);
    cursor_enter(a);
    cursor_enter(b);
    for (unsigned slot = 0; slot < node_a->count && slot < node_b->count; slot++) {
        if (node_a->child[slot] != node_b->child[slot]) {
            aabb_prefetch(node_a->child[slot], child_bytes(a->level));
            aabb_prefetch(node_b->child[slot], child_bytes(a->level));
        }
    }
}

/* Passes what the two have in common, until they stand on different entries or one is done. A
 * shared subtree that is entered too early costs only its left edge: the cursors meet there.
 *
 * Maps that were built apart share entries but no nodes. So that such a walk can be counted and
 * stopped, it also ends on a shared entry after every few leaves. */
static void pass_common(cursor *a, cursor *b) {
    enum {
        MAX_LEAF_RUNS = 4
    };
    for (unsigned leaf_runs = 0; !cursor_is_done(a) && !cursor_is_done(b);) {
        unsigned run = common_run(a, b);
        if (run > 0 && (a->level > 0 || leaf_runs++ < MAX_LEAF_RUNS)) {
            cursor_pass(a, run);
            cursor_pass(b, run);
        } else if (a->level != b->level) {
            cursor_enter(a->level > b->level ? a : b);
        } else if (a->level > 0) {
            enter_both(a, b);
        } else {
            return;
        }
    }
}

bool aabb_id_map_diff(const aabb_id_map *before, const aabb_id_map *after,
                      aabb_change_visitor *visit, void *context) {
    cursor old;
    cursor new;
    cursor_start(&old, before);
    cursor_start(&new, after);
    for (;;) {
        pass_common(&old, &new);
        int order = (int)cursor_is_done(&old) - (int)cursor_is_done(&new);
        if (order == 0) {
            if (cursor_is_done(&old)) {
                return true;
            }
            order =
                aabb_text_compare(aabb_id_of(cursor_child(&old)), aabb_id_of(cursor_child(&new)));
        }
        const aabb_entry *gone = order <= 0 ? cursor_take(&old) : NULL;
        const aabb_entry *come = order >= 0 ? cursor_take(&new) : NULL;
        if (!visit(context, gone, come)) {
            return false;
        }
    }
}
