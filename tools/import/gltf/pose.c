#include "tools/import/gltf/pose.h"

#include "tools/import/vector.h"

#include <stdio.h>

static void add_target(gltf_buffers *buffers, gltf_object target, double weight, aabb_vec *vertices,
                       uint32_t count) {
    gltf_accessor offsets;
    bool sound = gltf_accessor_open(buffers, target, "POSITION", GLTF_VEC3, count, &offsets);
    for (uint32_t i = 0; sound && i < count; i++) {
        vertices[i] = vector_add_scaled(vertices[i], gltf_accessor_vec(&offsets, i), weight);
    }
    gltf_accessor_close(&offsets);
}

bool gltf_apply_morphs(const gltf_primitive *of, gltf_object weighted, aabb_vec *vertices,
                       uint32_t count) {
    gltf_object weight = gltf_first(weighted, "weights");
    gltf_object target = gltf_first(of->object, "targets");
    for (; weight.json && target.json; weight = gltf_next(weight), target = gltf_next(target)) {
        if (!cJSON_IsNumber(weight.json)) {
            return gltf_damaged(weighted, "needs numbers as \"weights\"");
        }
        if (weight.json->valuedouble != 0 && gltf_has(target, "POSITION")) {
            add_target(of->buffers, target, weight.json->valuedouble, vertices, count);
        }
    }
    return !weighted.document->failed;
}

static bool apply_bind_matrices(gltf_buffers *buffers, gltf_object skin, gltf_skin *joints) {
    gltf_accessor matrices;
    bool sound =
        gltf_accessor_open(buffers, skin, "inverseBindMatrices", GLTF_MAT4, GLTF_ANY_COUNT,
                           &matrices) &&
        (matrices.count >= joints->count || gltf_damaged(skin, "has more joints than matrices"));
    for (uint32_t i = 0; sound && i < joints->count; i++) {
        double matrix[GLTF_MAT4];
        gltf_accessor_read(&matrices, i, GLTF_MAT4, matrix);
        placement mesh_to_joint = placement_of_columns(matrix);
        joints->at[i] = placement_compose(&joints->at[i], &mesh_to_joint);
    }
    gltf_accessor_close(&matrices);
    return sound;
}

bool gltf_skin_read(gltf_buffers *buffers, const gltf_tree *tree, gltf_object skin,
                    gltf_skin *out) {
    GLTF_FOR_EACH (item, skin, "joints") {
        gltf_object joint = gltf_resolve(item, GLTF_NODES);
        const placement *world = joint.json ? gltf_joint_placement(tree, joint.index) : NULL;
        if (!world) {
            return gltf_damaged(joint, "has a cycle of ancestors");
        }
        LIST_ADD(*out, *world);
    }
    if (out->count == 0) {
        return gltf_damaged(skin, "has no joints");
    }
    return !gltf_has(skin, "inverseBindMatrices") || apply_bind_matrices(buffers, skin, out);
}

/* Four joints for each vertex, and their weights. */
typedef struct joint_set {
    gltf_accessor joints, weights;
} joint_set;

typedef LIST(joint_set) joint_sets;

static bool open_joint_sets(const gltf_primitive *of, uint32_t count, joint_sets *out) {
    for (;;) {
        char joints[sizeof "JOINTS_4294967295"];
        char weights[sizeof "WEIGHTS_4294967295"];
        snprintf(joints, sizeof joints, "JOINTS_%u", out->count);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", out->count);
        if (!gltf_has_attribute(of->object, joints)) {
            return out->count > 0;
        }
        LIST_ADD(*out, (joint_set){0});
        joint_set *set = &out->at[out->count - 1];
        if (!gltf_attribute_open(of, joints, GLTF_VEC4, count, &set->joints) ||
            !gltf_attribute_open(of, weights, GLTF_VEC4, count, &set->weights)) {
            return false;
        }
    }
}

/* Rounded weights do not sum to 1, which far from the origin would move a vertex by much. So this
 * takes their weighted mean. A vertex with no weight follows its first joint, as in three.js.
 * False if a joint does not exist. */
static bool skin_vertex(const joint_sets *sets, const gltf_skin *skin, uint32_t index,
                        aabb_vec *vertex) {
    aabb_vec mean = *vertex;
    double total = 0;
    for (uint32_t s = 0; s < sets->count; s++) {
        double joints[GLTF_VEC4];
        double weights[GLTF_VEC4];
        gltf_accessor_read(&sets->at[s].joints, index, GLTF_VEC4, joints);
        gltf_accessor_read(&sets->at[s].weights, index, GLTF_VEC4, weights);
        for (int i = 0; i < GLTF_VEC4; i++) {
            bool is_first = s == 0 && i == 0;
            bool exists = joints[i] >= 0 && joints[i] < skin->count;
            if (weights[i] == 0 && !(is_first && exists)) {
                continue;
            }
            if (!exists) {
                return false;
            }
            aabb_vec moved = placement_apply(&skin->at[(uint32_t)joints[i]], *vertex);
            mean = total == 0 ? moved
                              : vector_interpolate(mean, moved, weights[i] / (total + weights[i]));
            total += weights[i];
        }
    }
    *vertex = mean;
    return true;
}

bool gltf_apply_skin(const gltf_primitive *of, const gltf_skin *skin, aabb_vec *vertices,
                     uint32_t count) {
    joint_sets sets = {0};
    bool sound = open_joint_sets(of, count, &sets);
    for (uint32_t i = 0; sound && i < count; i++) {
        sound = skin_vertex(&sets, skin, i, &vertices[i]) ||
                gltf_damaged(of->object, "has a vertex whose joint is not in its skin");
    }
    for (uint32_t i = 0; i < sets.count; i++) {
        gltf_accessor_close(&sets.at[i].joints);
        gltf_accessor_close(&sets.at[i].weights);
    }
    LIST_FREE(sets);
    return sound;
}
