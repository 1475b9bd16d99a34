/* A set's options as they are sent, and its description as it is returned. Any thread. */
#ifndef PROTO_CALL_SET_INFO_H
#define PROTO_CALL_SET_INFO_H

#include "proto/base/arena.h"
#include "proto/base/problem.h"

#include <aabb/version.h>

/* It fits in one word, so that it can be read and replaced without a lock. */
typedef struct set_options {
    bool durable : 1;
    bool manual_clock : 1;
    unsigned history : 24;
    uint32_t checkpoint_ms; /* for a set that is not durable; 0 for none */
} set_options;

static inline bool set_options_equal(set_options a, set_options b) {
    return a.durable == b.durable && a.manual_clock == b.manual_clock && a.history == b.history &&
           a.checkpoint_ms == b.checkpoint_ms;
}

/* Options that a request names; the others keep their values. */
typedef struct set_options_change {
    bool has_durable, has_history, has_checkpoint, has_clock;
    set_options to;
} set_options_change;

/* An empty body changes nothing. Uses the arena; sets the problem when it fails. */
bool set_options_decode(aabb_text body, arena *memory, set_options_change *change, problem *error);

/* What a set's description says of its content. */
typedef struct set_figures {
    uint64_t count;
    aabb_box bounds; /* exact; empty if there are no boxes */
    double time_ms;  /* of a manual clock; otherwise 0 */
} set_figures;

set_figures set_figures_of(const aabb_version *version);

void set_info_write(buffer *out, json_style style, aabb_text name, set_options options,
                    const aabb_version *version, uint64_t revision);
/* The same for a set whose boxes are not at hand. */
void set_info_write_figures(buffer *out, json_style style, aabb_text name, set_options options,
                            set_figures figures, uint64_t revision);

#endif
