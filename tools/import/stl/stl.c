#include "tools/import/stl/stl.h"

#include "proto/base/buffer.h"
#include "tools/import/report.h"
#include "tools/import/stl/text.h"
#include "tools/import/text/lines.h"

#include <endian.h>

/* The binary form is a header that ends with the count of triangles. Each is a normal, three
 * vertices and two spare bytes. */
enum {
    HEADER_BYTES = 84,
    COUNT_OFFSET = 80,
    TRIANGLE_BYTES = 50,
    VECTOR_BYTES = 12,
};

static uint32_t uint32_at(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static aabb_vec vector_at(const char *bytes) {
    aabb_vec vector;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t bits = uint32_at(bytes + axis * sizeof bits);
        float value;
        memcpy(&value, &bits, sizeof value);
        vector.axis[axis] = value;
    }
    return vector;
}

static uint32_t stated_count(aabb_text content) {
    return content.length < HEADER_BYTES ? 0 : uint32_at(content.bytes + COUNT_OFFSET);
}

static uint64_t stated_bytes(aabb_text content) {
    return HEADER_BYTES + (uint64_t)stated_count(content) * TRIANGLE_BYTES;
}

static bool starts_with_binary_solid(aabb_text content) {
    return stated_count(content) > 0 && stated_bytes(content) <= content.length;
}

bool stl_has_binary_size(aabb_text content) {
    return stated_count(content) > 0 && stated_bytes(content) == content.length;
}

static void take_binary_solid(aabb_text *rest, scene *out) {
    const char *end = rest->bytes + stated_bytes(*rest);
    for (const char *at = rest->bytes + HEADER_BYTES; at < end; at += TRIANGLE_BYTES) {
        for (size_t i = 1; i <= 3; i++) {
            scene_add_corner(out, scene_add_vertex(out, vector_at(at + i * VECTOR_BYTES)));
        }
        scene_end_face(out);
    }
    scene_add_node(out, NO_PARENT, TEXT(""), &placement_identity);
    scene_place_mesh(out, scene_end_mesh(out));
    *rest = text_after(*rest, stated_bytes(*rest));
}

/* Text has no zero bytes, and a count or a triangle has some. The word "solid" proves nothing,
 * since many binary headers start with it. */
static bool is_text(aabb_text content) {
    aabb_text text = text_without_padding(content);
    return !memchr(text.bytes, '\0', text.length);
}

static bool refuse_binary(const source_file *file, const scene *out) {
    aabb_text content = file->content;
    if (content.length < HEADER_BYTES || stated_bytes(content) > content.length) {
        return complain("%s is cut short, or is not STL: it has %zu bytes, and a binary STL file "
                        "with its header has %llu; copy or export it again",
                        file->path, content.length, (unsigned long long)stated_bytes(content));
    }
    return complain("%s has more data than the %u triangles that it states, so it is damaged or is "
                    "not STL; export it again",
                    file->path, out->face_ends.count);
}

/* Padding or a remark may follow the triangles of a binary solid. */
bool stl_read(const source_file *file, scene *out) {
    aabb_text rest = file->content;
    while (stl_has_binary_size(rest) || (starts_with_binary_solid(rest) && !is_text(rest))) {
        take_binary_solid(&rest, out);
    }
    if (out->nodes.count > 0 && rest.length < TRIANGLE_BYTES) {
        return true;
    }
    if (!is_text(rest) || (out->nodes.count > 0 && text_is_binary(rest))) {
        return refuse_binary(file, out);
    }
    return stl_read_text(file->path, text_without_padding(rest), out) &&
           (out->nodes.count > 0 ||
            complain(
                "%s has no facets of STL; export it again with a mesh selected, or give a file "
                "of another format its own extension",
                file->path));
}
