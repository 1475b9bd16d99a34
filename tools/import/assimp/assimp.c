#include "tools/import/assimp/assimp.h"

#include "tools/import/report.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>

enum {
    LOSS_MAX_BYTES = 256
};

/* What assimp logs, and then carries on, when it drops or invents geometry. */
static const char *const signs_of_loss[] = {
    "were dropped",
    "vertex index",
    "face index is out of range",
    "in the header is incorrect",
    "handler for modifier",
    "unexpected EOF",
    "unexpected end of file",
    "Unable to resolve reference to instanced node",
    "Unable to find geometry for ID",
};

/* Keeps the first such message. */
static void note_loss(const char *message, char *loss) {
    for (size_t i = 0; !*loss && i < sizeof signs_of_loss / sizeof *signs_of_loss; i++) {
        if (strncmp(message, "Info", 4) != 0 && strcasestr(message, signs_of_loss[i])) {
            const char *text = strchr(message, ':'); /* past the level and the thread */
            text = text ? text + strspn(text, ": ") : message;
            snprintf(loss, LOSS_MAX_BYTES, "%.*s", (int)strcspn(text, "\n"), text);
        }
    }
}

/* Reads `obj` if that has bytes, and otherwise the file. */
static const struct aiScene *ask_assimp(const char *path, aabb_text obj) {
    const unsigned steps = aiProcess_ValidateDataStructure;
    char loss[LOSS_MAX_BYTES] = "";
    aiAttachLogStream(&(struct aiLogStream){note_loss, loss});
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    /* Or a file with no meshes would get some, made up to show its nodes. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *read =
        obj.bytes ? aiImportFileFromMemoryWithProperties(obj.bytes, (unsigned)obj.length, steps,
                                                         "obj", settings)
                  : aiImportFileExWithProperties(path, steps, NULL, settings);
    aiReleasePropertyStore(settings);
    aiDetachAllLogStreams();
    if (!read) {
        complain("cannot read %s: %s", path, aiGetErrorString());
    } else if (*loss) {
        complain("assimp would read only a part of %s: %s", path, loss);
        aiReleaseImport(read);
        return NULL;
    }
    return read;
}

static placement local_to(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (placement){{
        {m->a1, m->a2, m->a3, m->a4},
        {m->b1, m->b2, m->b3, m->b4},
        {m->c1, m->c2, m->c3, m->c4},
    }};
}

/* NaN if the scene has no such number. */
static double stated_number(const struct aiScene *read, const char *key) {
    const struct aiMetadata *notes = read->mMetaData;
    for (unsigned i = 0; notes && i < notes->mNumProperties; i++) {
        const struct aiMetadataEntry *note = &notes->mValues[i];
        if (strcmp(notes->mKeys[i].data, key) == 0) {
            return note->mType == AI_INT32    ? *(const int32_t *)note->mData
                   : note->mType == AI_FLOAT  ? *(const float *)note->mData
                   : note->mType == AI_DOUBLE ? *(const double *)note->mData
                                              : NAN;
        }
    }
    return NAN;
}

/* FBX states its axes, and its unit in centimetres. Some versions of assimp put those in the root's
 * transform, which has nothing else, and some ignore them. False for another format. */
static bool fbx_root(const struct aiScene *read, placement *root) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"},
        {"UpAxis", "UpAxisSign"},
        {"FrontAxis", "FrontAxisSign"},
    };
    double metres = stated_number(read, "UnitScaleFactor") / 100;
    unsigned axes_seen = 0;
    *root = (placement){0};
    for (int r = 0; r < 3; r++) {
        double axis = stated_number(read, keys[r][0]);
        if (axis == 0 || axis == 1 || axis == 2) {
            root->row[r][(int)axis] = stated_number(read, keys[r][1]) < 0 ? -metres : metres;
            axes_seen |= 1U << (int)axis;
        }
    }
    return metres > 0 && axes_seen == 7;
}

typedef struct copying {
    const source_file *file;
    const struct aiScene *from;
    LIST(scene_mesh) meshes;
    scene *out;
} copying;

static scene_mesh copy_mesh(const struct aiMesh *from, scene *out) {
    uint32_t first = out->vertices.count;
    for (unsigned i = 0; i < from->mNumVertices; i++) {
        struct aiVector3D at = from->mVertices[i];
        scene_add_vertex(out, aabb_vec_of(at.x, at.y, at.z));
    }
    for (unsigned i = 0; i < from->mNumFaces; i++) {
        for (unsigned k = 0; k < from->mFaces[i].mNumIndices; k++) {
            scene_add_corner(out, first + from->mFaces[i].mIndices[k]);
        }
        scene_end_face(out);
    }
    return scene_end_mesh(out);
}

static bool copy_node(const copying *on, const struct aiNode *node, uint32_t parent,
                      const placement *place) {
    aabb_text name = {node->mName.data, node->mName.length};
    uint32_t index = scene_add_node(on->out, parent, name, place);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        bool skinned = on->from->mMeshes[node->mMeshes[i]]->mNumBones > 0;
        if (skinned && !on->file->skip_skinned) {
            return complain("%s: \"%s\" is skinned, so bones place it and not its node; apply the "
                            "pose, or leave it out with --skip-skinned",
                            on->file->path, name.bytes);
        }
        scene_place_mesh(on->out, skinned ? (scene_mesh){0} : on->meshes.at[node->mMeshes[i]]);
    }
    bool sound = true;
    for (unsigned i = 0; sound && i < node->mNumChildren; i++) {
        placement local = local_to(node->mChildren[i]);
        placement world = placement_compose(place, &local);
        sound = copy_node(on, node->mChildren[i], index, &world);
    }
    return sound;
}

bool assimp_read_obj(const source_file *file, aabb_text plain, scene *out) {
    copying on = {.file = file, .from = ask_assimp(file->path, plain), .out = out};
    if (!on.from) {
        return false;
    }
    for (unsigned i = 0; i < on.from->mNumMeshes; i++) {
        LIST_ADD(on.meshes, copy_mesh(on.from->mMeshes[i], out));
    }
    placement root;
    if (!fbx_root(on.from, &root)) {
        root = local_to(on.from->mRootNode);
    }
    bool sound = copy_node(&on, on.from->mRootNode, NO_PARENT, &root);
    LIST_FREE(on.meshes);
    aiReleaseImport(on.from);
    return sound;
}

bool assimp_read(const source_file *file, scene *out) {
    return assimp_read_obj(file, (aabb_text){0}, out);
}
