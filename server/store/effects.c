#include "server/store/effects.h"

#include <endian.h>

enum {
    KIND_BITS = 0x0f,
    HAS_LAYERS = 0x10,
    HAS_DEADLINE = 0x20,
    HAS_DATA = 0x40,
    HAS_REWINDS = 0x10, /* of a time */
    DEFAULT_LAYERS = 1,
    BOX_NUMBERS = 6,
};

static unsigned extras_of(const effect *change) {
    const aabb_item *item = &change->item;
    if (change->kind == EFFECT_TIME) {
        return change->rewind_count > 0 ? HAS_REWINDS : 0;
    }
    if (change->kind != EFFECT_PUT) {
        return 0;
    }
    return (item->layers != DEFAULT_LAYERS ? HAS_LAYERS : 0) |
           (item->expires_at_ms != 0 ? HAS_DEADLINE : 0) | (item->data.length > 0 ? HAS_DATA : 0);
}

effect effect_between(const aabb_entry *before, const aabb_entry *after) {
    if (!after) {
        return (effect){EFFECT_DELETE, .item = aabb_entry_item(before)};
    }
    effect change = {EFFECT_PUT, .item = aabb_entry_item(after)};
    if (before) {
        aabb_item old = aabb_entry_item(before);
        if (old.layers == change.item.layers && old.expires_at_ms == change.item.expires_at_ms &&
            aabb_text_equals(old.data, change.item.data)) {
            change.kind = EFFECT_MOVE;
        }
    }
    return change;
}

size_t effect_size(const effect *change) {
    unsigned extras = extras_of(change);
    if (change->kind == EFFECT_TIME) {
        return 1 + sizeof(double) + (extras & HAS_REWINDS ? sizeof(uint64_t) : 0);
    }
    return 2 + change->item.id.length + (change->kind != EFFECT_DELETE ? sizeof(aabb_box) : 0) +
           (extras & HAS_LAYERS ? sizeof(uint32_t) : 0) +
           (extras & HAS_DEADLINE ? sizeof(int64_t) : 0) +
           (extras & HAS_DATA ? sizeof(uint16_t) + change->item.data.length : 0);
}

size_t effect_size_of_entry(const aabb_entry *entry) {
    return entry ? effect_size(&(effect){EFFECT_PUT, .item = aabb_entry_item(entry)}) : 0;
}

/* These return the end of what they wrote. */

static char *write_number(char *out, uint64_t value, size_t bytes) {
    value = htole64(value);
    memcpy(out, &value, bytes);
    return out + bytes;
}

static char *write_text(char *out, aabb_text text) {
    memcpy(out, text.bytes, text.length);
    return out + text.length;
}

static char *write_time(char *at, const effect *change) {
    unsigned extras = extras_of(change);
    uint64_t bits;
    memcpy(&bits, &change->time_ms, sizeof bits);
    at = write_number(write_number(at, EFFECT_TIME | extras, 1), bits, sizeof bits);
    return extras & HAS_REWINDS ? write_number(at, change->rewind_count, sizeof(uint64_t)) : at;
}

static char *write_item(char *at, const effect *change) {
    const aabb_item *item = &change->item;
    unsigned extras = extras_of(change);
    at = write_number(at, change->kind | extras, 1);
    at = write_number(at, item->id.length - 1, 1);
    at = write_text(at, item->id);
    if (change->kind != EFFECT_DELETE) {
        uint64_t bits[BOX_NUMBERS];
        memcpy(bits, &item->box, sizeof bits);
        for (int i = 0; i < BOX_NUMBERS; i++) {
            at = write_number(at, bits[i], sizeof bits[i]);
        }
    }
    if (extras & HAS_LAYERS) {
        at = write_number(at, item->layers, sizeof(uint32_t));
    }
    if (extras & HAS_DEADLINE) {
        at = write_number(at, (uint64_t)item->expires_at_ms, sizeof(int64_t));
    }
    if (extras & HAS_DATA) {
        at = write_text(write_number(at, item->data.length, sizeof(uint16_t)), item->data);
    }
    return at;
}

size_t effect_write(buffer *out, const effect *change) {
    size_t size = effect_size(change);
    char *at = buffer_room(out, size);
    if (at) {
        at = change->kind == EFFECT_TIME ? write_time(at, change) : write_item(at, change);
        out->length = (size_t)(at - out->bytes);
    }
    return size;
}

/* Reading past the end gives nothing and is noted, so that an effect is checked once. */
typedef struct cursor {
    aabb_text rest;
    bool overran;
} cursor;

static aabb_text read_text(cursor *in, size_t length) {
    if (length > in->rest.length) {
        in->overran = true;
        return (aabb_text){0};
    }
    aabb_text text = {in->rest.bytes, length};
    in->rest = (aabb_text){text.bytes + length, in->rest.length - length};
    return text;
}

static uint64_t read_number(cursor *in, size_t bytes) {
    uint64_t value = 0;
    aabb_text text = read_text(in, bytes);
    if (text.length > 0) {
        memcpy(&value, text.bytes, bytes);
    }
    return le64toh(value);
}

static void read_time(cursor *from, unsigned tag, effect *change) {
    uint64_t bits = read_number(from, sizeof bits);
    memcpy(&change->time_ms, &bits, sizeof bits);
    if (tag & HAS_REWINDS) {
        change->rewind_count = read_number(from, sizeof(uint64_t));
    }
}

static void read_item(cursor *from, unsigned tag, effect *change) {
    aabb_item *item = &change->item;
    item->id = read_text(from, read_number(from, 1) + 1);
    if (change->kind != EFFECT_DELETE) {
        uint64_t bits[BOX_NUMBERS];
        for (int i = 0; i < BOX_NUMBERS; i++) {
            bits[i] = read_number(from, sizeof bits[i]);
        }
        memcpy(&item->box, bits, sizeof bits);
    }
    if (tag & HAS_LAYERS) {
        item->layers = (uint32_t)read_number(from, sizeof(uint32_t));
    }
    if (tag & HAS_DEADLINE) {
        item->expires_at_ms = (int64_t)read_number(from, sizeof(int64_t));
    }
    if (tag & HAS_DATA) {
        item->data = read_text(from, read_number(from, sizeof(uint16_t)));
    }
}

bool effect_read(aabb_text *in, effect *change) {
    cursor from = {.rest = *in};
    unsigned tag = (unsigned)read_number(&from, 1);
    *change = (effect){.kind = tag & KIND_BITS, .item.layers = DEFAULT_LAYERS};
    if (change->kind == EFFECT_TIME) {
        read_time(&from, tag, change);
    } else {
        read_item(&from, tag, change);
    }
    *in = from.rest;
    return !from.overran && change->kind >= EFFECT_PUT && change->kind <= EFFECT_TIME &&
           tag == (change->kind | extras_of(change));
}
