/* From a model's space to its parent's, a point is scaled about one pivot, moved by the scaling
 * offset, rotated about another pivot, and moved by the rotation offset and the translation. */
#include "tools/import/fbx/pose.h"

#include "tools/import/report.h"
#include "tools/import/rotation.h"

#include <math.h>

enum {
    DEPTH_MAX = 1000,
    /* The values of InheritType, other than 1 for the plain product of transforms. */
    INHERIT_SCALE_ALONG_OWN_AXES = 0,
    INHERIT_NO_SCALE = 2,
};

static aabb_vec product(aabb_vec a, aabb_vec b) {
    return aabb_vec_of(a.x * b.x, a.y * b.y, a.z * b.z);
}

static placement then(placement first, placement second) {
    return placement_compose(&second, &first);
}

/* `order` names the axes, from the first to be turned about. */
static placement euler_rotation(aabb_vec degrees, const char *order) {
    placement all = placement_identity;
    for (; *order; order++) {
        aabb_vec axis = aabb_vec_of(*order == 'x', *order == 'y', *order == 'z');
        all = then(all, rotation_about(axis, degrees.axis[*order - 'x']));
    }
    return all;
}

/* The order, and the rotations before and after, count only where they are switched on. */
static placement local_rotation(const fbx_object *model) {
    static const char *const orders[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    aabb_vec degrees = fbx_vector(model, "Lcl Rotation", 0);
    if (fbx_number(model, "RotationActive", 1) == 0 ||
        fbx_number(model, "RotationSpaceForLimitOnly", 0) != 0) {
        return euler_rotation(degrees, "xyz");
    }
    double order = fbx_number(model, "RotationOrder", 0);
    bool is_known = is_index(order, sizeof orders / sizeof *orders);
    aabb_vec undone = product(fbx_vector(model, "PostRotation", 0), aabb_vec_of(-1, -1, -1));
    placement turned = then(euler_rotation(undone, "zyx"),
                            euler_rotation(degrees, orders[is_known ? (int)order : 0]));
    return then(turned, euler_rotation(fbx_vector(model, "PreRotation", 0), "xyz"));
}

/* Where the model's origin lies in its parent's space. */
static aabb_vec local_origin(const fbx_object *model, const placement *rotation, aabb_vec scale) {
    aabb_vec scaling_pivot = fbx_vector(model, "ScalingPivot", 0);
    aabb_vec scaling_offset = fbx_vector(model, "ScalingOffset", 0);
    aabb_vec rotation_pivot = fbx_vector(model, "RotationPivot", 0);
    aabb_vec rotation_offset = fbx_vector(model, "RotationOffset", 0);
    aabb_vec translation = fbx_vector(model, "Lcl Translation", 0);
    aabb_vec origin;
    for (int a = 0; a < 3; a++) {
        origin.axis[a] = scaling_pivot.axis[a] * (1 - scale.axis[a]) + scaling_offset.axis[a] -
                         rotation_pivot.axis[a];
    }
    origin = placement_apply(rotation, origin);
    for (int a = 0; a < 3; a++) {
        origin.axis[a] += rotation_pivot.axis[a] + rotation_offset.axis[a] + translation.axis[a];
    }
    return origin;
}

placement fbx_model_placement(const fbx_object *model) {
    return then(placement_of_scale(model->pose.scale), model->pose.frame);
}

placement fbx_geometry_placement(const fbx_object *model) {
    placement local = placement_of_scale(fbx_vector(model, "GeometricScaling", 1));
    local = then(local, euler_rotation(fbx_vector(model, "GeometricRotation", 0), "xyz"));
    return then(local, placement_of_translation(fbx_vector(model, "GeometricTranslation", 0)));
}

/* The parent's scale always moves the origin. The InheritType says what it does to the shape. */
static fbx_pose pose_of(const fbx_object *model) {
    const fbx_pose *parent = &model->parent->pose;
    aabb_vec scale = fbx_vector(model, "Lcl Scaling", 1);
    placement rotation = local_rotation(model);
    aabb_vec origin = local_origin(model, &rotation, scale);
    double type = fbx_number(model, "InheritType", 1);
    aabb_vec inherited = aabb_vec_of(1, 1, 1);
    if (type == INHERIT_SCALE_ALONG_OWN_AXES) {
        inherited = parent->scale;
    } else if (type == INHERIT_NO_SCALE) {
        inherited = parent->inherited_scale;
    } else {
        rotation = then(rotation, placement_of_scale(parent->scale));
    }
    placement local = then(rotation, placement_of_translation(product(origin, parent->scale)));
    return (fbx_pose){then(local, parent->frame), product(scale, inherited), inherited};
}

/* The file states which of its axes point right, up and to the front, and its unit in cm. */
static bool pose_root(fbx_document *document) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"},
        {"UpAxis", "UpAxisSign"},
        {"FrontAxis", "FrontAxisSign"},
    };
    fbx_pose root = {.scale = aabb_vec_of(1, 1, 1), .inherited_scale = aabb_vec_of(1, 1, 1)};
    double metres = fbx_number(&document->settings, "UnitScaleFactor", 1) / 100;
    unsigned axes_seen = 0;
    for (int r = 0; r < 3; r++) {
        double axis = fbx_number(&document->settings, keys[r][0], r);
        if (is_index(axis, 3)) {
            root.frame.row[r][(int)axis] =
                copysign(metres, fbx_number(&document->settings, keys[r][1], 1));
            axes_seen |= 1U << (int)axis;
        }
    }
    document->root.pose = root;
    return (metres > 0 && axes_seen == 7) ||
           complain("%s states an impossible unit or axes; export it again", document->path);
}

static void pose_descendants(fbx_object *model) {
    for (uint32_t i = 0; i < model->children.count; i++) {
        fbx_object *child = model->children.at[i];
        if (child->type == FBX_MODEL) {
            child->pose = pose_of(child);
            pose_descendants(child);
        }
    }
}

static bool check_depth(const fbx_document *document, const fbx_object *model) {
    int depth = 0;
    for (const fbx_object *above = model->parent; above; above = above->parent) {
        if (++depth > DEPTH_MAX) {
            return complain("%s: \"%.*s\" is its own ancestor, or has over %d; export the file "
                            "again with fewer levels",
                            document->path, (int)model->name.length, model->name.bytes, DEPTH_MAX);
        }
    }
    return true;
}

bool fbx_pose_models(fbx_document *document) {
    bool sound = pose_root(document);
    for (uint32_t i = 0; sound && i < document->objects.count; i++) {
        sound = check_depth(document, &document->objects.at[i]);
    }
    if (sound) {
        pose_descendants(&document->root);
    }
    return sound;
}
