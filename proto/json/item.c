#include "proto/json/item.h"

#include "proto/json/decode.h"
#include "proto/json/encode.h"

bool item_parse(aabb_text json, arena *memory, sent_item *item, size_t *fault_offset,
                problem *error) {
    *item = (sent_item){SENT_ITEM_DEFAULTS};
    return json_decode(json, &sent_item_type, item, memory, fault_offset, error);
}

void item_write(buffer *out, const aabb_entry *entry, json_style style) {
    const item_result result = item_result_of(aabb_entry_item(entry));
    json_encode(out, &item_result_type, &result, style);
}

void item_write_members(buffer *out, const aabb_item *item) {
    const item_result result = item_result_of(*item);
    json_encode_members(out, &item_result_type, &result, (json_style){0});
}
