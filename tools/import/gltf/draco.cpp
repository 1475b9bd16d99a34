#include "tools/import/gltf/draco.h"

#include <draco/compression/decode.h>

struct draco_geometry {
    std::unique_ptr<draco::PointCloud> points;
};

draco_geometry *draco_decode(const char *bytes, size_t length) try {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes, length);
    auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    return decoded.ok() ? new draco_geometry{std::move(decoded).value()} : nullptr;
} catch (const std::exception &) {
    return nullptr;
}

void draco_free(draco_geometry *geometry) {
    delete geometry;
}

uint32_t draco_point_count(const draco_geometry *geometry) {
    return geometry->points->num_points();
}

const uint32_t *draco_indices(const draco_geometry *geometry, size_t *count) {
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t));
    const auto *mesh = dynamic_cast<const draco::Mesh *>(geometry->points.get());
    *count = mesh ? size_t{3} * mesh->num_faces() : 0;
    return *count > 0 ? reinterpret_cast<const uint32_t *>(mesh->face(draco::FaceIndex(0)).data())
                      : nullptr;
}

static gltf_component component_of(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8:
        return GLTF_INT8;
    case draco::DT_UINT8:
        return GLTF_UINT8;
    case draco::DT_INT16:
        return GLTF_INT16;
    case draco::DT_UINT16:
        return GLTF_UINT16;
    case draco::DT_INT32:
        return GLTF_INT32;
    case draco::DT_UINT32:
        return GLTF_UINT32;
    case draco::DT_FLOAT32:
        return GLTF_FLOAT;
    default:
        return GLTF_NO_COMPONENT;
    }
}

gltf_component draco_attribute_type(const draco_geometry *geometry, uint32_t id, int components,
                                    size_t *value_bytes) {
    const draco::PointAttribute *attribute = geometry->points->GetAttributeByUniqueId(id);
    if (!attribute || attribute->num_components() != components) {
        return GLTF_NO_COMPONENT;
    }
    *value_bytes = attribute->byte_stride();
    return component_of(attribute->data_type());
}

bool draco_copy_attribute(const draco_geometry *geometry, uint32_t id, char *out) {
    const draco::PointAttribute *attribute = geometry->points->GetAttributeByUniqueId(id);
    for (draco::PointIndex point(0); point < draco_point_count(geometry); ++point) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size()) {
            return false;
        }
        attribute->GetValue(value, out + point.value() * attribute->byte_stride());
    }
    return true;
}
