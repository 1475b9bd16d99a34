#include "proto/json/decoder.h"

#include "proto/base/json_number.h"
#include "proto/json/pointer.h"

#include <math.h>
#include <stdio.h>

bool decoder_copy(decoder *in, aabb_text text, aabb_text *copy) {
    return arena_copy_text(in->memory, text, copy) || problem_no_memory(in->error);
}

bool decoder_point_at(decoder *in, const cJSON *value) {
    json_pointer_add_path(in->error, in->root, value);
    return false;
}

typedef struct description {
    char text[96];
} description;

static description describe(const cJSON *value) {
    enum {
        QUOTED_BYTES = 64
    };
    description said = {{0}};
    if (cJSON_IsNumber(value) && isfinite(value->valuedouble)) {
        json_print_number(said.text, value->valuedouble);
    } else if (cJSON_IsString(value)) {
        snprintf(said.text, sizeof said.text, "\"%.*s%s\"", QUOTED_BYTES, value->valuestring,
                 strlen(value->valuestring) > QUOTED_BYTES ? "..." : "");
    } else if (json_is_array(value)) {
        snprintf(said.text, sizeof said.text, "an array of %zu", json_array_count(value));
    } else {
        snprintf(said.text, sizeof said.text, "%s",
                 cJSON_IsNumber(value)   ? "one too large for a double"
                 : cJSON_IsObject(value) ? "an object"
                 : cJSON_IsTrue(value)   ? "true"
                 : cJSON_IsFalse(value)  ? "false"
                                         : "null");
    }
    return said;
}

bool decoder_expected(decoder *in, const cJSON *value, const char *wanted) {
    description found = describe(value);
    if (value->string) {
        problem_set(in->error, PROBLEM_BAD_VALUE, "\"%.64s\" must be %s, not %s", value->string,
                    wanted, found.text);
    } else {
        problem_set(in->error, PROBLEM_BAD_VALUE, "expected %s, not %s", wanted, found.text);
    }
    return decoder_point_at(in, value);
}
