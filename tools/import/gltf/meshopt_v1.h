/* Version 1 of meshopt's attribute stream, as appendix A of KHR_meshopt_compression defines it.
 * Debian's meshoptimizer is older than this version. */
#ifndef TOOLS_IMPORT_GLTF_MESHOPT_V1_H
#define TOOLS_IMPORT_GLTF_MESHOPT_V1_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MESHOPT_V1_HEADER = 0xA1 /* a stream's first byte */
};

/* Writes `count` elements of `stride` bytes, which is a multiple of 4 from 4 to 256. False if the
 * stream is not valid. */
bool meshopt_v1_decode(uint8_t *out, size_t count, size_t stride, const uint8_t *stream,
                       size_t length);

#endif
