/* One item as JSON, outside any operation: a line of a bulk body or of an export. Safe on any
 * thread. */
#ifndef PROTO_JSON_ITEM_H
#define PROTO_JSON_ITEM_H

#include "proto/schema/item.h"

/* Reads one item and holds it to every rule. Its text lives in the arena. On failure the problem's
 * pointer starts at the item, and `fault_offset` is the byte of `json` at which it stops being
 * JSON, or 0 for any other fault. The detail names no position. */
bool item_parse(aabb_text json, arena *memory, sent_item *item, size_t *fault_offset,
                problem *error);

/* Appends one JSON object, with no newline. */
void item_write(buffer *out, const aabb_entry *entry, json_style style);
/* The same in the usual style and without the braces, into an object that is open. */
void item_write_members(buffer *out, const aabb_item *item);

#endif
