/* A box that a query found, as a reply has it. Safe on any thread. */
#ifndef PROTO_RUN_HIT_H
#define PROTO_RUN_HIT_H

#include "proto/schema/numbers.h"

#include <aabb/version.h>

/* The members that a hit can have, as the bits of a word_set. */
enum {
    FIELD_ID = 1 << 0,
    FIELD_SET = 1 << 1,
    FIELD_BOX = 1 << 2,
    FIELD_LAYERS = 1 << 3,
    FIELD_DATA = 1 << 4,
    FIELD_T = 1 << 5,
    FIELD_T_EXIT = 1 << 6,
    FIELD_DISTANCE = 1 << 7,
    FIELD_POINT = 1 << 8,
    FIELD_NORMAL = 1 << 9,
    FIELD_INSIDE = 1 << 10,
    FIELD_ID_NUMBER = 1 << 11,
    FIELD_COUNT = 12,

    FIELDS_OF_ITEM = FIELD_ID | FIELD_ID_NUMBER | FIELD_SET | FIELD_BOX | FIELD_LAYERS | FIELD_DATA,
    FIELDS_OF_CROSSING =
        FIELD_T | FIELD_T_EXIT | FIELD_DISTANCE | FIELD_POINT | FIELD_NORMAL | FIELD_INSIDE,
};

extern const value_type fields_type;

/* Only the members in `fields` mean anything. Its text is borrowed. */
typedef struct hit_result {
    unsigned fields;
    aabb_text set;
    aabb_item item;
    double id_number;
    aabb_crossing measures;
} hit_result;

/* Fills in all but the measures. */
static inline void hit_result_start(hit_result *result, unsigned fields, const aabb_entry *entry,
                                    aabb_text set) {
    result->fields = fields;
    result->set = set;
    if (fields & (FIELD_BOX | FIELD_LAYERS | FIELD_DATA)) {
        result->item = aabb_entry_item(entry);
    } else {
        result->item.id = aabb_entry_id(entry);
    }
    if (fields & FIELD_ID_NUMBER) {
        result->id_number = number_of_id(result->item.id);
    }
}

/* One, and a sequence of them. */
extern const value_type hit_type, hits_type;

/* The hits of many rows, with a column for each of `fields`, in the order of hit_type's members. */
typedef struct hit_columns {
    unsigned fields;
    cell_pieces column[FIELD_COUNT];
} hit_columns;

extern const value_type hit_columns_type;

#endif
