#include "tools/import/gltf/nodes.h"

#include "tools/import/gltf/meshes.h"
#include "tools/import/gltf/transform.h"

#include <stdio.h>

typedef struct copying {
    gltf_document *document;
    bool skip_skinned;
    gltf_meshes meshes;
    uint32_t *node_of_visit; /* in the scene */
    scene *out;
} copying;

/* An accessor that is absent stays closed, and so has no elements. */
typedef struct instances {
    gltf_accessor translations, rotations, scales;
    uint32_t count;
} instances;

static bool open_part(gltf_buffers *buffers, gltf_object attributes, const char *name,
                      gltf_shape shape, gltf_accessor *part, uint32_t *count) {
    if (!gltf_has(attributes, name)) {
        return true;
    }
    bool sound = gltf_accessor_open(buffers, attributes, name, shape, *count, part);
    *count = part->count;
    return sound;
}

static placement placement_of_instance(const instances *all, uint32_t index) {
    gltf_trs parts = gltf_trs_identity;
    if (all->translations.count > 0) {
        gltf_accessor_read(&all->translations, index, GLTF_VEC3, parts.translation);
    }
    if (all->rotations.count > 0) {
        gltf_accessor_read(&all->rotations, index, GLTF_VEC4, parts.rotation);
    }
    if (all->scales.count > 0) {
        gltf_accessor_read(&all->scales, index, GLTF_VEC3, parts.scale);
    }
    return gltf_placement_of_trs(&parts);
}

/* Each becomes a child of the latest node, with that node's name. */
static void add_instances(copying *on, gltf_object attributes, aabb_text name,
                          primitive_range primitives) {
    uint32_t parent = on->out->nodes.count - 1;
    placement frame = on->out->nodes.at[parent].place;
    gltf_buffers *buffers = on->meshes.buffers;
    instances all = {.count = GLTF_ANY_COUNT};
    if (open_part(buffers, attributes, "TRANSLATION", GLTF_VEC3, &all.translations, &all.count) &&
        open_part(buffers, attributes, "ROTATION", GLTF_VEC4, &all.rotations, &all.count) &&
        open_part(buffers, attributes, "SCALE", GLTF_VEC3, &all.scales, &all.count)) {
        for (uint32_t i = 0; i < all.count; i++) {
            placement local = placement_of_instance(&all, i);
            placement world = placement_compose(&frame, &local);
            scene_add_node(on->out, parent, name, &world);
            gltf_place_primitives(&on->meshes, primitives);
        }
    }
    gltf_accessor_close(&all.translations);
    gltf_accessor_close(&all.rotations);
    gltf_accessor_close(&all.scales);
}

static void add_mesh(copying *on, gltf_object node, aabb_text name, const placement *world) {
    bool is_skinned = gltf_has(node, "skin");
    if (is_skinned && on->skip_skinned) {
        gltf_place_primitives(&on->meshes, gltf_skip_mesh(&on->meshes, node));
        return;
    }
    primitive_range primitives = gltf_copy_mesh(&on->meshes, node, world);
    gltf_object attributes =
        gltf_member(gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (!gltf_has(attributes, "TRANSLATION") && !gltf_has(attributes, "ROTATION") &&
        !gltf_has(attributes, "SCALE")) {
        gltf_place_primitives(&on->meshes, primitives);
    } else if (is_skinned) {
        gltf_refuse(on->document,
                    "has GPU instances of the skinned mesh \"%s\", which glTF does not define; "
                    "export a node for each, or leave it out with --skip-skinned",
                    name.bytes);
    } else {
        add_instances(on, attributes, name, primitives);
    }
}

/* Returns its index in the scene. */
static uint32_t add_node(copying *on, const gltf_visit *visit) {
    gltf_object node = gltf_element(on->document, GLTF_NODES, visit->node);
    aabb_text name = aabb_text_of(gltf_string_or(node, "name", ""));
    char numbered[sizeof "nodes[4294967295]"];
    if (name.length == 0) {
        snprintf(numbered, sizeof numbered, "nodes[%u]", node.index);
        name = aabb_text_of(numbered);
    }
    uint32_t parent = visit->parent == NO_PARENT ? NO_PARENT : on->node_of_visit[visit->parent];
    /* Joints alone place a skinned mesh. */
    const placement *place = gltf_has(node, "skin") ? &placement_identity : &visit->world;
    uint32_t index = scene_add_node(on->out, parent, name, place);
    if (gltf_has(node, "mesh")) {
        add_mesh(on, node, name, &visit->world);
    }
    return index;
}

bool gltf_copy_nodes(gltf_document *document, bool skip_skinned, scene *out) {
    gltf_tree tree;
    gltf_tree_build(document, &tree);
    gltf_buffers *buffers = gltf_buffers_new(document);
    copying on = {
        .document = document,
        .skip_skinned = skip_skinned,
        .meshes = gltf_meshes_new(document, buffers, &tree, out),
        .node_of_visit = gltf_allocate(tree.scene_visits, sizeof *on.node_of_visit),
        .out = out,
    };
    for (uint32_t i = 0; i < tree.scene_visits && !document->failed; i++) {
        on.node_of_visit[i] = add_node(&on, &tree.visits.at[i]);
    }
    if (out->meshes.count == 0 && gltf_count(document, GLTF_MESHES) > 0) {
        gltf_refuse(document, "has no meshes in its default scene; export the scene that has them");
    }
    free(on.node_of_visit);
    gltf_meshes_free(&on.meshes);
    gltf_buffers_free(buffers);
    gltf_tree_free(&tree);
    return !document->failed;
}
