#include "proto/call/set_info.h"

#include "proto/json/decode.h"
#include "proto/json/encode.h"
#include "proto/schema/set.h"

bool set_options_decode(aabb_text body, arena *memory, set_options_change *change, problem *error) {
    sent_set_options sent = {0};
    if (!json_decode_body(body, &sent_set_options_type, &sent, memory, error)) {
        return false;
    }
    *change = (set_options_change){
        .has_durable = sent.has_durable,
        .has_history = sent.has_history,
        .has_checkpoint = sent.has_checkpoint,
        .has_clock = sent.has_clock,
        .to.durable = sent.durable,
        .to.manual_clock = sent.clock == SET_CLOCK_MANUAL,
        .to.history = (uint32_t)sent.history,
        .to.checkpoint_ms = (uint32_t)sent.checkpoint_ms,
    };
    return true;
}

set_figures set_figures_of(const aabb_version *version) {
    return (set_figures){
        .count = aabb_version_count(version),
        .bounds = aabb_version_bounds(version),
        .time_ms = aabb_version_time_ms(version),
    };
}

void set_info_write(buffer *out, json_style style, aabb_text name, set_options options,
                    const aabb_version *version, uint64_t revision) {
    set_info_write_figures(out, style, name, options, set_figures_of(version), revision);
}

void set_info_write_figures(buffer *out, json_style style, aabb_text name, set_options options,
                            set_figures figures, uint64_t revision) {
    const set_info info = {
        .present = (options.checkpoint_ms > 0 ? SET_INFO_HAS_CHECKPOINT : 0) |
                   (options.manual_clock ? SET_INFO_HAS_CLOCK : 0),
        .name = name,
        .count = (int64_t)figures.count,
        .bounds = figures.bounds,
        .revision = (int64_t)revision,
        .durable = options.durable,
        .history = options.history,
        .checkpoint_ms = options.checkpoint_ms,
        .clock = options.manual_clock ? SET_CLOCK_MANUAL : SET_CLOCK_WALL,
        .time_ms = figures.time_ms,
    };
    json_encode(out, &set_info_type, &info, style);
}
