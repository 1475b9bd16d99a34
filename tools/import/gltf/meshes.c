#include "tools/import/gltf/meshes.h"

typedef struct pose {
    gltf_object weighted; /* the node or the mesh, whichever gives the morph weights */
    gltf_skin skin;       /* empty if the node has none */
    const placement *world;
} pose;

gltf_meshes gltf_meshes_new(const gltf_document *document, gltf_buffers *buffers,
                            const gltf_tree *tree, scene *out) {
    return (gltf_meshes){
        .buffers = buffers,
        .tree = tree,
        .out = out,
        .of_mesh = gltf_allocate(gltf_count(document, GLTF_MESHES), sizeof(primitive_range)),
        .of_accessor = gltf_allocate(gltf_count(document, GLTF_ACCESSORS), sizeof(vertex_range)),
    };
}

void gltf_meshes_free(gltf_meshes *meshes) {
    LIST_FREE(meshes->primitives);
    free(meshes->of_mesh);
    free(meshes->of_accessor);
}

/* Many primitives may each use a part of one large accessor. */
static bool copy_unposed(gltf_meshes *meshes, const gltf_primitive *from) {
    gltf_object positions =
        gltf_follow(gltf_member(from->object, "attributes"), "POSITION", GLTF_ACCESSORS);
    if (!positions.json) {
        return false;
    }
    vertex_range own = {0};
    vertex_range *vertices = from->decoded ? &own : &meshes->of_accessor[positions.index];
    return (vertices->count > 0 || gltf_add_vertices(from, meshes->out, vertices)) &&
           gltf_add_faces(from, *vertices, false, meshes->out);
}

static bool copy_posed(const gltf_primitive *from, const pose *in, scene *out) {
    vertex_range added;
    if (!gltf_add_vertices(from, out, &added) || added.count == 0) {
        return !from->object.document->failed;
    }
    aabb_vec *vertices = out->vertices.at + added.first;
    if (!gltf_apply_morphs(from, in->weighted, vertices, added.count)) {
        return false;
    }
    if (in->skin.count == 0) {
        return gltf_add_faces(from, added, false, out);
    }
    if (gltf_has_attribute(from->object, "JOINTS_0")) {
        return gltf_apply_skin(from, &in->skin, vertices, added.count) &&
               gltf_add_faces(from, added, placement_mirrors(&in->skin.at[0]), out);
    }
    /* With no joints to follow, it follows its node. */
    for (uint32_t i = 0; i < added.count; i++) {
        vertices[i] = placement_apply(in->world, vertices[i]);
    }
    return gltf_add_faces(from, added, placement_mirrors(in->world), out);
}

static bool copy_primitive(gltf_meshes *meshes, gltf_object object, const pose *in) {
    bool is_posed = in->skin.count > 0 || gltf_has(in->weighted, "weights");
    gltf_primitive from;
    bool sound = gltf_primitive_open(meshes->buffers, object, &from) &&
                 (is_posed ? copy_posed(&from, in, meshes->out) : copy_unposed(meshes, &from));
    gltf_primitive_close(&from);
    return sound;
}

/* With no pose, each is left empty. */
static primitive_range copy_primitives(gltf_meshes *meshes, gltf_object source, const pose *in) {
    uint32_t first = meshes->primitives.count;
    GLTF_FOR_EACH (primitive, source, "primitives") {
        if (!gltf_has(primitive, "attributes")) {
            gltf_damaged(source, "has a primitive that lacks \"attributes\"");
        }
        bool is_copied = in && gltf_has_attribute(primitive, "POSITION") &&
                         copy_primitive(meshes, primitive, in);
        LIST_ADD(meshes->primitives, is_copied ? scene_end_mesh(meshes->out) : (scene_mesh){0});
    }
    return (primitive_range){first, meshes->primitives.count - first};
}

primitive_range gltf_copy_mesh(gltf_meshes *meshes, gltf_object node, const placement *world) {
    gltf_object source = gltf_follow(node, "mesh", GLTF_MESHES);
    bool has_weights = gltf_first(node, "weights").json;
    pose in = {.weighted = has_weights ? node : source, .world = world};
    if (gltf_has(node, "skin")) {
        gltf_skin_read(meshes->buffers, meshes->tree, gltf_follow(node, "skin", GLTF_SKINS),
                       &in.skin);
    }
    primitive_range own = {0};
    bool is_shared = source.json && !has_weights && !gltf_has(node, "skin");
    primitive_range *copied = is_shared ? &meshes->of_mesh[source.index] : &own;
    if (copied->count == 0) {
        *copied = copy_primitives(meshes, source, &in);
    }
    LIST_FREE(in.skin);
    return *copied;
}

primitive_range gltf_skip_mesh(gltf_meshes *meshes, gltf_object node) {
    return copy_primitives(meshes, gltf_follow(node, "mesh", GLTF_MESHES), NULL);
}

void gltf_place_primitives(const gltf_meshes *meshes, primitive_range placed) {
    for (uint32_t i = 0; i < placed.count; i++) {
        scene_place_mesh(meshes->out, meshes->primitives.at[placed.first + i]);
    }
}
