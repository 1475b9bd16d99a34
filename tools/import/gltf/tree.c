#include "tools/import/gltf/tree.h"

#include "tools/import/gltf/transform.h"

enum {
    /* Nodes that share their children can double the visits at each level. */
    REPEATED_VISITS_MAX = 1 << 20
};

typedef struct gltf_node_state {
    uint32_t first_visit;
    bool is_visited, is_child, is_on_path;
} node_state;

/* A node on the path from the root. The path is a list because it may be too long for recursion. */
typedef struct level {
    uint32_t visit;
    gltf_object next_child;
} level;

typedef struct traversal {
    gltf_document *document;
    gltf_tree *tree;
    placement roots;
    LIST(level) path;
    uint32_t repeated_visits;
} traversal;

static void enter(traversal *on, gltf_object node, uint32_t parent) {
    if (!node.json) {
        return;
    }
    gltf_tree *tree = on->tree;
    node_state *state = &tree->nodes[node.index];
    if (state->is_on_path) {
        gltf_damaged(node, "is its own ancestor");
    } else if (!state->is_visited) {
        state->first_visit = tree->visits.count;
    } else if (++on->repeated_visits > REPEATED_VISITS_MAX) {
        gltf_damaged(gltf_root(on->document), "repeats nodes under other parents over %d times",
                     REPEATED_VISITS_MAX);
    }
    state->is_visited = state->is_on_path = true;
    placement local = gltf_placement_of_node(node);
    placement world = placement_compose(
        parent == NO_PARENT ? &on->roots : &tree->visits.at[parent].world, &local);
    LIST_ADD(on->path, (level){tree->visits.count, gltf_first(node, "children")});
    LIST_ADD(tree->visits, (gltf_visit){world, node.index, parent});
}

static void visit_root(traversal *on, gltf_object root) {
    enter(on, root, NO_PARENT);
    while (on->path.count > 0 && !on->document->failed) {
        level *last = &on->path.at[on->path.count - 1];
        gltf_object child = last->next_child;
        if (child.json) {
            last->next_child = gltf_next(child);
            enter(on, gltf_resolve(child, GLTF_NODES), last->visit);
        } else {
            on->tree->nodes[on->tree->visits.at[last->visit].node].is_on_path = false;
            on->path.count--;
        }
    }
}

/* Visits the nodes that have no parent and are not yet visited. */
static void visit_other_roots(traversal *on) {
    uint32_t count = gltf_count(on->document, GLTF_NODES);
    node_state *states = on->tree->nodes;
    for (uint32_t i = 0; i < count; i++) {
        GLTF_FOR_EACH (item, gltf_element(on->document, GLTF_NODES, i), "children") {
            gltf_object child = gltf_resolve(item, GLTF_NODES);
            if (child.json) {
                states[child.index].is_child = true;
            }
        }
    }
    for (uint32_t i = 0; i < count && !on->document->failed; i++) {
        if (!states[i].is_child && !states[i].is_visited) {
            visit_root(on, gltf_element(on->document, GLTF_NODES, i));
        }
    }
}

static void visit_all_nodes(traversal *on) {
    visit_other_roots(on);
    for (uint32_t i = 0; i < gltf_count(on->document, GLTF_NODES); i++) {
        if (!on->tree->nodes[i].is_visited) {
            gltf_damaged(gltf_element(on->document, GLTF_NODES, i), "has a cycle of ancestors");
        }
    }
    on->tree->scene_visits = on->tree->visits.count;
}

static void visit_scene(traversal *on) {
    gltf_object root = gltf_root(on->document);
    gltf_object chosen = gltf_has(root, "scene") ? gltf_follow(root, "scene", GLTF_SCENES)
                                                 : gltf_element(on->document, GLTF_SCENES, 0);
    GLTF_FOR_EACH (item, chosen, "nodes") {
        visit_root(on, gltf_resolve(item, GLTF_NODES));
    }
    on->tree->scene_visits = on->tree->visits.count;
    if (gltf_count(on->document, GLTF_SKINS) > 0) {
        visit_other_roots(on);
    }
}

bool gltf_tree_build(gltf_document *document, gltf_tree *out) {
    *out =
        (gltf_tree){.nodes = gltf_allocate(gltf_count(document, GLTF_NODES), sizeof *out->nodes)};
    traversal on = {.document = document, .tree = out, .roots = gltf_placement_of_roots(document)};
    if (gltf_count(document, GLTF_SCENES) > 0) {
        visit_scene(&on);
    } else {
        visit_all_nodes(&on);
    }
    LIST_FREE(on.path);
    return !document->failed;
}

void gltf_tree_free(gltf_tree *tree) {
    LIST_FREE(tree->visits);
    free(tree->nodes);
}

const placement *gltf_joint_placement(const gltf_tree *tree, uint32_t node) {
    const node_state *state = &tree->nodes[node];
    return state->is_visited ? &tree->visits.at[state->first_visit].world : NULL;
}
