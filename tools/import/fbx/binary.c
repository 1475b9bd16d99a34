/* A record is its end's offset in the file, the count and the length of its values, its name, its
 * values and its children. One of zeros ends a list. A value starts with a letter for its type, in
 * lower case for an array. Numbers are little-endian. */
#include "tools/import/fbx/encoding.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <zlib.h>

enum {
    VERSION_OFFSET = 23,
    FIRST_WIDE_VERSION = 7500, /* its offsets and lengths have 64 bits */
    DEFLATE_RATIO_MAX = 1032,
};

static bool take_bytes(aabb_text *rest, uint64_t length, aabb_text *taken) {
    if (length > rest->length) {
        return false;
    }
    *taken = (aabb_text){rest->bytes, length};
    *rest = (aabb_text){rest->bytes + length, rest->length - length};
    return true;
}

static uint64_t unsigned_at(const char *at, size_t bytes) {
    uint64_t bits = 0;
    memcpy(&bits, at, bytes);
    return le64toh(bits);
}

static bool take_unsigned(aabb_text *rest, size_t bytes, uint64_t *number) {
    aabb_text taken;
    bool is_there = take_bytes(rest, bytes, &taken);
    *number = is_there ? unsigned_at(taken.bytes, bytes) : 0;
    return is_there;
}

typedef struct parser {
    const char *start;
    size_t length_bytes;
    fbx_records *out;
} parser;

static bool parse_records(const parser *on, aabb_text rest, int depth) {
    while (rest.length > 0) {
        uint64_t end, value_count, value_bytes, name_bytes;
        if (!take_unsigned(&rest, on->length_bytes, &end) ||
            !take_unsigned(&rest, on->length_bytes, &value_count) ||
            !take_unsigned(&rest, on->length_bytes, &value_bytes) ||
            !take_unsigned(&rest, 1, &name_bytes) || depth > FBX_RECORD_DEPTH_MAX) {
            return false;
        }
        if (end == 0) {
            return name_bytes == 0;
        }
        fbx_record record = {.encoding = &fbx_binary};
        aabb_text children;
        if (!take_bytes(&rest, name_bytes, &record.name) ||
            !take_bytes(&rest, value_bytes, &record.values) ||
            !take_bytes(&rest, end - (uint64_t)(rest.bytes - on->start), &children)) {
            return false;
        }
        uint32_t index = on->out->count;
        LIST_ADD(*on->out, record);
        if (!parse_records(on, children, depth + 1)) {
            return false;
        }
        on->out->at[index].descendants = on->out->count - index - 1;
    }
    return depth > 0;
}

static bool parse(aabb_text content, fbx_records *out) {
    const char *start = content.bytes;
    aabb_text magic;
    uint64_t version;
    return take_bytes(&content, VERSION_OFFSET, &magic) && take_unsigned(&content, 4, &version) &&
           parse_records(&(parser){start, version >= FIRST_WIDE_VERSION ? 8 : 4, out}, content, 0);
}

/* 0 if the type is not that of a number. */
static size_t number_bytes(int type) {
    switch (type) {
    case 'B':
    case 'C':
        return 1;
    case 'Y':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'L':
    case 'D':
        return 8;
    default:
        return 0;
    }
}

static double number_at(const char *at, int type) {
    switch (type) {
    case 'Y':
        return (int16_t)unsigned_at(at, 2);
    case 'I':
        return (int32_t)unsigned_at(at, 4);
    case 'L':
        return (double)(int64_t)unsigned_at(at, 8);
    case 'F': {
        float number;
        memcpy(&number, &(uint32_t){(uint32_t)unsigned_at(at, 4)}, sizeof number);
        return number;
    }
    case 'D': {
        double number;
        memcpy(&number, &(uint64_t){unsigned_at(at, 8)}, sizeof number);
        return number;
    }
    default:
        return (uint8_t)*at;
    }
}

static bool take_value(aabb_text *rest, fbx_value *value) {
    uint64_t type, length;
    if (!take_unsigned(rest, 1, &type)) {
        return false;
    }
    if (type == 'S' || type == 'R') {
        value->number = NAN;
        return take_unsigned(rest, 4, &length) && take_bytes(rest, length, &value->text);
    }
    length = number_bytes((int)type);
    if (length == 0 || !take_bytes(rest, length, &value->text)) {
        return false;
    }
    value->number = number_at(value->text.bytes, (int)type);
    return true;
}

static void add_elements(const char *at, uint32_t count, int type, number_list *out) {
    LIST_RESERVE(*out, count);
    for (uint32_t i = 0; i < count; i++) {
        out->at[out->count++] = number_at(at + i * number_bytes(type), type);
    }
}

static bool add_array(aabb_text rest, number_list *out) {
    uint64_t letter, count, is_deflated, stored_bytes;
    aabb_text stored;
    if (!take_unsigned(&rest, 1, &letter) || !take_unsigned(&rest, 4, &count) ||
        !take_unsigned(&rest, 4, &is_deflated) || !take_unsigned(&rest, 4, &stored_bytes) ||
        !take_bytes(&rest, stored_bytes, &stored)) {
        return false;
    }
    int type = toupper((int)letter);
    uint64_t bytes = count * number_bytes(type);
    if (bytes == 0) {
        return count == 0;
    }
    if (is_deflated ? bytes > stored_bytes * DEFLATE_RATIO_MAX : bytes != stored_bytes) {
        return false;
    }
    if (!is_deflated) {
        add_elements(stored.bytes, (uint32_t)count, type, out);
        return true;
    }
    LIST(Bytef) plain = {0};
    LIST_RESERVE(plain, bytes);
    uLongf inflated = bytes;
    bool sound =
        uncompress(plain.at, &inflated, (const Bytef *)stored.bytes, stored_bytes) == Z_OK &&
        inflated == bytes;
    add_elements((const char *)plain.at, sound ? (uint32_t)count : 0, type, out);
    LIST_FREE(plain);
    return sound;
}

static bool add_numbers(const fbx_record *record, number_list *out) {
    aabb_text rest = record->values;
    if (rest.length > 0 && islower((unsigned char)rest.bytes[0])) {
        return add_array(rest, out);
    }
    for (fbx_value value; rest.length > 0;) {
        if (!take_value(&rest, &value)) {
            return false;
        }
        LIST_ADD(*out, value.number);
    }
    return true;
}

const fbx_encoding fbx_binary = {parse, take_value, add_numbers};
