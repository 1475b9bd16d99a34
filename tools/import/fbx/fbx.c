#include "tools/import/fbx/fbx.h"

#include "tools/import/fbx/deform.h"
#include "tools/import/fbx/faces.h"
#include "tools/import/fbx/pose.h"
#include "tools/import/vector.h"

typedef struct reading {
    const source_file *file;
    fbx_document document;
    mesh_list meshes;
    bool is_cloud; /* no model has a face, so vertices count by themselves */
    scene *out;
} reading;

typedef LIST(fbx_object *) object_list;

static bool is_curved_surface(const fbx_object *geometry) {
    static const char *const kinds[] = {"Nurb",  "Nurbs", "NurbsSurface", "TrimNurbsSurface",
                                        "Patch", "Subdiv"};
    bool found = false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        found = found || fbx_kind_is(geometry, kinds[i]);
    }
    return found;
}

static bool add_vertices(const fbx_record *record, scene *out) {
    number_list all = {0};
    bool sound = fbx_numbers(record, &all) && all.count % 3 == 0;
    for (uint32_t i = 0; sound && i < all.count; i += 3) {
        scene_add_vertex(out, vector_of_numbers(&all.at[i]));
    }
    LIST_FREE(all);
    return sound;
}

/* The vertices stay in the geometry's space, unless `posed_by` names a model to take them to the
 * world. Returns what is wrong, or NULL. */
static const char *read_geometry(reading *on, fbx_object *geometry, const fbx_object *posed_by) {
    if (is_curved_surface(geometry)) {
        return "is a NURBS, patch or subdivision surface; convert it to polygons, or export as "
               "glTF";
    }
    bool is_line = fbx_kind_is(geometry, "Line");
    scene *out = on->out;
    uint32_t first = out->vertices.count;
    geometry->first_mesh = on->meshes.count;
    if (!add_vertices(fbx_child(geometry->record, is_line ? "Points" : "Vertices"), out) ||
        !(is_line ? fbx_add_lines : fbx_add_polygons)(geometry->record, first, out, &on->meshes)) {
        return "has damaged vertices or faces; export the file again";
    }
    uint32_t count = out->vertices.count - first;
    if (on->is_cloud && count > 0) {
        scene_add_points(out, first, count);
        LIST_ADD(on->meshes, scene_end_mesh(out));
    }
    geometry->mesh_count = on->meshes.count - geometry->first_mesh;
    if (geometry->mesh_count == 0) {
        return NULL;
    }
    vertex_span vertices = {out->vertices.at + first, count};
    const char *fault = fbx_apply_shapes(geometry, vertices);
    return fault || !posed_by ? fault : fbx_apply_skin(geometry, posed_by, vertices);
}

/* Models share the meshes of a geometry, but for those that were taken to the world. */
static bool place_geometry(reading *on, const fbx_object *model, fbx_object *geometry,
                           bool in_world) {
    fbx_object unshared = *geometry;
    fbx_object *placed = in_world ? &unshared : geometry;
    if (in_world || placed->mesh_count == 0) {
        const char *fault = read_geometry(on, placed, in_world ? model : NULL);
        if (fault) {
            return fbx_refuse(&on->document, model, fault);
        }
    }
    bool left_out = on->file->skip_skinned && fbx_skin_of(geometry);
    for (uint32_t i = 0; i < placed->mesh_count; i++) {
        scene_place_mesh(on->out,
                         left_out ? (scene_mesh){0} : on->meshes.at[placed->first_mesh + i]);
    }
    return true;
}

/* In version 6 a model is its own geometry. */
static object_list geometries_of(fbx_object *model) {
    object_list found = {0};
    if (fbx_child(model->record, "GeometryVersion") || fbx_child(model->record, "Vertices") ||
        fbx_child(model->record, "Points")) {
        LIST_ADD(found, model);
    }
    for (uint32_t i = 0; i < model->children.count; i++) {
        if (model->children.at[i]->type == FBX_GEOMETRY) {
            LIST_ADD(found, model->children.at[i]);
        }
    }
    return found;
}

static bool add_model(reading *on, fbx_object *model) {
    object_list geometries = geometries_of(model);
    bool in_world = false;
    for (uint32_t i = 0; !on->file->skip_skinned && i < geometries.count; i++) {
        in_world = in_world || fbx_skin_of(geometries.at[i]);
    }
    placement to_model = fbx_geometry_placement(model);
    placement to_world = fbx_model_placement(model);
    placement place = in_world ? placement_identity : placement_compose(&to_world, &to_model);
    model->node = scene_add_node(on->out, model->parent ? model->parent->node : NO_PARENT,
                                 model->name, &place);
    bool sound =
        geometries.count > 0 || !on->document.is_version_6 || !fbx_kind_is(model, "Mesh") ||
        fbx_refuse(&on->document, model,
                   "is an instance in a file of version 6; export it as FBX 2011 or later");
    for (uint32_t i = 0; sound && i < geometries.count; i++) {
        sound = place_geometry(on, model, geometries.at[i], in_world);
    }
    LIST_FREE(geometries);
    return sound;
}

static bool add_tree(reading *on, fbx_object *model) {
    bool sound = add_model(on, model);
    for (uint32_t i = 0; sound && i < model->children.count; i++) {
        fbx_object *child = model->children.at[i];
        sound = child->type != FBX_MODEL || child->is_outside_scene || add_tree(on, child);
    }
    return sound;
}

bool fbx_read(const source_file *file, scene *out) {
    reading on = {.file = file, .out = out};
    bool sound = fbx_document_read(&on.document, file->path, file->content) &&
                 fbx_pose_models(&on.document) && add_tree(&on, &on.document.root);
    if (sound && on.meshes.count == 0) {
        scene_free(out);
        on.is_cloud = true;
        sound = add_tree(&on, &on.document.root);
    }
    LIST_FREE(on.meshes);
    fbx_document_free(&on.document);
    return sound;
}
