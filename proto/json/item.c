#include "proto/json/item.h"

#include "proto/json/decode.h"
#include "proto/json/encode.h"
#include "proto/schema/item.h"

bool item_parse(aabb_text json, int64_t now_ms, arena *memory, aabb_item *item,
                size_t *fault_offset, problem *error) {
    sent_item sent = {SENT_ITEM_DEFAULTS};
    bool decoded = json_decode(json, &sent_item_type, &sent, memory, fault_offset, error);
    *item = sent_item_at(&sent, now_ms);
    return decoded;
}

void item_write(buffer *out, const aabb_entry *entry) {
    const item_result result = item_result_of(aabb_entry_item(entry));
    json_encode(out, &item_result_type, &result, NULL);
}

void item_write_members(buffer *out, const aabb_item *item) {
    const item_result result = item_result_of(*item);
    json_encode_members(out, &item_result_type, &result, NULL);
}
