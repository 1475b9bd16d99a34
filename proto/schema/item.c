#include "proto/schema/item.h"

#include "proto/schema/box.h"
#include "proto/schema/members.h"
#include "proto/schema/vector.h"

const value_type data_type = {
    .kind = VALUE_DATA,
    .name = "Data",
    .doc = "Any JSON, up to 16 KiB. Send numbers of 2^53 or more as strings.",
};

const value_type ttl_type = {
    .kind = VALUE_INTEGER,
    .least = 1,
    .most = LIMIT_TTL_MS,
    .name = "Lifetime",
    .doc = "Milliseconds of the set's clock from now until the item is deleted.",
};

static const value_type deadline_type = {
    .kind = VALUE_INTEGER,
    .least = 1,
    .most = LIMIT_WHOLE,
    .name = "Deadline",
    .doc = "When the item is deleted: in Unix milliseconds, or the `time_ms` of a manual clock.",
};

static const value_type ignored_revision_type = {
    .kind = VALUE_NOTHING,
    .forms = FORMS(&revision_input_type),
};

static const member detail_members[] = {
    {OPTIONAL("layers", sent_item, item.layers, layers_type), .doc = "Default 1."},
    {OPTIONAL("data", sent_item, item.data, data_type)},
    {OPTIONAL("ttl_ms", sent_item, ttl_ms, ttl_type)},
    {OPTIONAL("expires_at_ms", sent_item, item.expires_at_ms, deadline_type)},
    {MAYBE("revision", ignored_revision_type), .doc = "Ignored, so that a reply can be sent back."},
    {0},
};

static bool details_rule(members *in, void *value) {
    const sent_item *sent = value;
    return sent->ttl_ms == 0 || members_choose(in, NAMES("ttl_ms", "expires_at_ms"), NULL);
}

static const value_type details_group = {
    .members = detail_members,
    .rule = details_rule,
    .is_optional = true,
    .name = "ItemDetails",
    .doc = "An item expires by `ttl_ms` or by `expires_at_ms`, not both; by default never.",
};

const value_type item_content_group = {
    .bytes = sizeof(sent_item),
    .members = MEMBERS({GROUP(sent_item, item.box, box_input_type)}, {INCLUDE(details_group)}),
};

const value_type sent_item_type = {
    .bytes = sizeof(sent_item),
    .members =
        MEMBERS({REQUIRED("id", sent_item, item.id, id_input_type)}, {INCLUDE(item_content_group)}),
    .defaults = &(const sent_item){SENT_ITEM_DEFAULTS},
    .name = "ItemInput",
};

enum {
    HAS_DATA = 1 << 0,
    HAS_DEADLINE = 1 << 1,
};

item_result item_result_of(aabb_item item) {
    return (item_result){
        .present = (item.data.length > 0 ? HAS_DATA : 0) | (item.expires_at_ms ? HAS_DEADLINE : 0),
        .item = item,
    };
}

static const member result_members[] = {
    {REQUIRED("id", item_result, item.id, id_type)},
    {REQUIRED("min", item_result, item.box.min, vector_type)},
    {REQUIRED("max", item_result, item.box.max, vector_type)},
    {REQUIRED("layers", item_result, item.layers, layers_type)},
    {OPTIONAL("data", item_result, item.data, data_type), .when = HAS_DATA},
    {OPTIONAL("expires_at_ms", item_result, item.expires_at_ms, deadline_type),
     .when = HAS_DEADLINE},
    {0},
};

const value_type item_result_type = {
    .bytes = sizeof(item_result),
    .members = result_members,
    .name = "Item",
};
