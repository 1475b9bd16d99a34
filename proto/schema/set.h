/* The types of a set's options, as they are sent, and of its description. */
#ifndef PROTO_SCHEMA_SET_H
#define PROTO_SCHEMA_SET_H

#include "proto/schema/type.h"

#include <aabb/box.h>

/* double: what a manual clock shows. */
extern const value_type set_time_type;

typedef enum set_clock {
    SET_CLOCK_WALL,
    SET_CLOCK_MANUAL,
} set_clock;

typedef struct sent_set_options {
    bool has_durable, has_history, has_checkpoint, has_clock;
    bool durable;
    int clock; /* of set_clock */
    int64_t history;
    int64_t checkpoint_ms;
} sent_set_options;

extern const value_type sent_set_options_type;

enum {
    SET_INFO_HAS_CHECKPOINT = 1 << 0,
    SET_INFO_HAS_CLOCK = 1 << 1,
};

typedef struct set_info {
    unsigned present;
    aabb_text name;
    int64_t count;
    aabb_box bounds;
    int64_t revision;
    bool durable;
    int64_t history;
    int64_t checkpoint_ms;
    int clock; /* of set_clock */
    double time_ms;
} set_info;

extern const value_type set_info_type;

#endif
