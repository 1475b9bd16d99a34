/* The digits are a hash of the whole's id and the piece's box, so they are nearly always unused at
 * the first try. Nothing here depends on the machine's byte order. */
#include "core/carve/piece_id.h"

#include "core/geometry/kernel.h"

enum {
    DIGITS = 16,
    ENDING_BYTES = 1 + DIGITS,
    MAX_STEM_BYTES = AABB_ID_MAX_BYTES - ENDING_BYTES,
    MAX_CONTINUATION_BYTES = 3, /* of one character in UTF-8 */
    STEPS_PER_TRY = 4,
};

static bool is_hex_digit(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static bool has_ending(aabb_text id) {
    bool has = id.length >= ENDING_BYTES && id.bytes[id.length - ENDING_BYTES] == '~';
    for (size_t back = 1; has && back <= DIGITS; back++) {
        has = is_hex_digit(id.bytes[id.length - back]);
    }
    return has;
}

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t stem_length(aabb_text id) {
    if (has_ending(id)) {
        return id.length - ENDING_BYTES;
    }
    if (id.length <= MAX_STEM_BYTES) {
        return id.length;
    }
    size_t length = MAX_STEM_BYTES;
    while (length > MAX_STEM_BYTES - MAX_CONTINUATION_BYTES && is_continuation(id.bytes[length])) {
        length--;
    }
    return length;
}

/* The last stage of SplitMix64: no two words give the same result. */
static uint64_t mix(uint64_t word) {
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static uint64_t bits_of(double coordinate) {
    coordinate += 0.0; /* -0 plus 0 is 0 */
    uint64_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    return bits;
}

static uint64_t hash_of(aabb_text whole, const aabb_box *box) {
    uint64_t hash = whole.length;
    for (size_t i = 0; i < whole.length; i++) {
        hash = (hash ^ (unsigned char)whole.bytes[i]) * UINT64_C(0x100000001b3); /* as FNV-1a */
    }
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        hash = mix(hash ^ bits_of(box->min.axis[axis]));
        hash = mix(hash ^ bits_of(box->max.axis[axis]));
    }
    return hash;
}

static void write_digits(char *digits, uint64_t number) {
    for (int i = DIGITS - 1; i >= 0; i--, number /= 16) {
        digits[i] = "0123456789abcdef"[number % 16];
    }
}

/* Later tries are the set's count apart. With a fixed stride, a box that is put back and carved
 * again and again would have to pass all of its earlier pieces each time. */
bool aabb_piece_id_find(const aabb_version *version, aabb_text whole, const aabb_box *box,
                        aabb_work *work, piece_id *id) {
    const size_t stem = stem_length(whole);
    memcpy(id->bytes, whole.bytes, stem);
    id->bytes[stem] = '~';
    id->length = stem + ENDING_BYTES;
    for (uint64_t hash = hash_of(whole, box); aabb_work_spend(work, STEPS_PER_TRY);
         hash += aabb_version_count(version)) {
        write_digits(id->bytes + stem + 1, mix(hash));
        if (!aabb_version_find(version, (aabb_text){id->bytes, id->length})) {
            return true;
        }
    }
    return false;
}
