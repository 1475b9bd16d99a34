#include "tools/import/gltf/primitive.h"

typedef enum draw_mode {
    POINTS,
    LINES,
    LINE_LOOP,
    LINE_STRIP,
    TRIANGLES,
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
} draw_mode;

/* The corners of a face, and how far it is from one face to the next in the indices. */
static const struct {
    uint32_t corners, step;
} layouts[] = {
    [POINTS] = {1, 1},    [LINES] = {2, 2},          [LINE_LOOP] = {2, 1},    [LINE_STRIP] = {2, 1},
    [TRIANGLES] = {3, 3}, [TRIANGLE_STRIP] = {3, 1}, [TRIANGLE_FAN] = {3, 1},
};

static gltf_object compression_of(gltf_object primitive) {
    return gltf_extension(primitive, "KHR_draco_mesh_compression");
}

bool gltf_primitive_open(gltf_buffers *buffers, gltf_object object, gltf_primitive *out) {
    *out = (gltf_primitive){.object = object, .buffers = buffers};
    gltf_object compression = compression_of(object);
    if (!compression.json) {
        return !object.document->failed;
    }
    aabb_text content;
    if (!gltf_view_bytes(buffers, gltf_follow(compression, "bufferView", GLTF_VIEWS), &content)) {
        return false;
    }
    out->decoded = draco_decode(content.bytes, content.length);
    return out->decoded || gltf_damaged(object, "has Draco data that cannot be decoded");
}

void gltf_primitive_close(gltf_primitive *primitive) {
    draco_free(primitive->decoded);
}

bool gltf_has_attribute(gltf_object primitive, const char *name) {
    return gltf_has(gltf_member(primitive, "attributes"), name);
}

bool gltf_attribute_open(const gltf_primitive *of, const char *name, gltf_shape shape,
                         uint32_t count, gltf_accessor *out) {
    gltf_object attributes = gltf_member(of->object, "attributes");
    gltf_object draco_ids = gltf_member(compression_of(of->object), "attributes");
    if (!gltf_has(draco_ids, name)) {
        return gltf_accessor_open(of->buffers, attributes, name, shape, count, out);
    }
    uint32_t id = (uint32_t)gltf_size(draco_ids, name);
    gltf_object accessor = gltf_follow(attributes, name, GLTF_ACCESSORS);
    *out = (gltf_accessor){
        .count = draco_point_count(of->decoded),
        .normalized = cJSON_IsTrue(gltf_member(accessor, "normalized").json),
    };
    out->component = draco_attribute_type(of->decoded, id, (int)shape, &out->stride);
    if (out->component != GLTF_NO_COMPONENT && (count == GLTF_ANY_COUNT || count == out->count)) {
        out->bytes = out->owned = gltf_allocate(out->count, out->stride);
        if (draco_copy_attribute(of->decoded, id, out->owned)) {
            return !accessor.document->failed;
        }
    }
    return gltf_damaged(of->object, "lacks %s in its Draco data", name);
}

bool gltf_add_vertices(const gltf_primitive *of, scene *out, vertex_range *added) {
    gltf_accessor positions;
    bool sound = gltf_attribute_open(of, "POSITION", GLTF_VEC3, GLTF_ANY_COUNT, &positions);
    *added = (vertex_range){out->vertices.count, positions.count};
    for (uint32_t i = 0; sound && i < positions.count; i++) {
        scene_add_vertex(out, gltf_accessor_vec(&positions, i));
    }
    gltf_accessor_close(&positions);
    return sound;
}

static uint32_t count_faces(draw_mode mode, uint32_t indices) {
    if (indices < layouts[mode].corners) {
        return 0;
    }
    return mode == LINE_LOOP ? indices : (indices - layouts[mode].corners) / layouts[mode].step + 1;
}

/* Where a corner is in the indices. */
static uint32_t position_of(draw_mode mode, uint32_t indices, uint32_t number, uint32_t corner) {
    switch (mode) {
    case LINE_LOOP:
        return (number + corner) % indices;
    case TRIANGLE_STRIP: /* every other triangle would face the other way */
        return number + (number % 2 == 1 && corner < 2 ? 1 - corner : corner);
    case TRIANGLE_FAN:
        return corner == 0 ? 0 : number + corner;
    default:
        return number * layouts[mode].step + corner;
    }
}

/* If `indices` has a count and no bytes, the vertices are taken in their order. */
static bool assemble(gltf_object primitive, draw_mode mode, const gltf_accessor *indices,
                     vertex_range vertices, bool reversed, scene *out) {
    uint32_t corners = layouts[mode].corners;
    if (indices->count % layouts[mode].step != 0) {
        return gltf_damaged(primitive, "ends with a part of a face");
    }
    uint32_t faces = count_faces(mode, indices->count);
    for (uint32_t number = 0; number < faces; number++) {
        for (uint32_t i = 0; i < corners; i++) {
            uint32_t at = position_of(mode, indices->count, number, reversed ? corners - 1 - i : i);
            uint32_t vertex = at;
            if (indices->bytes && !gltf_accessor_index(indices, at, vertices.count, &vertex)) {
                return gltf_damaged(primitive, "has a vertex index that is out of range");
            }
            scene_add_corner(out, vertices.first + vertex);
        }
        scene_end_face(out);
    }
    return true;
}

bool gltf_add_faces(const gltf_primitive *of, vertex_range vertices, bool reversed, scene *out) {
    uint64_t mode = gltf_size_or(of->object, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN) {
        return gltf_damaged(of->object, "has an unknown \"mode\"");
    }
    gltf_accessor indices = {.count = vertices.count};
    size_t decoded_count = 0;
    const uint32_t *decoded = of->decoded ? draco_indices(of->decoded, &decoded_count) : NULL;
    if (decoded) {
        mode = TRIANGLES; /* also where strips were compressed */
        indices = (gltf_accessor){(const char *)decoded, sizeof *decoded, (uint32_t)decoded_count,
                                  .component = GLTF_UINT32};
    } else if (!of->decoded && gltf_has(of->object, "indices")) {
        gltf_accessor_open(of->buffers, of->object, "indices", GLTF_SCALAR, GLTF_ANY_COUNT,
                           &indices);
        indices.normalized = false;
    }
    bool sound = !of->object.document->failed &&
                 assemble(of->object, (draw_mode)mode, &indices, vertices, reversed, out);
    gltf_accessor_close(&indices);
    return sound;
}
