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
        .to.durable = sent.durable,
        .to.history = (uint32_t)sent.history,
        .to.checkpoint_ms = (uint32_t)sent.checkpoint_ms,
    };
    return true;
}

void set_info_write(buffer *out, aabb_text name, set_options options, const aabb_version *version,
                    uint64_t revision) {
    set_info_write_figures(out, name, options, aabb_version_count(version),
                           aabb_version_bounds(version), revision);
}

void set_info_write_figures(buffer *out, aabb_text name, set_options options, uint64_t count,
                            aabb_box bounds, uint64_t revision) {
    const set_info info = {
        .present = options.checkpoint_ms > 0 ? SET_INFO_HAS_CHECKPOINT : 0,
        .name = name,
        .count = (int64_t)count,
        .bounds = bounds,
        .revision = (int64_t)revision,
        .durable = options.durable,
        .history = options.history,
        .checkpoint_ms = options.checkpoint_ms,
    };
    json_encode(out, &set_info_type, &info, NULL);
}
