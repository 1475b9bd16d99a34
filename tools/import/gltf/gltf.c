#include "tools/import/gltf/gltf.h"

#include "tools/import/assimp/assimp.h"
#include "tools/import/gltf/nodes.h"

#include <fnmatch.h>

/* The extensions that a file may require. */
static const char *const accepted[] = {
    /* These are read. */
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_accessor_float64",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    /* These are about looks, sound, behavior or metadata, and move no vertex. */
    "*_animation_*",
    "*_audio*",
    "*_features",
    "*_image_*",
    "*_lights_*",
    "*_materials_*",
    "*_metadata",
    "*_physics_*",
    "*_technique*",
    "*_texture_*",
    "CESIUM_primitive_outline",
    "EXT_mesh_manifold",
    "KHR_blend",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_*",
    "KHR_xmp*",
    "MSFT_lod",
    "MSFT_packing_*",
    "VRM*",
};

static bool is_accepted(const char *extension) {
    for (size_t i = 0; i < sizeof accepted / sizeof *accepted; i++) {
        if (fnmatch(accepted[i], extension, 0) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_version_2(gltf_object root) {
    if (!gltf_has(root, "asset")) {
        return gltf_refuse(root.document, "is JSON but not glTF, since it has no \"asset\"; "
                                          "export the scene as glTF or GLB");
    }
    const char *version = gltf_string_or(gltf_member(root, "asset"), "version", "2.0");
    if (strtol(version, NULL, 10) > 2) {
        return gltf_refuse(root.document, "is glTF %.20s; export it as glTF 2.0", version);
    }
    GLTF_FOR_EACH (item, root, "extensionsRequired") {
        const char *name = cJSON_GetStringValue(item.json);
        if (name && !is_accepted(name)) {
            gltf_refuse(root.document,
                        "requires %.100s, an unknown extension that may change its geometry; "
                        "export it without that",
                        name);
        }
    }
    return !root.document->failed;
}

/* Version 1.0 has objects where 2.0 has arrays. */
static bool is_version_1(gltf_object root) {
    return cJSON_IsObject(gltf_member(root, "meshes").json);
}

/* What assimp would ignore in it, or NULL. */
static const char *misread_in_version_1(gltf_object root) {
    GLTF_FOR_EACH (item, root, "extensionsUsed") {
        const char *name = cJSON_GetStringValue(item.json);
        if (name && (strcmp(name, "CESIUM_RTC") == 0 || strstr(name, "_quantized_") ||
                     strstr(name, "_compression"))) {
            return name;
        }
    }
    return gltf_count(root.document, GLTF_SKINS) > 0 ? "skins" : NULL;
}

static bool read_version_1(gltf_object root, const source_file *file, scene *out) {
    const char *feature = misread_in_version_1(root);
    if (feature) {
        gltf_refuse(root.document, "is glTF 1.0 with %.100s; convert it to glTF 2.0", feature);
    }
    return (!root.document->failed && assimp_read(file, out)) ||
           gltf_refuse(root.document,
                       "is glTF 1.0, which only assimp reads; convert it to glTF 2.0");
}

bool gltf_read(const source_file *file, scene *out) {
    gltf_document document;
    bool sound = gltf_document_parse(&document, file);
    gltf_object root = gltf_root(&document);
    if (sound && is_version_1(root)) {
        sound = read_version_1(root, file, out);
    } else if (sound) {
        sound = check_version_2(root) && gltf_copy_nodes(&document, file->skip_skinned, out);
    }
    gltf_document_free(&document);
    return sound;
}
