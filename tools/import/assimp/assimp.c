#include "tools/import/assimp/assimp.h"

#include "tools/import/assimp/dxf.h"
#include "tools/import/assimp/guard.h"
#include "tools/import/report.h"
#include "tools/import/vector.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <float.h>
#include <stdio.h>

enum {
    LOSS_MAX_BYTES = 256
};

/* Rounding to floats is harmless up to a millimetre, or to a millionth of a mesh that is kilometres
 * wide. A scene may also be large only because its unit is small, as with a building in
 * millimetres. There a millionth of the whole scene is harmless too, within limits that keep out a
 * map grid with one mesh at its origin. */
#define HARMLESS_ERROR 1e-3
#define HARMLESS_PART 1e-6
#define LARGE_SCENE_ERROR 0.02
#define LARGE_SCENE_PART 1e-3 /* of the mesh */

/* What assimp logs, and then carries on, when it drops or invents geometry. */
static const char *const signs_of_loss[] = {
    "were dropped",
    "vertex index",
    "face index is out of range",
    "in the header is incorrect",
    "handler for modifier",
    "unexpected EOF",
    "unexpected end of file",
    "INSERT within a BLOCK",
    "resolve block reference",
    "indices per face not supported",
    "not enough vertices for polymesh",
    "unknown polygon type",
    "IRRMESH: Index out of range",
    "vertex list",
    "bezier patch",
    "unknown IfcObjectPlacement",
    "unknown IfcFaceBound",
    "unknown IfcSweptAreaSolid",
    "ProfileDef entity",
    "type is IfcCsgSolid",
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

/* Without assimp's validation, which refuses a file for its lamps, cameras and materials. */
static const struct aiScene *ask_assimp(const char *path) {
    char loss[LOSS_MAX_BYTES] = "";
    aiAttachLogStream(&(struct aiLogStream){note_loss, loss});
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    /* Or a file with no meshes would get some, made up to show its nodes. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *read = aiImportFileExWithProperties(path, 0, NULL, settings);
    aiReleasePropertyStore(settings);
    aiDetachAllLogStreams();
    if (!read) {
        complain("cannot read %s; export it again, or as glTF. assimp says: %s", path,
                 aiGetErrorString());
    } else if (*loss) {
        complain("assimp would read only a part of %s; export it as glTF. assimp says: %s", path,
                 loss);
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

typedef struct copied_mesh {
    scene_mesh faces;
    aabb_box bounds; /* in its own space */
    bool is_skinned;
} copied_mesh;

/* How far rounding to floats may have moved a placed mesh, after --scale. */
typedef struct rounding {
    const char *name;
    double error;
} rounding;

typedef struct copying {
    const source_file *file;
    LIST(copied_mesh) meshes;
    aabb_box reached; /* by two corners of each mesh so far, in the world */
    rounding worst;   /* of those that are harmless only in a large scene */
    scene *out;
} copying;

static bool refuse_damage(const copying *on) {
    return complain("assimp makes an unsound scene of %s; export it again, or as glTF",
                    on->file->path);
}

static bool copy_mesh(copying *on, const struct aiMesh *from) {
    if (!from || (from->mNumVertices > 0 && !from->mVertices) ||
        (from->mNumFaces > 0 && !from->mFaces)) {
        return refuse_damage(on);
    }
    scene *out = on->out;
    uint32_t first = out->vertices.count;
    for (unsigned i = 0; i < from->mNumVertices; i++) {
        struct aiVector3D at = from->mVertices[i];
        scene_add_vertex(out, aabb_vec_of(at.x, at.y, at.z));
    }
    aabb_box bounds = aabb_box_empty();
    for (unsigned i = 0; i < from->mNumFaces; i++) {
        const struct aiFace *face = &from->mFaces[i];
        if (face->mNumIndices == 0 || !face->mIndices) {
            return refuse_damage(on);
        }
        for (unsigned k = 0; k < face->mNumIndices; k++) {
            if (face->mIndices[k] >= from->mNumVertices) {
                return refuse_damage(on);
            }
            scene_add_corner(out, first + face->mIndices[k]);
            bounds = aabb_box_include_point(bounds, out->vertices.at[first + face->mIndices[k]]);
        }
        scene_end_face(out);
    }
    LIST_ADD(on->meshes, (copied_mesh){scene_end_mesh(out), bounds, from->mNumBones > 0});
    return true;
}

/* The greatest length along any axis that `place` can give to a vector of parts within these. */
static double stretched(const placement *place, aabb_vec parts) {
    double most = 0;
    for (int r = 0; r < 3; r++) {
        const double *row = place->row[r];
        most = fmax(most, fabs(row[0] * parts.x) + fabs(row[1] * parts.y) + fabs(row[2] * parts.z));
    }
    return most;
}

/* How far rounding to floats may have moved any point of the box, once it is placed. */
static double rounding_of(const placement *place, aabb_box box) {
    aabb_vec error;
    for (int a = 0; a < 3; a++) {
        double reach = fmax(fabs(box.min.axis[a]), fabs(box.max.axis[a]));
        error.axis[a] = reach > 0 ? exp2(logb(reach)) * FLT_EPSILON / 2 : 0;
    }
    return stretched(place, error);
}

/* Where a node is, and how far the rounding of translations may have moved it. */
typedef struct rounded_place {
    placement place;
    double error;
} rounded_place;

static bool refuse_rounding(const copying *on, rounding of) {
    return complain("%s: \"%s\" is so far from the origin that 32-bit floats, in which this format "
                    "is read, may put it off by %.1g; export it as OBJ, FBX or Collada, move it to "
                    "the origin, or give --scale if its unit is less than a metre",
                    on->file->path, of.name, of.error);
}

/* Vertices and translations each count, since a rounded one may cancel the other. */
static bool check_rounding(copying *on, const char *name, const rounded_place *at,
                           aabb_box bounds) {
    on->reached = aabb_box_include_point(on->reached, placement_apply(&at->place, bounds.min));
    on->reached = aabb_box_include_point(on->reached, placement_apply(&at->place, bounds.max));
    double scale = fabs(on->file->scale);
    double error = scale * (at->error + rounding_of(&at->place, bounds));
    double size = scale * stretched(&at->place, vector_between(bounds.min, bounds.max));
    if (!(error > HARMLESS_ERROR && error > HARMLESS_PART * size)) {
        return true;
    }
    if (error > on->worst.error) {
        on->worst = (rounding){name, error};
    }
    return (error <= LARGE_SCENE_ERROR && error <= LARGE_SCENE_PART * size) ||
           refuse_rounding(on, (rounding){name, error});
}

static bool check_scene_is_large(const copying *on) {
    aabb_vec sides = vector_between(on->reached.min, on->reached.max);
    double size = fabs(on->file->scale) * stretched(&placement_identity, sides);
    return !on->worst.name || on->worst.error <= HARMLESS_PART * size ||
           refuse_rounding(on, on->worst);
}

static bool place_mesh(copying *on, const char *name, const rounded_place *at, unsigned index) {
    if (index >= on->meshes.count) {
        return refuse_damage(on);
    }
    const copied_mesh *placed = &on->meshes.at[index];
    scene_place_mesh(on->out, placed->is_skinned ? (scene_mesh){0} : placed->faces);
    if (placed->is_skinned) {
        return on->file->skip_skinned ||
               complain("%s: \"%s\" is skinned, so bones place it and not its node; apply the "
                        "pose, export as glTF, or leave it out with --skip-skinned",
                        on->file->path, name);
    }
    return aabb_box_is_empty(placed->bounds) || check_rounding(on, name, at, placed->bounds);
}

static bool copy_node(copying *on, const struct aiNode *node, uint32_t parent,
                      const rounded_place *above) {
    if (!node || node->mName.length >= sizeof node->mName.data) {
        return refuse_damage(on);
    }
    placement local = local_to(node);
    aabb_vec moved = placement_apply(&local, aabb_vec_of(0, 0, 0));
    rounded_place at = {placement_compose(&above->place, &local),
                        above->error + rounding_of(&above->place, aabb_box_of(moved, moved))};
    aabb_text name = {node->mName.data, node->mName.length};
    uint32_t index = scene_add_node(on->out, parent, name, &at.place);
    bool sound = true;
    for (unsigned i = 0; sound && i < node->mNumMeshes; i++) {
        sound = place_mesh(on, name.bytes, &at, node->mMeshes[i]);
    }
    for (unsigned i = 0; sound && i < node->mNumChildren; i++) {
        sound = copy_node(on, node->mChildren[i], index, &at);
    }
    return sound;
}

static bool copy_scene(const source_file *file, const struct aiScene *from, scene *out) {
    copying on = {.file = file, .reached = aabb_box_empty(), .out = out};
    bool sound = true;
    for (unsigned i = 0; sound && i < from->mNumMeshes; i++) {
        sound = copy_mesh(&on, from->mMeshes[i]);
    }
    sound = sound && (from->mNumMeshes == 0 || copy_node(&on, from->mRootNode, NO_PARENT,
                                                         &(rounded_place){placement_identity, 0}));
    LIST_FREE(on.meshes);
    return sound && check_scene_is_large(&on);
}

bool assimp_read(const source_file *file, scene *out) {
    if (!dxf_check(file)) {
        return false;
    }
    guard_begin(file);
    const struct aiScene *read = ask_assimp(file->path);
    bool sound = read && copy_scene(file, read, out);
    aiReleaseImport(read);
    guard_end();
    return sound;
}
