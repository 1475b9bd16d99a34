#include "proto/packed/frame.h"

#include <endian.h>
#include <inttypes.h>

bool packed_split(aabb_text body, aabb_text *json, aabb_text *data, problem *error) {
    uint64_t json_bytes;
    if (body.length < sizeof json_bytes) {
        return problem_set(error, PROBLEM_BAD_REQUEST,
                           "a packed body starts with the length of its JSON in 8 bytes, but this "
                           "one has only %zu",
                           body.length);
    }
    memcpy(&json_bytes, body.bytes, sizeof json_bytes);
    json_bytes = le64toh(json_bytes);
    const aabb_text rest = {body.bytes + sizeof json_bytes, body.length - sizeof json_bytes};
    if (json_bytes > rest.length) {
        return problem_set(error, PROBLEM_BAD_REQUEST,
                           "a packed body starts with the length of its JSON in 8 little-endian "
                           "bytes, but these say %" PRIu64 " and only %zu follow",
                           json_bytes, rest.length);
    }
    if (json_bytes % PACKED_WORD_BYTES != 0) {
        return problem_set(error, PROBLEM_BAD_REQUEST,
                           "the JSON of a packed body has %" PRIu64 " bytes; pad it with spaces to "
                           "a multiple of 8",
                           json_bytes);
    }
    *json = (aabb_text){rest.bytes, (size_t)json_bytes};
    *data = (aabb_text){rest.bytes + json->length, rest.length - json->length};
    return true;
}

void packed_begin(buffer *out) {
    buffer_append(out, (aabb_text){(const char[PACKED_WORD_BYTES]){0}, PACKED_WORD_BYTES});
}

void packed_pad(buffer *out, size_t start, char filler) {
    while (!out->failed && (out->length - start) % PACKED_WORD_BYTES != 0) {
        buffer_append_char(out, filler);
    }
}

void packed_end(buffer *out, size_t start, aabb_text data) {
    packed_pad(out, start, ' ');
    if (!out->failed) {
        const uint64_t json_bytes = htole64(out->length - start - PACKED_WORD_BYTES);
        memcpy(out->bytes + start, &json_bytes, sizeof json_bytes);
        buffer_append(out, data);
    }
}
