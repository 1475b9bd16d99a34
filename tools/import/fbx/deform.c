#include "tools/import/fbx/deform.h"

#include "tools/import/fbx/pose.h"
#include "tools/import/vector.h"

#include <math.h>

/* `percents` has a further weight for each offset, or is NULL. */
static bool add_shape(const fbx_record *shape, double weight, const number_list *percents,
                      vertex_span vertices) {
    if (weight == 0) {
        return true;
    }
    number_list indices = {0};
    number_list offsets = {0};
    bool sound = fbx_numbers(fbx_child(shape, "Indexes"), &indices) &&
                 fbx_numbers(fbx_child(shape, "Vertices"), &offsets) &&
                 offsets.count == 3 * (uint64_t)indices.count;
    bool has_percents = percents && percents->count == indices.count;
    for (size_t i = 0; sound && i < indices.count; i++) {
        sound = is_index(indices.at[i], vertices.count);
        if (sound) {
            aabb_vec *vertex = &vertices.at[(uint32_t)indices.at[i]];
            *vertex = vector_add_scaled(*vertex, vector_of_numbers(&offsets.at[3 * i]),
                                        has_percents ? weight * percents->at[i] / 100 : weight);
        }
    }
    LIST_FREE(indices);
    LIST_FREE(offsets);
    return sound;
}

/* The percent at which a channel's shape is reached in full. */
static double full_percent(const number_list *stated, uint32_t shape) {
    return shape < stated->count ? stated->at[shape] : 100;
}

/* A channel passes through its shapes in the order of their percents, with the plain mesh at 0, and
 * goes straight on past the last. */
static bool add_between(const fbx_object *channel, double percent, const number_list *stated,
                        vertex_span vertices) {
    const fbx_record *near = NULL;
    const fbx_record *far = NULL;
    double near_percent = 0;
    double far_percent = 0;
    uint32_t count = channel->children.count;
    bool has_negative = full_percent(stated, 0) < 0;
    bool downward = percent < 0 ? has_negative : full_percent(stated, count - 1) < 0;
    double sign = downward ? -1 : 1;
    for (uint32_t i = 0; i < count && (!far || sign * far_percent < sign * percent); i++) {
        uint32_t shape = downward ? count - 1 - i : i;
        if (sign * full_percent(stated, shape) > sign * far_percent) {
            near = far;
            near_percent = far_percent;
            far = channel->children.at[shape]->record;
            far_percent = full_percent(stated, shape);
        }
    }
    double part = far ? (percent - near_percent) / (far_percent - near_percent) : 0;
    return add_shape(near, 1 - part, NULL, vertices) && add_shape(far, part, NULL, vertices);
}

static bool add_channel(const fbx_object *channel, vertex_span vertices) {
    const fbx_record *plain = fbx_child(channel->record, "DeformPercent");
    double percent =
        fbx_number(channel, "DeformPercent", plain ? fbx_value_at(plain, 0).number : 0);
    if (percent == 0 || channel->children.count == 0) {
        return true;
    }
    number_list stated = {0};
    bool sound = !isnan(percent) && fbx_numbers(fbx_child(channel->record, "FullWeights"), &stated);
    /* Blender writes a percent for each vertex, where others write one for each shape. */
    if (channel->children.count == 1 && stated.count > 1) {
        sound =
            sound && add_shape(channel->children.at[0]->record, percent / 100, &stated, vertices);
    } else {
        sound = sound && add_between(channel, percent, &stated, vertices);
    }
    LIST_FREE(stated);
    return sound;
}

const char *fbx_apply_shapes(const fbx_object *geometry, vertex_span vertices) {
    bool sound = true;
    for (uint32_t i = 0; i < geometry->children.count; i++) {
        const fbx_object *keys = geometry->children.at[i];
        for (uint32_t k = 0; fbx_kind_is(keys, "BlendShape") && k < keys->children.count; k++) {
            sound = sound && add_channel(keys->children.at[k], vertices);
        }
    }
    /* Version 6 has the shapes inside the geometry, and each one's percent as a property. */
    const fbx_record *all = geometry->record;
    for (const fbx_record *r = fbx_child(all, "Shape"); r; r = fbx_next(all, r, "Shape")) {
        double percent = fbx_number_named(geometry, fbx_value_at(r, 0).text, 0);
        sound = sound && add_shape(r, percent / 100, NULL, vertices);
    }
    return sound ? NULL : "has a damaged shape key; export the file again";
}

