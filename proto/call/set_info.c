#include "proto/call/set_info.h"

#include "proto/base/limits.h"
#include "proto/json/write.h"
#include "proto/values/geometry.h"

static bool decode_options(decoder *in, set_options_change *change) {
    members found;
    if (!members_decode(in, in->root, WITH(DURABLE) | WITH(HISTORY), &found)) {
        return false;
    }
    const cJSON *durable = members_get(&found, MEMBER_DURABLE);
    const cJSON *history = members_get(&found, MEMBER_HISTORY);
    *change = (set_options_change){.has_durable = durable != NULL, .has_history = history != NULL};
    return decode_bool(in, durable, &change->to.durable) &&
           decode_count(in, history, 0, LIMIT_HISTORY, PROBLEM_TOO_LARGE, &change->to.history);
}

bool set_options_decode(aabb_text body, arena *memory, set_options_change *change, problem *error) {
    decoder in;
    if (!decoder_open(&in, body, memory, error)) {
        return false;
    }
    bool decoded = decode_options(&in, change);
    decoder_close(&in);
    return decoded;
}

void set_info_write(buffer *out, aabb_text name, set_options options, const aabb_version *version,
                    uint64_t revision) {
    buffer_append_char(out, '{');
    json_write_name(out, "name");
    json_write_string(out, name);
    json_write_name(out, "count");
    buffer_append_uint(out, aabb_version_count(version));
    json_write_name(out, "bounds");
    write_box(out, aabb_version_bounds(version));
    json_write_name(out, "revision");
    buffer_append_uint(out, revision);
    json_write_name(out, "durable");
    json_write_bool(out, options.durable);
    json_write_name(out, "history");
    buffer_append_uint(out, options.history);
    buffer_append_char(out, '}');
}
