/* A stream is a header, blocks of elements, and a tail. A block holds the first byte of all its
 * elements, then the second, and so on, each as a delta from the element before. The tail holds the
 * element before the first, and the kind of delta for each channel of four bytes. */
#include "tools/import/gltf/meshopt_v1.h"

#include <string.h>

enum {
    GROUP_ELEMENTS = 16,
    BLOCK_MAX_ELEMENTS = 256,
    BLOCK_MAX_BYTES = 8192,
    CHANNEL_BYTES = 4,
    TAIL_MIN_BYTES = 24,
};

/* How a block stores one byte of its elements. */
typedef enum control {
    NARROW_GROUPS,
    WIDE_GROUPS,
    ALL_ZERO,
    LITERAL,
} control;

/* The low half of a channel's mode. The high half is the rotation of an XOR delta. */
enum {
    DELTA_8,
    DELTA_16,
    DELTA_XOR,
};

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* NULL if fewer are left. */
static const uint8_t *take(cursor *in, size_t bytes) {
    if (bytes > (size_t)(in->end - in->at)) {
        return NULL;
    }
    in->at += bytes;
    return in->at - bytes;
}

static unsigned two_bits_at(const uint8_t *packed, size_t index) {
    return packed[index / 4] >> (index % 4 * 2) & 3;
}

/* In a width of 1, 2 or 4 bits, the greatest value means that the delta follows as a byte. */
static bool read_group(cursor *in, unsigned width, uint8_t *deltas) {
    const uint8_t *packed = take(in, GROUP_ELEMENTS * width / 8);
    if (!packed) {
        return false;
    }
    unsigned greatest = (1U << width) - 1;
    for (unsigned i = 0; width > 0 && i < GROUP_ELEMENTS; i++) {
        unsigned bit = i * width;
        unsigned shift = width == 1 ? bit % 8 : 8 - width - bit % 8;
        deltas[i] = packed[bit / 8] >> shift & greatest;
        if (width < 8 && deltas[i] == greatest) {
            const uint8_t *whole = take(in, 1);
            if (!whole) {
                return false;
            }
            deltas[i] = *whole;
        }
    }
    return true;
}

/* `deltas` starts as zeros, and has room for whole groups. */
static bool read_deltas(cursor *in, control form, size_t count, uint8_t *deltas) {
    static const unsigned widths[][4] = {
        [NARROW_GROUPS] = {0, 1, 2, 4},
        [WIDE_GROUPS] = {1, 2, 4, 8},
    };
    if (form == ALL_ZERO) {
        return true;
    }
    if (form == LITERAL) {
        const uint8_t *bytes = take(in, count);
        return bytes && memcpy(deltas, bytes, count);
    }
    size_t groups = (count + GROUP_ELEMENTS - 1) / GROUP_ELEMENTS;
    const uint8_t *header = take(in, (groups + 3) / 4);
    bool sound = header;
    for (size_t i = 0; sound && i < groups; i++) {
        sound = read_group(in, widths[form][two_bits_at(header, i)], deltas + i * GROUP_ELEMENTS);
    }
    return sound;
}

/* Adds each zigzag-coded field of `delta` to that of `previous`, with no carry between fields. */
static uint32_t add_fields(uint32_t previous, uint32_t delta, unsigned width) {
    uint32_t mask = (1U << width) - 1;
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width) {
        uint32_t zigzag = delta >> shift & mask;
        sum |= (((previous >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
    }
    return sum;
}

static uint32_t apply_delta(uint8_t mode, uint32_t previous, uint32_t delta) {
    if (mode == DELTA_8 || mode == DELTA_16) {
        return add_fields(previous, delta, mode == DELTA_8 ? 8 : 16);
    }
    unsigned rotation = mode >> 4;
    return previous ^ (delta >> rotation | delta << (32 - rotation) % 32);
}

static bool read_block(cursor *in, const uint8_t *modes, const uint8_t *previous, uint8_t *out,
                       size_t count, size_t stride) {
    const uint8_t *controls = take(in, stride / CHANNEL_BYTES);
    for (size_t at = 0; controls && at < stride; at += CHANNEL_BYTES) {
        uint8_t mode = modes[at / CHANNEL_BYTES];
        bool sound = mode == DELTA_8 || mode == DELTA_16 || (mode & 0xF) == DELTA_XOR;
        uint8_t deltas[CHANNEL_BYTES][BLOCK_MAX_ELEMENTS] = {0};
        for (size_t byte = 0; sound && byte < CHANNEL_BYTES; byte++) {
            sound = read_deltas(in, two_bits_at(controls, at + byte), count, deltas[byte]);
        }
        if (!sound) {
            return false;
        }
        uint32_t value;
        memcpy(&value, previous + at, sizeof value);
        for (size_t i = 0; i < count; i++) {
            uint32_t delta = deltas[0][i] | deltas[1][i] << 8 | deltas[2][i] << 16 |
                             (uint32_t)deltas[3][i] << 24;
            value = apply_delta(mode, value, delta);
            memcpy(out + i * stride + at, &value, sizeof value);
        }
    }
    return controls;
}

bool meshopt_v1_decode(uint8_t *out, size_t count, size_t stride, const uint8_t *stream,
                       size_t length) {
    size_t tail = stride + stride / CHANNEL_BYTES;
    size_t padded_tail = tail < TAIL_MIN_BYTES ? TAIL_MIN_BYTES : tail;
    if (length <= padded_tail) {
        return false;
    }
    cursor in = {stream + 1, stream + length - padded_tail};
    const uint8_t *previous = stream + length - tail;
    const uint8_t *modes = previous + stride;
    size_t block_max =
        least(BLOCK_MAX_BYTES / stride / GROUP_ELEMENTS * GROUP_ELEMENTS, BLOCK_MAX_ELEMENTS);
    while (count > 0) {
        size_t block = least(count, block_max);
        if (!read_block(&in, modes, previous, out, block, stride)) {
            return false;
        }
        count -= block;
        out += block * stride;
        previous = out - stride;
    }
    return in.at == in.end;
}