static const fbx_object *skin_other_than(const fbx_object *known, const fbx_object *geometry) {
    for (uint32_t i = 0; i < geometry->children.count; i++) {
        const fbx_object *each = geometry->children.at[i];
        if (each != known && fbx_kind_is(each, "Skin") && each->children.count > 0) {
            return each;
        }
    }
    return NULL;
}

const fbx_object *fbx_skin_of(const fbx_object *geometry) {
    return skin_other_than(NULL, geometry);
}

typedef struct weighted_sum {
    aabb_vec sum;
    double weight;
} weighted_sum;

/* A cluster has one bone, and its Transform, by columns, leads from the model to that bone. */
static bool cluster_placement(const fbx_object *cluster, placement *place) {
    const fbx_object *bone = cluster->children.count == 1 ? cluster->children.at[0] : NULL;
    number_list matrix = {0};
    bool sound = bone && bone->type == FBX_MODEL &&
                 fbx_numbers(fbx_child(cluster->record, "Transform"), &matrix) &&
                 matrix.count == 16;
    if (sound) {
        placement to_bone = placement_of_columns(matrix.at);
        placement to_world = fbx_model_placement(bone);
        *place = placement_compose(&to_world, &to_bone);
    }
    LIST_FREE(matrix);
    return sound;
}

static bool add_cluster(const fbx_object *cluster, vertex_span vertices, weighted_sum *sums) {
    number_list indices = {0};
    number_list weights = {0};
    placement place;
    bool sound = fbx_numbers(fbx_child(cluster->record, "Indexes"), &indices) &&
                 fbx_numbers(fbx_child(cluster->record, "Weights"), &weights) &&
                 indices.count == weights.count &&
                 (indices.count == 0 || cluster_placement(cluster, &place));
    for (uint32_t i = 0; sound && i < indices.count; i++) {
        sound = is_index(indices.at[i], vertices.count);
        if (sound) {
            uint32_t vertex = (uint32_t)indices.at[i];
            aabb_vec placed = placement_apply(&place, vertices.at[vertex]);
            sums[vertex].sum = vector_add_scaled(sums[vertex].sum, placed, weights.at[i]);
            sums[vertex].weight += weights.at[i];
        }
    }
    LIST_FREE(indices);
    LIST_FREE(weights);
    return sound;
}

static bool is_linear(const fbx_object *skin) {
    const fbx_record *type = fbx_child(skin->record, "SkinningType");
    bool linear = !fbx_value_is(type, 0, "DualQuaternion") && !fbx_value_is(type, 0, "Blend");
    for (uint32_t i = 0; linear && i < skin->children.count; i++) {
        linear = !fbx_value_is(fbx_child(skin->children.at[i]->record, "Mode"), 0, "Additive");
    }
    return linear;
}

const char *fbx_apply_skin(const fbx_object *geometry, const fbx_object *model,
                           vertex_span vertices) {
    const fbx_object *skin = fbx_skin_of(geometry);
    if (skin && !is_linear(skin)) {
        return "is skinned additively or by dual quaternions; apply the pose, or leave it out with "
               "--skip-skinned";
    }
    if (skin_other_than(skin, geometry)) {
        return "has several skins, which programs combine differently; apply the pose, or leave it "
               "out with --skip-skinned";
    }
    const placement to_model = fbx_geometry_placement(model);
    const placement unweighted = fbx_model_placement(model);
    LIST(weighted_sum) sums = {0};
    for (uint32_t v = 0; v < vertices.count; v++) {
        vertices.at[v] = placement_apply(&to_model, vertices.at[v]);
        LIST_ADD(sums, (weighted_sum){.weight = 0});
    }
    bool sound = true;
    for (uint32_t i = 0; sound && skin && i < skin->children.count; i++) {
        sound = add_cluster(skin->children.at[i], vertices, sums.at);
    }
    for (uint32_t v = 0; v < vertices.count; v++) {
        weighted_sum of = sums.at[v];
        vertices.at[v] = of.weight == 0 ? placement_apply(&unweighted, vertices.at[v])
                                        : aabb_vec_of(of.sum.x / of.weight, of.sum.y / of.weight,
                                                      of.sum.z / of.weight);
    }
    LIST_FREE(sums);
    return sound ? NULL
                 : "has a damaged skin; export the file again, or leave it out with --skip-skinned";
}
