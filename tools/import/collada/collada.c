#include "tools/import/collada/collada.h"

#include "tools/import/collada/geometry.h"
#include "tools/import/collada/transform.h"
#include "tools/import/report.h"

#include <stdio.h>

enum {
    DEPTH_MAX = 1000,
    NODE_COUNT_MAX = 20 * 1000 * 1000,
};

static bool place_geometry(collada_reading *on, const xml_element *from, const char *attribute) {
    collada_entry *geometry = collada_follow(&on->document, from, attribute, "geometry");
    if (!geometry || !collada_read_geometry(on, geometry)) {
        return false;
    }
    for (uint32_t i = 0; i < geometry->count; i++) {
        scene_place_mesh(on->out, on->meshes.at[geometry->first + i]);
    }
    return true;
}

static bool check_morph(const collada_document *document, const xml_element *morph) {
    const xml_element *input = collada_input(xml_child(morph, "targets"), "MORPH_WEIGHT");
    const collada_entry *source =
        input ? collada_follow(document, input, "source", "source") : NULL;
    if (!source) {
        return !input;
    }
    number_list weights = {0};
    collada_numbers(xml_child(source->element, "float_array"), &weights);
    bool at_rest = true;
    for (uint32_t i = 0; i < weights.count; i++) {
        at_rest = at_rest && weights.at[i] == 0;
    }
    LIST_FREE(weights);
    return at_rest || collada_refuse(document, morph,
                                     "has weights other than zero; apply them, or export as glTF");
}

static bool place_controller(collada_reading *on, const xml_element *instance) {
    const collada_entry *controller = collada_follow(&on->document, instance, "url", "controller");
    if (!controller) {
        return false;
    }
    const xml_element *morph = xml_child(controller->element, "morph");
    if (morph) {
        return check_morph(&on->document, morph) && place_geometry(on, morph, "source");
    }
    scene_place_mesh(on->out, (scene_mesh){0});
    return on->file->skip_skinned ||
           collada_refuse(
               &on->document, instance,
               "is skinned, so bones place it and not its node; export as glTF, or leave "
               "it out with --skip-skinned");
}

typedef struct walk {
    collada_reading reading;
    uint32_t nameless_count;
} walk;

/* Users keep the ids of nameless nodes, so their spelling may never change. */
static uint32_t add_named_node(walk *on, const xml_element *node, uint32_t parent,
                               const placement *place) {
    static const char *const attributes[] = {"name", "id", "sid"};
    char made_up[sizeof "$ColladaAutoName_$_4294967295"] = "";
    if (!*xml_attribute(node, "id") && !*xml_attribute(node, "sid")) {
        snprintf(made_up, sizeof made_up, "$ColladaAutoName_$_%u", on->nameless_count++);
    }
    const char *name = "";
    for (size_t i = 0; !*name && i < sizeof attributes / sizeof *attributes; i++) {
        name = xml_attribute(node, attributes[i]);
    }
    return scene_add_node(on->reading.out, parent, aabb_text_of(*name ? name : made_up), place);
}

static bool may_place_meshes(const xml_element *node) {
    return xml_child(node, "instance_geometry") || xml_child(node, "instance_controller") ||
           xml_child(node, "instance_node") || xml_child(node, "node");
}

/* Every instance has been followed and counted. */
static bool add_tree(walk *on, const xml_element *node, uint32_t parent, placement place) {
    const collada_document *document = &on->reading.document;
    bool sound = !may_place_meshes(node) || collada_enter_node(document, node, &place);
    uint32_t index = add_named_node(on, node, parent, &place);
    for (const xml_element *e = xml_child(node, NULL); sound && e; e = xml_next(e, NULL)) {
        if (xml_is(e, "instance_geometry")) {
            sound = place_geometry(&on->reading, e, "url");
        } else if (xml_is(e, "instance_controller")) {
            sound = place_controller(&on->reading, e);
        }
    }
    for (const xml_element *e = xml_child(node, "node"); sound && e; e = xml_next(e, "node")) {
        sound = add_tree(on, e, index, place);
    }
    const char *tag = "instance_node";
    for (const xml_element *e = xml_child(node, tag); sound && e; e = xml_next(e, tag)) {
        sound = add_tree(on, collada_follow(document, e, "url", "node")->element, index, place);
    }
    return sound;
}

typedef struct tree_size {
    uint32_t count, height;
} tree_size;

/* Instances of instances multiply, so a small file can have any number of nodes. Each instanced
 * tree is measured once, and its entry keeps the result. */
static bool measure_tree(const collada_document *document, const xml_element *node, uint32_t depth,
                         tree_size *size) {
    *size = (tree_size){1, 1};
    for (const xml_element *e = xml_child(node, NULL); e; e = xml_next(e, NULL)) {
        tree_size below = {0};
        if (depth > DEPTH_MAX) {
            size->height = DEPTH_MAX;
        } else if (xml_is(e, "instance_node")) {
            collada_entry *shared = collada_follow(document, e, "url", "node");
            if (!shared) {
                return false;
            }
            below = (tree_size){shared->count, shared->height};
            if (!shared->is_read && !measure_tree(document, shared->element, depth + 1, &below)) {
                return false;
            }
            shared->is_read = true;
            shared->count = below.count;
            shared->height = below.height;
        } else if (xml_is(e, "node") && !measure_tree(document, e, depth + 1, &below)) {
            return false;
        }
        size->count += below.count;
        size->height = below.height >= size->height ? below.height + 1 : size->height;
        if (depth + size->height > DEPTH_MAX || size->count > NODE_COUNT_MAX) {
            return complain(
                "%s has a node that holds itself, or over %d levels of nodes, or over %d "
                "nodes with their instances; export a part of it",
                document->path, DEPTH_MAX, NODE_COUNT_MAX);
        }
    }
    return true;
}

/* NULL after complaining. */
static const xml_element *scene_of(const collada_document *document) {
    const xml_element *chosen =
        xml_child(xml_child(document->root, "scene"), "instance_visual_scene");
    if (chosen) {
        const collada_entry *found = collada_follow(document, chosen, "url", "visual_scene");
        return found ? found->element : NULL;
    }
    const xml_element *only =
        xml_child(xml_child(document->root, "library_visual_scenes"), "visual_scene");
    if (!only || xml_next(only, "visual_scene")) {
        complain("%s names no scene to show; export it again", document->path);
        return NULL;
    }
    return only;
}

/* Forgets what was read from the document, so that its vertices can be read again as points. */
static void restart_as_cloud(walk *on) {
    collada_reading *reading = &on->reading;
    for (uint32_t i = 0; i < reading->document.entries.count; i++) {
        reading->document.entries.at[i].is_read = false;
    }
    scene_free(reading->out);
    reading->meshes.count = 0;
    reading->is_cloud = true;
    on->nameless_count = 0;
}

bool collada_read(const source_file *file, scene *out) {
    walk on = {.reading = {.file = file, .out = out}};
    collada_document *document = &on.reading.document;
    const xml_element *top =
        collada_document_read(document, file->path, file->content) ? scene_of(document) : NULL;
    tree_size size;
    placement root;
    bool sound = top && measure_tree(document, top, 0, &size) &&
                 collada_root_placement(document, &root) && add_tree(&on, top, NO_PARENT, root);
    if (sound && out->face_ends.count == 0) {
        restart_as_cloud(&on);
        sound = add_tree(&on, top, NO_PARENT, root);
    }
    LIST_FREE(on.reading.meshes);
    collada_document_free(document);
    return sound;
}
