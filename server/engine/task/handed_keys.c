#include "server/engine/task/handed_keys.h"

#include <endian.h>

enum {
    FORMAT = 1
};

typedef struct record_head {
    uint64_t fingerprint, revision, end_ms;
    uint16_t key_length, is_packed;
    uint32_t body_length;
} record_head;

typedef struct trailer {
    uint32_t format, checksum;
} trailer;

_Static_assert(sizeof(record_head) == 32 && sizeof(trailer) == 8, "they must have no padding");

static uint32_t checksum_of(aabb_text set, aabb_text bytes) {
    return store_checksum_bytes(store_checksum_bytes(0, set), bytes);
}

static void append_32(buffer *out, uint32_t number) {
    number = htole32(number);
    buffer_append(out, (aabb_text){(const char *)&number, sizeof number});
}

void handed_keys_add(buffer *out, const stored_reply *reply, int64_t now_ms) {
    const record_head head = {
        .fingerprint = htole64(reply->fingerprint),
        .revision = htole64(reply->revision),
        .end_ms = htole64((uint64_t)(now_ms + reply->keep_ms)),
        .key_length = htole16((uint16_t)reply->key.length),
        .is_packed = htole16(reply->form == BODY_PACKED),
        .body_length = htole32((uint32_t)reply->body.length),
    };
    buffer_append(out, (aabb_text){(const char *)&head, sizeof head});
    buffer_append(out, reply->key);
    buffer_append(out, reply->body);
}

void handed_keys_finish(buffer *out, size_t start, aabb_text set) {
    if (out->length > start) {
        append_32(out, FORMAT);
        append_32(out, checksum_of(set, (aabb_text){out->bytes + start, out->length - start}));
    }
}

/* Takes that many bytes off the front of `rest`, if it has them. */
static bool take(aabb_text *rest, size_t length, aabb_text *taken) {
    if (length > rest->length) {
        return false;
    }
    *taken = (aabb_text){rest->bytes, length};
    *rest = (aabb_text){rest->bytes + length, rest->length - length};
    return true;
}

/* False if the record is cut short. */
static bool take_record(aabb_text *rest, int64_t now_ms, stored_reply *reply) {
    record_head head;
    aabb_text head_bytes;
    if (!take(rest, sizeof head, &head_bytes)) {
        return false;
    }
    memcpy(&head, head_bytes.bytes, sizeof head);
    int64_t end_ms = (int64_t)le64toh(head.end_ms);
    reply->fingerprint = le64toh(head.fingerprint);
    reply->revision = le64toh(head.revision);
    reply->form = head.is_packed ? BODY_PACKED : BODY_JSON;
    reply->keep_ms = end_ms > now_ms ? end_ms - now_ms : 0;
    return take(rest, le16toh(head.key_length), &reply->key) &&
           take(rest, le32toh(head.body_length), &reply->body);
}

/* Takes the trailer off the end, if it fits the rest. */
static bool take_trailer(aabb_text *bytes, aabb_text set, problem *error) {
    trailer end;
    if (bytes->length < sizeof end) {
        return store_damaged(error, "a set's idempotency keys are cut short");
    }
    const aabb_text summed = {bytes->bytes, bytes->length - sizeof end.checksum};
    bytes->length -= sizeof end;
    memcpy(&end, bytes->bytes + bytes->length, sizeof end);
    if (le32toh(end.checksum) != checksum_of(set, summed)) {
        return store_damaged(error, "a set's idempotency keys fail their checksum");
    }
    return le32toh(end.format) == FORMAT || store_too_new(error, le32toh(end.format), FORMAT);
}

bool handed_keys_read(aabb_text bytes, aabb_text set, store_reply_visitor *visit, void *context,
                      problem *error) {
    if (bytes.length > 0 && !take_trailer(&bytes, set, error)) {
        return false;
    }
    while (bytes.length > 0) {
        stored_reply reply = {.set = set};
        if (!take_record(&bytes, store_clock_ms(), &reply)) {
            return store_damaged(error, "a set's idempotency keys are cut short");
        }
        if (reply.keep_ms > 0 && !visit(context, &reply, error)) {
            return false;
        }
    }
    return true;
}
