#include "tools/import/gltf/accessor.h"

#include "tools/import/numbers.h"

#include <assert.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are read as they lie");

enum {
    /* No data vouches for the count of an accessor without a view. */
    UNSTORED_MAX_ELEMENTS = 1 << 20
};

static const char *const shape_names[] = {
    [GLTF_SCALAR] = "SCALAR", [GLTF_VEC3] = "VEC3", [GLTF_VEC4] = "VEC4", [GLTF_MAT4] = "MAT4"};

/* 0 for an unknown code. */
static size_t size_of(uint64_t component) {
    switch (component) {
    case GLTF_INT8:
    case GLTF_UINT8:
        return 1;
    case GLTF_INT16:
    case GLTF_UINT16:
        return 2;
    case GLTF_INT32:
    case GLTF_UINT32:
    case GLTF_FLOAT:
        return 4;
    case GLTF_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

#define LOAD(type, bytes, index)                                                                   \
    (*(type *)memcpy(&(type){0}, (bytes) + (index) * sizeof(type), sizeof(type)))

static double whole_value(const gltf_accessor *from, double stored, double greatest) {
    return from->normalized ? fmax(stored / greatest, -1) : stored;
}

static double value_of(const gltf_accessor *from, uint32_t element, size_t index) {
    const char *bytes = from->bytes + element * from->stride;
    switch (from->component) {
    case GLTF_INT8:
        return whole_value(from, LOAD(int8_t, bytes, index), INT8_MAX);
    case GLTF_UINT8:
        return whole_value(from, LOAD(uint8_t, bytes, index), UINT8_MAX);
    case GLTF_INT16:
        return whole_value(from, LOAD(int16_t, bytes, index), INT16_MAX);
    case GLTF_UINT16:
        return whole_value(from, LOAD(uint16_t, bytes, index), UINT16_MAX);
    case GLTF_INT32:
        return whole_value(from, LOAD(int32_t, bytes, index), INT32_MAX);
    case GLTF_UINT32:
        return whole_value(from, LOAD(uint32_t, bytes, index), UINT32_MAX);
    case GLTF_DOUBLE:
        return LOAD(double, bytes, index);
    default:
        return LOAD(float, bytes, index);
    }
}

void gltf_accessor_read(const gltf_accessor *from, uint32_t element, int components, double *out) {
    for (int i = 0; i < components; i++) {
        out[i] = value_of(from, element, (size_t)i);
    }
}

aabb_vec gltf_accessor_vec(const gltf_accessor *from, uint32_t element) {
    aabb_vec vec;
    gltf_accessor_read(from, element, GLTF_VEC3, vec.axis);
    return vec;
}

bool gltf_accessor_index(const gltf_accessor *from, uint32_t element, uint32_t limit,
                         uint32_t *out) {
    double value = value_of(from, element, 0);
    bool is_valid = is_index(value, limit);
    *out = is_valid ? (uint32_t)value : 0;
    return is_valid;
}

static gltf_component component_of(gltf_object in) {
    uint64_t code = gltf_size(in, "componentType");
    if (size_of(code) == 0) {
        gltf_damaged(in, "has an unknown \"componentType\"");
        return GLTF_FLOAT;
    }
    return (gltf_component)code;
}

/* Points `elements`, whose stride is the size of one, at the place that `in` names in a view. */
static bool locate(gltf_buffers *buffers, gltf_object in, gltf_accessor *elements) {
    gltf_object view = gltf_follow(in, "bufferView", GLTF_VIEWS);
    uint64_t offset = gltf_size_or(in, "byteOffset", 0);
    uint64_t stated_stride = gltf_size_or(view, "byteStride", 0);
    aabb_text content;
    if (!gltf_view_bytes(buffers, view, &content)) {
        return false;
    }
    size_t size = elements->stride;
    size_t stride = stated_stride > 0 ? stated_stride : size;
    if (stride < size) {
        gltf_damaged(in, "has elements that are longer than its view's \"byteStride\"");
        return false;
    }
    if (offset + size > content.length ||
        elements->count - 1 > (content.length - offset - size) / stride) {
        gltf_damaged(in, "goes past the end of its buffer view");
        return false;
    }
    elements->bytes = content.bytes + offset;
    elements->stride = stride;
    return true;
}

/* Gives it a copy of its elements, or zeros if it has none. */
static void take_ownership(gltf_accessor *accessor, size_t size) {
    char *copy = gltf_allocate(accessor->count, size);
    for (uint32_t i = 0; accessor->bytes && i < accessor->count; i++) {
        memcpy(copy + i * size, accessor->bytes + i * accessor->stride, size);
    }
    accessor->bytes = accessor->owned = copy;
    accessor->stride = size;
}

static bool apply_sparse(gltf_buffers *buffers, gltf_object sparse, gltf_accessor *dense) {
    uint64_t count = gltf_size(sparse, "count");
    if (count == 0 || count > dense->count) {
        return count == 0 || gltf_damaged(sparse, "has more sparse elements than elements");
    }
    gltf_component index_type = component_of(gltf_member(sparse, "indices"));
    gltf_accessor indices = {
        .stride = size_of(index_type), .count = (uint32_t)count, .component = index_type};
    gltf_accessor values = {.stride = dense->stride, .count = (uint32_t)count};
    if (!locate(buffers, gltf_member(sparse, "indices"), &indices) ||
        !locate(buffers, gltf_member(sparse, "values"), &values)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index;
        if (!gltf_accessor_index(&indices, i, dense->count, &index)) {
            return gltf_damaged(sparse, "has a sparse index that is out of range");
        }
        memcpy((char *)dense->owned + index * dense->stride, values.bytes + i * values.stride,
               dense->stride);
    }
    return true;
}

static bool fill(gltf_buffers *buffers, gltf_object accessor, gltf_accessor *out) {
    size_t size = out->stride;
    gltf_object sparse = gltf_member(accessor, "sparse");
    if (gltf_has(accessor, "bufferView") && !locate(buffers, accessor, out)) {
        return false;
    }
    if (sparse.json || !out->bytes) {
        take_ownership(out, size);
    }
    return !sparse.json || apply_sparse(buffers, sparse, out);
}

bool gltf_accessor_open(gltf_buffers *buffers, gltf_object in, const char *name, gltf_shape shape,
                        uint32_t count, gltf_accessor *out) {
    *out = (gltf_accessor){0};
    gltf_object accessor = gltf_follow(in, name, GLTF_ACCESSORS);
    uint64_t stated = gltf_size(accessor, "count");
    gltf_component component = component_of(accessor);
    if (strcmp(gltf_string_or(accessor, "type", shape_names[shape]), shape_names[shape]) != 0) {
        return gltf_damaged(accessor, "must be of type %s to serve as %s", shape_names[shape],
                            name);
    }
    if (stated >= GLTF_ANY_COUNT || (count != GLTF_ANY_COUNT && stated != count)) {
        return gltf_damaged(accessor, "has the wrong \"count\" to serve as %s", name);
    }
    if (count == GLTF_ANY_COUNT && stated > UNSTORED_MAX_ELEMENTS &&
        !gltf_has(accessor, "bufferView")) {
        return gltf_damaged(accessor, "has over %d elements and no buffer view",
                            UNSTORED_MAX_ELEMENTS);
    }
    *out = (gltf_accessor){
        .stride = size_of(component) * shape,
        .count = (uint32_t)stated,
        .component = component,
        .normalized = cJSON_IsTrue(gltf_member(accessor, "normalized").json),
    };
    return !in.document->failed && (stated == 0 || fill(buffers, accessor, out)) &&
           !in.document->failed;
}

void gltf_accessor_close(gltf_accessor *accessor) {
    free(accessor->owned);
    *accessor = (gltf_accessor){0};
}
