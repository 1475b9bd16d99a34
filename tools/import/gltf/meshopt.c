#include "tools/import/gltf/meshopt.h"

#include "tools/import/gltf/meshopt_v1.h"

#include <meshoptimizer.h>

enum {
    /* At best, one byte says that 4 bytes of each of 256 elements do not change. */
    EXPANSION_MAX = 1024,
    STRIDE_MAX = 256,
};

typedef struct stream {
    const unsigned char *bytes;
    size_t length;
    size_t count, stride; /* of the decoded elements */
} stream;

static bool is(const char *text, const char *word) {
    return strcmp(text, word) == 0;
}

/* meshoptimizer asserts what is tested here of the count and the stride. */
static bool decode(const char *mode, stream in, void *out) {
    if (is(mode, "ATTRIBUTES") && in.stride % 4 == 0) {
        return in.bytes[0] == MESHOPT_V1_HEADER
                   ? meshopt_v1_decode(out, in.count, in.stride, in.bytes, in.length)
                   : meshopt_decodeVertexBuffer(out, in.count, in.stride, in.bytes, in.length) == 0;
    }
    if (in.stride != 2 && in.stride != 4) {
        return false;
    }
    if (is(mode, "TRIANGLES") && in.count % 3 == 0) {
        return meshopt_decodeIndexBuffer(out, in.count, in.stride, in.bytes, in.length) == 0;
    }
    return is(mode, "INDICES") &&
           meshopt_decodeIndexSequence(out, in.count, in.stride, in.bytes, in.length) == 0;
}

/* The filter COLOR is missing, because no view of colors is ever read. */
static bool undo_filter(const char *filter, stream in, void *elements) {
    if (is(filter, "EXPONENTIAL") && in.stride % 4 == 0) {
        meshopt_decodeFilterExp(elements, in.count, in.stride);
    } else if (is(filter, "QUATERNION") && in.stride == 8) {
        meshopt_decodeFilterQuat(elements, in.count, in.stride);
    } else if (is(filter, "OCTAHEDRAL") && (in.stride == 4 || in.stride == 8)) {
        meshopt_decodeFilterOct(elements, in.count, in.stride);
    } else {
        return is(filter, "NONE");
    }
    return true;
}

void *gltf_meshopt_decode(gltf_object compression, aabb_text compressed, size_t *length) {
    stream in = {(const unsigned char *)compressed.bytes, compressed.length,
                 gltf_size(compression, "count"), gltf_size(compression, "byteStride")};
    bool is_possible = in.count > 0 && in.stride > 0 && in.stride <= STRIDE_MAX &&
                       in.count * in.stride <= in.length * EXPANSION_MAX;
    void *elements = is_possible ? gltf_allocate(in.count, in.stride) : NULL;
    if (!elements || !decode(gltf_string_or(compression, "mode", ""), in, elements) ||
        !undo_filter(gltf_string_or(compression, "filter", "NONE"), in, elements)) {
        free(elements);
        gltf_damaged(compression, "has meshopt data that cannot be decoded");
        return NULL;
    }
    *length = in.count * in.stride;
    return elements;
}
